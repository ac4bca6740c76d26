"""Runs tasks in this process, or hands them to Ray when that is asked for or worth its start."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from kgbuild.extract.stages import Setup
from kgbuild.models.backends import choose_device, usable_cores
from kgbuild.pipeline.guard import Guard
from kgbuild.pipeline.settings import RunSettings
from kgbuild.pipeline.tasks import Outcome, ReadTask, ScoreTask, TrimTask, Worker
from kgbuild.pipeline.work import WorkFolder

if TYPE_CHECKING:
    from kgbuild.pipeline.cluster import Cluster

# Ray takes about 10 s to start, which pays from a few minutes of work on one core.
_RAY_BYTES = 200_000_000
_RAY_CHARS = 4_000_000


class Executor:
    def __init__(
        self, settings: RunSettings, work: WorkFolder, scratch: str, stack: ExitStack
    ) -> None:
        """`scratch` is this run's own folder within `work`. `stack` will stop Ray."""
        self._settings, self._work, self._scratch, self._stack = settings, work, scratch, stack
        self._guard = Guard(settings.document_timeout, work)
        pools = settings.cpu_actors or settings.scoring_actors or settings.gpus_per_actor
        self._ray_asked = settings.ray != "off" and bool(settings.ray or pools)
        if not self._ray_asked and settings.device != "auto":
            choose_device(settings.device)  # a missing GPU is refused before the reading

    @cached_property
    def _cluster(self) -> "Cluster":
        from kgbuild.pipeline.cluster import connect

        guard = replace(self._guard, markers=f"{self._scratch}/attempts")
        return self._stack.enter_context(connect(self._settings, guard))

    def _on_ray(self, tasks: Sequence[ReadTask | TrimTask | ScoreTask], worthwhile: int) -> bool:
        if self._ray_asked or self._settings.ray == "off":
            return self._ray_asked and bool(tasks)
        return len(tasks) > 1 and usable_cores() > 1 and sum(t.size for t in tasks) >= worthwhile

    def store(self, tasks: Sequence[ReadTask | TrimTask]) -> Iterator[Outcome]:
        if self._on_ray(tasks, _RAY_BYTES):
            return self._cluster.store(tasks)
        return (task(self._guard) for task in tasks)

    def score(self, tasks: Sequence[ScoreTask], setup: Setup) -> Iterator[Outcome]:
        if self._on_ray(tasks, _RAY_CHARS):
            return self._cluster.score(tasks, setup)
        device = choose_device(self._settings.device) if tasks else "cpu"
        worker = Worker(replace(setup, device=device, threads=usable_cores()), self._guard)
        return (worker.finish(worker.prepare(task)) for task in tasks)
