"""Small corpora, and running the command on them."""

import json
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import kgbuild

NAMES = (
    "Anna Brook, Carl Dunn, Eva Falk, Gus Hart, Ida Jones, Karl Lund, Mia Nord, Olaf Park".split(
        ", "
    )
)
TOWNS = "Bergen Leeds Ghent Porto Turin Basel Graz".split()
KGBUILD = [sys.executable, "-m", "kgbuild"]


def life(number):
    name, town = NAMES[number % len(NAMES)], TOWNS[number % len(TOWNS)]
    return f"{name} was born in {town} in {1800 + number}."


def write_corpus(texts, folder="corpus"):
    """`texts` maps paths to texts, or is how many lives to write."""
    if isinstance(texts, int):
        texts = {f"{number:03}.txt": life(number) for number in range(texts)}
    for name, text in texts.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(text.encode())
    return folder


def read_facts(path="out.jsonl"):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def triples(facts):
    return {(f["subject"]["label"], f["predicate"]["label"], f["object"]["label"]) for f in facts}


def assert_as_with_int8():
    """The facts that torch gave in `out.jsonl` are those of a run on the CPU."""
    kgbuild.run("corpus", "int8.jsonl", work="int8", device="cpu")
    on_torch, on_int8 = read_facts(), read_facts("int8.jsonl")
    assert triples(on_torch) == triples(on_int8) != set()
    confidences = [[fact["confidence"] for fact in facts] for facts in (on_torch, on_int8)]
    assert confidences[0] == pytest.approx(confidences[1], abs=0.05)


def shards(kind, work=".kgbuild"):
    return sorted(path for path in Path(work).rglob("*.parquet") if kind in path.parts)


def stored_rows(kind, work=".kgbuild"):
    return sum(pq.read_metadata(path).num_rows for path in shards(kind, work))


def command(*arguments, env=None):
    return subprocess.run(
        [*KGBUILD, *arguments], capture_output=True, text=True, env=env, timeout=600
    )
