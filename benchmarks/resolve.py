"""Merges synthetic shards with and without joining entities across documents.

    python -m benchmarks.resolve --entities 1000000

A third of the documents spell their towns and companies another way. Each merge has a process of
its own, so the peak memory shown is its alone.
"""

import argparse
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.synthetic import general_rules, write_shards
from kgbuild.graph.merge import MergeSettings, merge

_ENTITIES_A_FACT = 0.3


def time_merge(shards: Any, memory: int, resolves: bool) -> str:
    settings = MergeSettings(general_rules(), 0.5, memory_mb=memory)
    started = time.process_time()
    with (
        tempfile.TemporaryDirectory() as name,
        nullcontext() if resolves else patch("kgbuild.graph.merge.resolve"),
        merge(shards[0], shards[1], shards[2], settings, Path(name)) as graph,
    ):
        seconds, entities = time.process_time() - started, graph.totals().entities
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    return f"{entities:,} entities, {seconds:.1f} s of CPU, {peak:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description="What joining entities adds to a merge.")
    parser.add_argument("--entities", type=int, default=1_000_000)
    parser.add_argument("--memory", type=int, default=1000, help="as merge_memory_mb")
    arguments = parser.parse_args()
    facts = int(arguments.entities / _ENTITIES_A_FACT)
    pool = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with pool, tempfile.TemporaryDirectory() as name:
        shards = pool.submit(write_shards, Path(name), facts, respelt=True).result()
        for title, resolves in (("without", False), ("with", True)):
            measured = pool.submit(time_merge, shards, arguments.memory, resolves).result()
            print(f"{title} resolution: {measured}", flush=True)


if __name__ == "__main__":
    main()
