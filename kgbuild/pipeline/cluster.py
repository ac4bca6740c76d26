"""Runs tasks on Ray Data: the only module that imports Ray.

Ray carries descriptions of tasks and their outcomes. Workers read and write the work folder.
"""

import logging
import os
import pickle
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import filelock
import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from kgbuild import shards, storage
from kgbuild.config import RunSettings
from kgbuild.errors import KgbuildError, UsageError
from kgbuild.extraction import Setup
from kgbuild.models.backends import usable_cores
from kgbuild.pipeline.guard import Guard
from kgbuild.pipeline.pools import Pools, giants_first, plan_pools
from kgbuild.pipeline.tasks import Outcome, ReadTask, ScoreTask, TrimTask, Worker
from kgbuild.progress import log

_CHUNK = 64 << 20


@contextmanager
def connect(settings: RunSettings, guard: Guard) -> Iterator["Cluster"]:
    """Join the cluster, or start one here. A Ray that the caller started is left running."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    address = settings.ray or "local"
    ours = not ray.is_initialized()
    if ours:
        log.info("Starting Ray" if address == "local" else f"Joining Ray at {address}")
        here: dict[str, Any] = {"num_cpus": usable_cores(), "include_dashboard": False}
        try:
            ray.init(
                address,
                logging_level=logging.ERROR,
                log_to_driver=False,
                **here if address == "local" else {},
            )
        except (ConnectionError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
            raise UsageError(
                f"--ray {address}: cannot use Ray ({str(error).strip().splitlines()[0]})\n"
                "Give `local`, `off`, `auto` or a head node's HOST:PORT. If the cluster checks a "
                "token, set RAY_AUTH_MODE=token and RAY_AUTH_TOKEN."
            ) from error
    try:
        cluster = Cluster(plan_pools(settings, ray.cluster_resources()), guard)
        cluster.check_shared()
        yield cluster
    finally:
        if ours:
            ray.shutdown()


@dataclass(frozen=True)
class Cluster:
    pools: Pools
    guard: Guard

    def check_shared(self) -> None:
        work, probe = self.guard.work, f"{self.guard.markers}/probe-{uuid.uuid4().hex}"
        work.put(probe, b"")
        if blind := _nodes_without(work.url(probe)):
            raise UsageError(
                f"{storage.shown(work.location)}: node {blind} does not see this work folder, so "
                "its results would be lost.\nGive --work a folder that every node mounts at the "
                "same path, or a URL such as s3://bucket/work that every node has the keys for."
            )

    def store(self, tasks: Sequence[ReadTask | TrimTask]) -> Iterator[Outcome]:
        samples = {t.corpus: next(iter(t.files.values())) for t in tasks if isinstance(t, ReadTask)}
        for file in samples.values():
            if _exists(file.url) and (blind := _nodes_without(file.url)):
                raise UsageError(
                    f"{file.path}: node {blind} does not see this file's corpus.\n"
                    "Mount it on every node at the same path, or give a URL such as s3://bucket/docs."
                )
        actors = min(self.pools.cpu_actors, len(tasks))
        return _outcomes(_stage(_dataset(tasks), _Store, (self.guard,), actors))

    def score(self, tasks: Sequence[ScoreTask], setup: Setup) -> Iterator[Outcome]:
        pools = self.pools
        shipped = (_ship(replace(setup, device=pools.device)), self.guard)
        data, actors = _dataset(giants_first(tasks)), min(pools.cpu_actors, len(tasks))
        if not pools.scoring_actors:
            return _outcomes(_stage(data, _Extract, shipped, actors))
        data = _stage(data, _Detect, shipped, actors)
        return _outcomes(_stage(data, _Score, shipped, pools.scoring_actors, pools.gpus_per_actor))


def _exists(location: str) -> bool:
    fs, path = storage.filesystem(location)
    return bool(fs.exists(path))


def _nodes_without(location: str) -> str | None:
    look = ray.remote(num_cpus=0)(_exists)
    nodes = [n for n in ray.nodes() if n["Alive"] and {"CPU", "GPU"} & n["Resources"].keys()]
    for node, answer in [
        (
            node,
            look.options(
                scheduling_strategy=NodeAffinitySchedulingStrategy(node["NodeID"], soft=True)
            ).remote(location),
        )
        for node in nodes
    ]:
        try:
            if not ray.get(answer):
                return str(node["NodeManagerAddress"])
        except ray.exceptions.RayError as error:
            raise KgbuildError(
                f"Node {node['NodeManagerAddress']}: {str(error).strip().splitlines()[-1]}\n"
                "Every node needs this version of kgbuild, and access to the same storage."
            ) from error
    return None


def _dataset(tasks: Sequence[object]) -> "ray.data.Dataset":
    """One task a block, made without read tasks, which pools that take every core would starve."""
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    items = [{"item": pickle.dumps(task)} for task in tasks]
    return ray.data.from_items(items, override_num_blocks=len(items))


def _stage(
    data: "ray.data.Dataset", actor: type, arguments: tuple[Any, ...], actors: int, gpus: float = 0
) -> "ray.data.Dataset":
    return data.map_batches(
        actor,
        batch_size=None,
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(
            min_size=1, max_size=actors, initial_size=actors, max_tasks_in_flight_per_actor=2
        ),
        fn_constructor_args=arguments,
        num_cpus=0 if gpus else 1,
        num_gpus=gpus,
    )


def _outcomes(data: "ray.data.Dataset") -> Iterator[Outcome]:
    batch: Any
    try:
        for batch in data.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
            for item in batch["item"].to_pylist():
                outcome = pickle.loads(item)
                if isinstance(outcome, KgbuildError):
                    raise outcome
                yield outcome
    except ray.exceptions.RayError as error:
        raise KgbuildError(
            f"Ray failed: {str(error).strip().splitlines()[-1]}\n"
            "Finished work is safe. Run the same command again to go on."
        ) from error


def _apply(step: Callable[[Any], object], batch: Any) -> dict[str, list[bytes]]:
    """An error for the user travels as a result, which spares it Ray's layers of traceback."""
    results = []
    for item in map(pickle.loads, batch["item"].to_pylist()):
        try:
            results.append(item if isinstance(item, KgbuildError) else step(item))
        except KgbuildError as error:
            results.append(error)
    return {"item": list(map(pickle.dumps, results))}


