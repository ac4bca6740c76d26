"""What the speed benchmarks time. Each runs as a process of its own."""

import json
import os
import pickle
import sys
import time
from collections.abc import Iterator
from functools import partial
from itertools import combinations
from pathlib import Path
from random import Random
from typing import Any

_SAMPLE = 60  # pairs timed on bert-base


def paragraphs(folder: str) -> Iterator[str]:
    for path in sorted(Path(folder).iterdir()):
        yield from path.read_text(encoding="utf-8").split("\n\n")


def parse(folder: str) -> dict[str, float]:
    """The full `en_core_web_sm`. It also notes each sentence's pairs, for `pass_a_pair`."""
    import spacy

    with Path(folder).with_name("pairs.jsonl").open("w") as stream:
        for doc in spacy.load(os.environ["EN_CORE_WEB_SM"]).pipe(paragraphs(folder), batch_size=64):
            for sentence in doc.sents:
                if pairs := len(list(combinations(sentence.ents, 2))):
                    print(json.dumps([sentence.text, pairs]), file=stream)
    return {}


def pass_a_pair(folder: str) -> dict[str, float]:
    """One eager bert-base pass for each pair of entities in a sentence, timed on a sample."""
    import torch
    import transformers

    name = "google-bert/bert-base-uncased"
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    encoder = transformers.AutoModel.from_pretrained(name).eval()
    lines = Path(folder).with_name("pairs.jsonl").read_text().splitlines()
    texts, pairs = zip(*map(json.loads, lines), strict=True)
    sample = Random(0).choices(texts, pairs, k=_SAMPLE)
    started = time.monotonic()
    with torch.inference_mode():
        for text in sample:
            encoder(**tokenizer(f"$ $ # # {text}", return_tensors="pt", truncation=True))
    return {"seconds": (time.monotonic() - started) / _SAMPLE * sum(pairs)}


def kgbuild_run(folder: str) -> dict[str, float]:
    """A whole run, with a clock around each call of an int8 encoder."""
    import kgbuild
    from kgbuild.models.backends.onnx import CpuBackend

    encode, spent = CpuBackend.encode, []

    def timed(*arguments: Any) -> Any:
        started = time.perf_counter()
        states = encode(*arguments)
        spent.append(time.perf_counter() - started)
        return states

    CpuBackend.encode = timed  # type: ignore[method-assign,assignment]
    beside = Path(folder).parent
    kgbuild.run(folder, beside / "graph.ttl", work=beside / f"work-{os.getpid()}", device="cpu")
    return {"seconds": sum(spent)}


def stages(folder: str, device: str = "cuda") -> dict[str, float]:
    """Where the seconds go when one worker feeds one scorer, with no start-up.

    The scorer's Python is timed apart, by unpacking and padding the same rows again.
    """
    from kgbuild.extract.stages import Setup, Stages
    from kgbuild.graph.score_rows import score_row
    from kgbuild.models.architecture import read_architecture
    from kgbuild.models.batches import collate, in_few_shapes
    from kgbuild.models.folder import open_model
    from kgbuild.pipeline.networks import AskingBackend, Networks, Request
    from kgbuild.records.analysis import Analysis

    setup = Setup(open_model(), device=device)
    networks, asked = Networks(setup), list[tuple[bytes, Any]]()
    seconds = dict.fromkeys(("worker", "scorer", "scorer's Python"), 0.0)

    def ask(request: Request) -> Any:
        pickled, started, cpu = pickle.dumps(request), time.monotonic(), time.thread_time()
        answer = pickle.dumps(result := networks(pickle.loads(pickled)))
        seconds["scorer"] += time.monotonic() - started
        seconds["worker"] -= time.thread_time() - cpu
        asked.append((pickled, result))
        return pickle.loads(answer)

    texts = [Analysis("", p.read_text(encoding="utf-8")) for p in sorted(Path(folder).iterdir())]
    worker = Stages(setup, partial(AskingBackend, ask))
    worker(texts if device == "cuda" else texts[:1])  # a GPU builds a plan for each shape
    asked.clear()
    seconds |= {"worker": -time.thread_time(), "scorer": 0}
    for analysis in worker(texts):
        score_row(analysis, setup)
    seconds["worker"] += time.thread_time()
    started = time.thread_time()
    for pickled, result in asked:
        name, inputs, _ = pickle.loads(pickled)
        architecture = read_architecture(setup.model.folder / name)
        lengths = {index: len(item.row.tokens) for index, item in enumerate(inputs)}
        for indexes, shape in in_few_shapes(lengths, setup.batch_tokens, architecture.window):
            collate(architecture, [inputs[index] for index in indexes], shape)
        pickle.dumps(result)
    return seconds | {"scorer's Python": time.thread_time() - started}


if __name__ == "__main__":
    peers: dict[str, Any] = {f.__name__: f for f in (parse, pass_a_pair, kgbuild_run, stages)}
    print(json.dumps(peers[sys.argv[1]](*sys.argv[2:])))
