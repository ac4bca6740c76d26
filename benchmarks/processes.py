"""Times whole processes, and lays out the corpora that the benchmarks run on."""

import gzip
import json
import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from recipes.files import public

KGBUILD = [sys.executable, "-m", "kgbuild"]


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float  # the peak of the process and its children together
    output: str


def measure(
    command: Sequence[str | Path],
    cores: int = 0,
    env: Mapping[str, str] | None = None,
    every: float | None = 2,
) -> Measured:
    """With `cores`, the process may use only that many.

    Memory is read `every` so many seconds, which takes time from a run that uses every core.
    """
    allowed = sorted(os.sched_getaffinity(0))[: cores or None]
    started, peak = time.monotonic(), 0
    process = subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        text=True,
        env=env,
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    )
    while True:
        with suppress(psutil.Error):
            root = psutil.Process(process.pid)
            peak = max(peak, sum(p.memory_full_info().pss for p in [root, *root.children(True)]))
        with suppress(subprocess.TimeoutExpired):
            output = process.communicate(timeout=every)[0]
            break
    if process.returncode:
        raise SystemExit(f"Failed: {' '.join(map(str, command))}")
    return Measured(time.monotonic() - started, peak / 1e6, output)


def peer(name: str, corpus: Path, cores: int = 1) -> tuple[Measured, dict[str, float]]:
    run = measure([sys.executable, "-m", "benchmarks.peers", name, corpus], cores)
    return run, json.loads(run.output)


def run_of(
    folder: Path, name: str, *options: str, corpus: str | Path = "corpus", suffix: str = "ttl"
) -> list[str]:
    places = ["--out", f"{folder / name}.{suffix}", "--work", str(folder / name)]
    return [*KGBUILD, "run", str(folder / corpus), *places, *options]


def write_articles(folder: Path, count: int = 96) -> int:
    """The Wikipedia articles of the `prose` set, a text file each. Returns their words."""
    lines = gzip.decompress(public("prose/wikipedia_articles.jsonl.gz").read_bytes()).splitlines()
    texts = [json.loads(line)["text"] for line in lines[:count]]
    folder.mkdir(parents=True)
    for number, text in enumerate(texts):
        (folder / f"{number:02}.txt").write_bytes(text.encode())
    return sum(len(text.split()) for text in texts)
