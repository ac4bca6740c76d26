"""How many actors of each kind a cluster gets, and the order of their tasks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median_low

from kgbuild.errors import UsageError
from kgbuild.pipeline.settings import RunSettings
from kgbuild.pipeline.tasks import ScoreTask


@dataclass(frozen=True)
class Pools:
    """With no scoring actors, each CPU actor scores what it detects."""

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


def plan_pools(settings: RunSettings, resources: Mapping[str, float]) -> Pools:
    """Refuses what the cluster cannot give, since Ray would wait for it without end."""
    cores, gpus = int(resources.get("CPU", 0)), int(resources.get("GPU", 0))
    device = settings.device
    if device == "auto":
        device = "cuda" if gpus or needs_gpu(settings) else "cpu"
    share = (settings.gpus_per_actor or 1) if device == "cuda" else 0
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


def giants_first(tasks: Sequence[ScoreTask]) -> list[ScoreTask]:
    """A book that starts last keeps one actor busy while the others idle.

    Tasks of ordinary size keep their order, so that an actor reads each text shard once.
    """
    giant = 2 * median_low(task.size for task in tasks) + 1
    return sorted(tasks, key=lambda task: -(task.size // giant))
