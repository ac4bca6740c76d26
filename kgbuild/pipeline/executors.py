"""Runs tasks in this process, on more processes where they pay, or on Ray if that is asked for."""

import math
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from kgbuild.extract.stages import Setup
from kgbuild.models.backends import choose_device, usable_cores
from kgbuild.pipeline import pools
from kgbuild.pipeline.guard import Guard
from kgbuild.pipeline.processes import on_processes
from kgbuild.pipeline.settings import RunSettings
from kgbuild.pipeline.tasks import Outcome, ReadTask, ScoreTask, TrimTask, Worker
from kgbuild.pipeline.work import WorkFolder

if TYPE_CHECKING:
    from kgbuild.pipeline.cluster import Cluster

# What is worth a start. One core reads plain text at several megabytes a second, and scores
# about 50,000 characters a second. A worker starts in a second; spaCy and CUDA take several.
_WORKER_BYTES = 2_000_000
_WORKER_CHARS = 50_000
_SPACY_WORKER_CHARS = 250_000
_GPU_CHARS = 500_000


class Executor:
    def __init__(
        self, settings: RunSettings, work: WorkFolder, scratch: str, stack: ExitStack
    ) -> None:
        """`scratch` is this run's own folder within `work`. `stack` will stop every worker."""
        self._settings, self._stack = settings, stack
        self._own_guard = Guard(settings.document_timeout, work)
        self._workers_guard = replace(self._own_guard, markers=f"{scratch}/attempts")
        scorers = settings.scoring_actors or settings.gpus_per_actor
        self._on_ray = settings.ray != "off" and bool(settings.ray or scorers)
        # No other process can see fsspec's files in memory.
        self._in_memory = any("memory://" in place for place in (work.location, *settings.corpus))
        if not self._on_ray and settings.device != "auto":
            choose_device(settings.device)  # a missing GPU is refused before the reading

    @cached_property
    def _cluster(self) -> "Cluster":
        from kgbuild.pipeline.cluster import connect

        return self._stack.enter_context(connect(self._settings, self._workers_guard))

    def store(self, tasks: Sequence[ReadTask | TrimTask]) -> Iterator[Outcome]:
        if self._on_ray:
            return self._cluster.store(tasks)
        worthwhile = min(sum(task.size for task in tasks) // _WORKER_BYTES, len(tasks))
        if workers := min(self._workers(worthwhile), len(tasks)):
            return self._closed(on_processes(tasks, workers, self._workers_guard))
        return (task(self._own_guard) for task in tasks)

    def task_chars(self, total: int) -> int:
        """The size to give each task, where there are `total` characters to score."""
        if self._on_ray:
            workers, device = self._cluster.pools.cpu_actors, self._cluster.pools.device
        else:
            workers, device = self._workers(total // self._worker_chars), self._device(total)
        return pools.task_chars(total, workers, device)

    def score(self, tasks: Sequence[ScoreTask], setup: Setup) -> Iterator[Outcome]:
        if self._on_ray:
            return self._closed(self._cluster.score(tasks, setup))
        total, most = sum(task.size for task in tasks), self._settings.cpu_actors
        setup = replace(setup, device=self._device(total))
        workers = min(self._workers(min(total // self._worker_chars, len(tasks))), len(tasks))
        if not workers:
            return map(
                Worker(replace(setup, threads=most or usable_cores()), self._own_guard), tasks
            )
        # Threads take the cores that would idle: for want of workers, or while a book is read.
        cores, largest = most or pools.machine().cores, max(task.size for task in tasks)
        setup = replace(setup, threads=max(cores // workers, math.ceil(cores * largest / total)))
        tasks, devices = pools.in_even_order(tasks, workers), _scorers(setup.device, workers)
        return self._closed(on_processes(tasks, workers, self._workers_guard, setup, devices))

    @property
    def _worker_chars(self) -> int:
        return _SPACY_WORKER_CHARS if self._settings.entities else _WORKER_CHARS

    def _workers(self, worthwhile: int) -> int:
        """How many processes to start. With none, this one does the work."""
        wanted = self._settings.cpu_actors
        if not wanted and worthwhile > 1:
            wanted = min(worthwhile, pools.machine().workers)
        return wanted if wanted and wanted > 1 and not self._in_memory else 0

    def _device(self, total: int) -> str:
        device = self._settings.device
        return "cpu" if device == "auto" and total < _GPU_CHARS else choose_device(device)

    def _closed(self, outcomes: Generator[Outcome, None, None]) -> Iterator[Outcome]:
        return self._stack.enter_context(closing(outcomes))


def _scorers(device: str, workers: int) -> list[str]:
    """The device of each scorer that these workers feed. Int8 needs none: each worker runs it."""
    if device == "cpu":
        return []
    from kgbuild.models.backends.torch import gpus

    devices = gpus() if device == "cuda" else [device]
    return devices * pools.scorers_a_gpu(workers, len(devices))
