"""What the speed benchmarks time. Each runs as a process of its own."""

import json
import os
import sys
import time
from collections.abc import Iterator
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


def stages(folder: str) -> dict[str, float]:
    """The seconds that one core takes to detect, and to score alone and with a GPU."""
    from kgbuild.extract.stages import Setup, Stages
    from kgbuild.models.folder import open_model
    from kgbuild.records.analysis import Analysis

    model = open_model()
    prepare = Stages(Setup(model)).prepare
    texts = [Analysis("", p.read_text(encoding="utf-8")) for p in sorted(Path(folder).iterdir())]
    first = prepare(texts[0])  # loads the detector
    started = time.monotonic()
    prepared = list(map(prepare, texts))
    seconds = {"detecting": time.monotonic() - started}
    for device in ("cpu", "cuda"):
        scoring = Stages(Setup(model, device=device))
        scoring.score([first])  # warms the device
        started = time.monotonic()
        list(map(scoring.group, scoring.score(prepared)))
        seconds[f"scoring, {device}"] = time.monotonic() - started
    return seconds


if __name__ == "__main__":
    peers = {peer.__name__: peer for peer in (parse, pass_a_pair, kgbuild_run, stages)}
    print(json.dumps(peers[sys.argv[1]](sys.argv[2])))