class _Store:
    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    def __call__(self, batch: Any) -> dict[str, list[bytes]]:
        return _apply(lambda task: task(self._guard), batch)


class _Extract:
    """Detects and scores, so that without GPUs no core waits for another."""

    def __init__(self, shipment: "_Shipment", guard: Guard) -> None:
        self.worker = Worker(shipment.unpack(), guard)

    def __call__(self, batch: Any) -> dict[str, list[bytes]]:
        return _apply(lambda task: self.worker.finish(self.worker.prepare(task)), batch)


class _Detect(_Extract):
    def __call__(self, batch: Any) -> dict[str, list[bytes]]:
        return _apply(self.worker.prepare, batch)


class _Score(_Extract):
    def __call__(self, batch: Any) -> dict[str, list[bytes]]:
        return _apply(self.worker.finish, batch)


@dataclass(frozen=True)
class _Shipment:
    """A setup whose local files travel through Ray's object store, once to each node."""

    setup: Setup
    name: str
    files: Mapping[str, Sequence[Any]]  # each path's chunks

    def unpack(self) -> Setup:
        folder = storage.cache_folder() / "shipped" / self.name
        folder.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(folder / "lock"):
            for path, chunks in self.files.items():
                if not (folder / path).exists():
                    with storage.atomic(str(folder / path)) as stream:
                        stream.writelines(map(ray.get, chunks))
        setup = self.setup
        has_pipeline = any(path.startswith("pipeline/") for path in self.files)
        return replace(
            setup,
            model=replace(setup.model, folder=folder / "model"),
            entities=str(folder / "pipeline") if has_pipeline else setup.entities,
            index=folder / "index.sqlite" if setup.index else None,
        )


def _ship(setup: Setup) -> _Shipment:
    model = setup.model
    sources = {f"model/{name}": model.folder / name for name in model.needed_files}
    if setup.entities and Path(setup.entities).is_dir():
        pipeline = Path(setup.entities)
        paths = (path for path in pipeline.rglob("*") if path.is_file())
        sources |= {f"pipeline/{path.relative_to(pipeline).as_posix()}": path for path in paths}
    if setup.index:
        sources["index.sqlite"] = setup.index
    files: dict[str, list[Any]] = {name: [] for name in sorted(sources)}
    digests = []
    for name, chunks in files.items():
        with sources[name].open("rb") as stream:
            while chunk := stream.read(_CHUNK):
                chunks.append(ray.put(chunk))
                digests.append(shards.digest(name, chunk))
    return _Shipment(setup, shards.digest(*digests), files)
