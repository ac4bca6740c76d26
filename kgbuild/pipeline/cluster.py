"""Runs tasks on Ray Data.

Ray carries descriptions of tasks and their outcomes. Workers read and write the work folder.
"""

import logging
import os
import uuid
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace

import ray

from kgbuild.errors import UsageError
from kgbuild.extract.stages import Setup
from kgbuild.io import storage
from kgbuild.io.progress import log
from kgbuild.pipeline import nodes
from kgbuild.pipeline.guard import Guard
from kgbuild.pipeline.local_ray import environment, local_ray
from kgbuild.pipeline.pools import Pools, in_even_order, least_needed, needs_gpu, plan_pools
from kgbuild.pipeline.settings import RunSettings
from kgbuild.pipeline.shipping import Shipment, shipped
from kgbuild.pipeline.stages import Extract, Store, dataset, outcomes, scoring_actors, stage
from kgbuild.pipeline.tasks import Outcome, ReadTask, ScoreTask, TrimTask


@contextmanager
def connect(settings: RunSettings, guard: Guard) -> Iterator["Cluster"]:
    """Join the cluster, or start one here. A Ray that the caller started is left running."""
    address = settings.ray or "local"
    _refuse_client(address)
    with ExitStack() as stack:
        is_local = address == "local" and not ray.is_initialized()
        if not ray.is_initialized():
            log.info("Starting Ray" if is_local else f"Joining Ray at {address}")
            try:
                stack.enter_context(local_ray() if is_local else _joined(address))
            except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
                raise UsageError(
                    f"--ray {address}: cannot use Ray ({str(error).strip().splitlines()[0]})\n"
                    "Give `local`, `off`, `auto` or a head node's HOST:PORT. If the cluster checks "
                    "a token, set RAY_AUTH_MODE=token and RAY_AUTH_TOKEN."
                ) from error
        if not is_local:
            nodes.wait_for(least_needed(settings))
        cluster = Cluster(_pools(settings), guard, is_local, stack)
        cluster.check_shared()
        yield cluster


def _refuse_client(address: str) -> None:
    if address == "auto":
        address = os.environ.get("RAY_ADDRESS", address)
    if "://" in address or ray.util.client.ray.is_connected():
        raise UsageError(
            f"{storage.shown(address) if '://' in address else 'Ray Client'}: a run must start on "
            "a node of the cluster, and cannot go through ray:// or http://.\n"
            "There, give --ray auto or the head's HOST:PORT. From elsewhere, submit a job: "
            "ray job submit --address http://HEAD:8265 -- kgbuild run … --ray auto"
        )


@contextmanager
def _joined(address: str) -> Iterator[None]:
    with environment({"RAY_USAGE_STATS_ENABLED": os.environ.get("RAY_USAGE_STATS_ENABLED", "0")}):
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    try:
        yield
    finally:
        ray.shutdown()


def _pools(settings: RunSettings) -> Pools:
    resources = ray.cluster_resources()
    unfit = nodes.nodes_without_cuda() if settings.device in ("auto", "cuda") else []
    resources["GPU"] = resources.get("GPU", 0) - sum(node["Resources"]["GPU"] for node, _ in unfit)
    if unfit and resources["GPU"] < 1 and needs_gpu(settings):
        node, why = unfit[0]
        raise UsageError(f"Node {node['NodeManagerAddress']}: {why}")
    pools = plan_pools(settings, resources)
    return replace(pools, without_cuda=tuple(node["NodeID"] for node, _ in unfit))


@dataclass(frozen=True)
class Cluster:
    pools: Pools
    guard: Guard
    is_local: bool
    stack: ExitStack  # closes before the connection does

    def check_shared(self) -> None:
        work, probe = self.guard.work, f"{self.guard.markers}/probe-{uuid.uuid4().hex}"
        work.put(probe, b"")
        if blind := nodes.node_without(work.url(probe)):
            raise UsageError(
                f"{storage.shown(work.location)}: node {blind} does not see this work folder, so "
                "its results would be lost.\nGive --work a folder that every node mounts at the "
                "same path, or a URL such as s3://bucket/work that every node has the keys for."
            )

    def store(self, tasks: Sequence[ReadTask | TrimTask]) -> Iterator[Outcome]:
        samples = {t.corpus: next(iter(t.files.values())) for t in tasks if isinstance(t, ReadTask)}
        for file in samples.values():
            if nodes.exists(file.url) and (blind := nodes.node_without(file.url)):
                raise UsageError(
                    f"{file.path}: node {blind} does not see this file's corpus.\n"
                    "Mount it on every node at the same path, or give a URL such as s3://bucket/docs."
                )
        return outcomes(stage(dataset(tasks), Store, (self.guard,), *self._cpu_actors(len(tasks))))

    def score(self, tasks: Sequence[ScoreTask], setup: Setup) -> Generator[Outcome, None, None]:
        setup = replace(setup, device=self.pools.device)
        shipment = Shipment(setup) if self.is_local else self.stack.enter_context(shipped(setup))
        data = dataset(in_even_order(tasks, self.pools.cpu_actors))
        with scoring_actors(self.pools, shipment, self.guard) as scorers:
            arguments = shipment, self.guard, scorers
            yield from outcomes(stage(data, Extract, arguments, *self._cpu_actors(len(tasks))))

    def _cpu_actors(self, tasks: int) -> tuple[int, int]:
        """How many to start with, and the most that a growing cluster may get."""
        actors = min(self.pools.cpu_actors, tasks)
        return actors, tasks if self.pools.grows and not self.is_local else actors
