"""Chat endpoints on loopback: a mock that gives scripted replies, and llama.cpp with SmolLM2."""

import json
import shutil
import subprocess
import threading
import urllib.request
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.ports import free_ports, wait_until


def completion(content, finish="stop"):
    content = content if isinstance(content, str | None) else json.dumps(content)
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish}
    return 200, {"choices": [choice], "usage": {"total_tokens": 100}}


def passage_of(body):
    return json.loads(body["messages"][-1]["content"])["passage"]


@contextmanager
def mock_endpoint(reply):
    """`reply` takes a request's body, and gives a status, a body and perhaps headers."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append((self.path, self.headers, body))
            status, content, *more = reply(body)
            content = (content if isinstance(content, str) else json.dumps(content)).encode()
            self.send_response(status)
            for name, value in ({"Content-Length": len(content)} | dict(*more)).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def llama_server(folder, key):
    if not shutil.which("llama-server"):
        pytest.skip("`llama-server` is not on PATH")
    port, model = free_ports(1)[0], _write_gguf(folder / "smol.gguf")
    command = ["llama-server", "-m", model, "--host", "127.0.0.1", "--port", str(port)]
    command += ["--api-key", key, "-c", "1024", "-np", "1", "-t", "1", "--no-warmup"]
    with (folder / "llama.log").open("w") as log:
        server = subprocess.Popen(command, stdout=log, stderr=log)

    def ready():
        assert server.poll() is None, (folder / "llama.log").read_text()
        with suppress(OSError):
            return urllib.request.urlopen(f"http://127.0.0.1:{port}/health").status == 200

    try:
        wait_until(ready, "llama-server")
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def _write_gguf(path):
    """The model is published as safetensors, and llama.cpp's converter is not packaged."""
    import gguf
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    def file(name):
        return Path(hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", name))

    config, tokenizer, chat = (
        json.loads(file(f"{name}.json").read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    merges = [m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([3 if token in special else 1 for token in tokens])
    writer.add_token_merges(merges)
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_chat_template(chat["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weight in load_file(file("model.safetensors")).items():
        if count := heads.get(name.split(".")[-2]):  # llama.cpp interleaves the rotated halves
            weight = weight.reshape(count, 2, -1, weight.shape[1]).swapaxes(1, 2).flatten(0, 2)
        weight = weight.half() if weight.ndim == 2 else weight.float()
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weight.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
