"""How many workers of each kind a run gets, and the size and order of their tasks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median_low
from typing import NamedTuple

import duckdb

from kgbuild.errors import UsageError
from kgbuild.graph.sql import limits
from kgbuild.models.backends import usable_cores
from kgbuild.pipeline.settings import RunSettings
from kgbuild.pipeline.tasks import ScoreTask

# In `benchmarks.gpu`, a scorer unpacks and pads rows at the pace of about 20 workers. This leaves
# it half of its time for the GPU.
_WORKERS_A_SCORER = 8
_MOST_SCORERS_A_GPU = 4  # each takes a CUDA context, and memory for its batches
_WORKER_MEMORY = 800_000_000
# Small tasks lose little to a kill. Large corpora get larger ones, to keep shards few.
_FEWEST_CHARS, _MOST_CHARS, _TASKS = 40_000, 1_000_000, 1000
_FEWEST_GPU_CHARS = 200_000  # more than a full batch of tokens
_TASKS_A_WORKER = 8


class Machine(NamedTuple):
    cores: int
    workers: int  # that its cores and its memory have room for


def machine() -> Machine:
    with duckdb.connect() as connection:
        threads, memory = limits(connection)
    cores = min(threads, usable_cores())
    return Machine(cores, min(cores, memory // _WORKER_MEMORY))


@dataclass(frozen=True)
class Pools:
    """With no scoring actors, each CPU actor runs the networks itself."""

    cpu_actors: int
    scoring_actors: int
    gpus_per_actor: float
    device: str
    grows: bool = False  # CPU actors may take the cores of nodes that join later
    without_cuda: tuple[str, ...] = ()  # the ids of nodes whose GPUs torch cannot use


def needs_gpu(settings: RunSettings) -> bool:
    return settings.device == "cuda" or settings.device == "auto" and bool(settings.gpus_per_actor)


def least_needed(settings: RunSettings) -> list[dict[str, float]]:
    """The resources of each actor that the run cannot start without."""
    bundles = [{"CPU": 1.0}] * (settings.cpu_actors or 1)
    if needs_gpu(settings):
        return bundles + [{"GPU": settings.gpus_per_actor or 1.0}] * (settings.scoring_actors or 1)
    return bundles + [{"CPU": 1.0}] * (settings.scoring_actors or 0)


def scorers_a_gpu(workers: int, gpus: int) -> int:
    """A power of two, because Ray counts shares of a GPU in decimals."""
    scorers = 1
    while scorers < _MOST_SCORERS_A_GPU and scorers * gpus * _WORKERS_A_SCORER < workers:
        scorers *= 2
    return scorers


def plan_pools(settings: RunSettings, resources: Mapping[str, float]) -> Pools:
    """Refuses what the cluster cannot give, since Ray would wait for it without end."""
    cores, gpus = int(resources.get("CPU", 0)), int(resources.get("GPU", 0))
    device = settings.device
    if device == "auto":
        device = "cuda" if gpus or needs_gpu(settings) else "cpu"
    share = (settings.gpus_per_actor or 1) if device == "cuda" else 0
    if share and gpus and not (settings.gpus_per_actor or settings.scoring_actors):
        share = 1 / scorers_a_gpu(settings.cpu_actors or cores, gpus)
    room = gpus * int(1 / share + 1e-9) if share else 0
    scoring = settings.scoring_actors or room
    if share and not 0 < scoring <= room:
        raise UsageError(
            f"{scoring or 1} scoring actors with {share:g} GPU each do not fit the cluster's "
            f"{gpus} GPUs.\nAdd GPU workers, lower scoring_actors or gpus_per_actor, "
            "or use --device cpu."
        )
    taken = 0 if share else scoring
    cpu_actors = settings.cpu_actors or max(cores - scoring, 1)
    if cpu_actors + taken > cores:
        raise UsageError(
            f"{cpu_actors + taken} actors need a core each, and the cluster has {cores}.\n"
            "Add workers, or lower cpu_actors or scoring_actors."
        )
    return Pools(cpu_actors, scoring, share, device, grows=not settings.cpu_actors and not taken)


def task_chars(total: int, workers: int, device: str) -> int:
    fewest = _FEWEST_CHARS if device == "cpu" else _FEWEST_GPU_CHARS
    chars = min(max(total // _TASKS, fewest), _MOST_CHARS)
    return min(chars, total // (workers * _TASKS_A_WORKER) + 1) if workers > 1 else chars


def in_even_order(tasks: Sequence[ScoreTask], workers: int) -> list[ScoreTask]:
    """Books first and the smallest tasks last, so that no worker is left to finish alone.

    The tasks between keep their order, so that a worker reads each text shard once.
    """
    giant = 2 * median_low(task.size for task in tasks) + 1
    ordered = sorted(tasks, key=lambda task: -(task.size // giant))
    end = -workers * _TASKS_A_WORKER
    return ordered[:end] + sorted(ordered[end:], key=lambda task: -task.size)
