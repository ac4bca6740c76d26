"""What a run does on the driver alone, step by step. The case `driver` of `benchmarks.scale`.

A whole run goes through, but copies of real shards stand in for reading and scoring. It starts
the threads and processes that it would on a driver of `cores` cores. Where the machine has fewer,
they take turns and all slow down alike. So the time on that driver is estimated as the sum, over
short moments, of the CPU time used divided by the number of threads that were ready to run. That
leaves out waiting for the disk, and for memory that many cores share.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from unittest.mock import patch

import duckdb
import numpy as np
import psutil

import kgbuild
from benchmarks.copies import WORDS, Copier, score_sample, write_corpus
from kgbuild.pipeline.work import WorkFolder

_WORDS_A_SECOND = 9000  # that one core scores
_MOMENT = 0.1
_NOT_COUNTED = "making the shards"
_STEPS = {
    "kgbuild.pipeline.run.Ledger": "listing the files",
    "kgbuild.pipeline.run._extract": "planning",
    "kgbuild.pipeline.run.write_graph": "merge",
    "kgbuild.graph.merge.resolve": "identity",
    "kgbuild.pipeline.history.History.take": "snapshot",
    "kgbuild.pipeline.history.History.store": "snapshot",
    "kgbuild.targets.locations.FileTarget.write": None,  # named for its target
    "kgbuild.targets.locations.ImportFolderTarget.write": None,
    "benchmarks.copies.Copier.store": _NOT_COUNTED,
    "benchmarks.copies.Copier.score": _NOT_COUNTED,
}


def time_driver(folder: Path, documents: int, cores: int, targets: Sequence[str]) -> None:
    """With a folder that it has used before, this times a run in which nothing has changed."""
    sample = score_sample(folder)
    if not (corpus := folder / f"corpus-{documents}").exists():
        write_corpus(corpus, documents)
    context = get_context("spawn")
    step: Any = context.Array("c", 100)
    child = context.Process(target=_run, args=(corpus, sample, cores, targets, step))
    child.start()
    seconds: dict[str, Any] = defaultdict(lambda: np.zeros(3))
    process, used, then, peak = psutil.Process(child.pid), 0.0, time.monotonic(), 0
    while child.is_alive():
        time.sleep(_MOMENT)
        with suppress(psutil.Error, OSError):  # a thread or a process has just ended
            family = [process, *process.children(True)]
            total, ready = sum(sum(p.cpu_times()[:4]) for p in family), _ready(family)
            peak = max(peak, sum(p.memory_info().rss for p in family))
            cpu, now = total - used, time.monotonic()
            seconds[step.value.decode()] += cpu, cpu / min(max(ready, 1), cores), now - then
            used, then = total, now
    if child.exitcode:
        sys.exit("The run failed.")
    scoring = documents * WORDS / _WORDS_A_SECOND / 64
    print(f"{'seconds':20}{'of CPU':>10}{f'on {cores}':>10}{'here':>10}{'share':>10}")
    for name, (cpu, estimate, wall) in seconds.items():
        if name not in ("", _NOT_COUNTED):
            print(f"{name:20}{cpu:10.1f}{estimate:10.1f}{wall:10.1f}{estimate / scoring:10.1%}")
    print(f"A share is of the {scoring:,.0f} s that 64 cores score for. Peak: {peak / 1e9:.1f} GB")


def _ready(family: Sequence[psutil.Process]) -> int:
    threads = (path for p in family for path in Path(f"/proc/{p.pid}/task").iterdir())
    return sum(b") R " in (thread / "stat").read_bytes() for thread in threads)


def _run(corpus: Path, sample: Any, cores: int, targets: Sequence[str], step: Any) -> None:
    def timed(function: Callable[..., Any], name: str | None) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            outer, step.value = step.value, (name or Path(arguments[0].location).name).encode()
            result = function(*arguments)
            step.value = outer
            return result

        return call

    for place, name in _STEPS.items():
        patcher: Any = patch(place)
        patch(place, timed(getattr(patcher.getter(), patcher.attribute), name)).start()
    work = f"{corpus}-work"
    copier = Copier(WorkFolder(work), *sample)
    patch("kgbuild.pipeline.run.Executor", lambda *_: copier).start()
    patch("kgbuild.graph.merge.usable_cores", lambda: cores).start()
    connect = duckdb.connect
    patch("duckdb.connect", lambda config: connect(config=config | {"threads": cores})).start()
    out = [corpus.with_name(f"graph.{target}") for target in targets]
    step.value = b"the rest"
    summary = kgbuild.run(corpus, out, work=work)
    print(f"{summary.entities:,} entities and {summary.facts:,} facts")
