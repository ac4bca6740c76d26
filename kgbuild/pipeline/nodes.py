"""What a cluster's nodes can see and do, and asking for more of them."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import ray
from ray.autoscaler.v2.sdk import get_cluster_status
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.io import storage
from kgbuild.io.progress import log
from kgbuild.models.backends import choose_device

Node = Mapping[str, Any]
Answer = TypeVar("Answer")

_AUTOSCALER_SECONDS = 15  # it looks at the demand every five
BOOT_SECONDS = 20 * 60


def workers() -> list[Node]:
    return [n for n in ray.nodes() if n["Alive"] and {"CPU", "GPU"} & n["Resources"].keys()]


def ask_each(
    nodes: Sequence[Node],
    question: Callable[..., Answer],
    *arguments: object,
    gpus: float = 0,
    seconds: float | None = None,
) -> list[tuple[Node, Answer]]:
    task = ray.remote(num_cpus=0, num_gpus=gpus)(question)
    places = [NodeAffinitySchedulingStrategy(node["NodeID"], soft=True) for node in nodes]
    asked = [task.options(scheduling_strategy=place).remote(*arguments) for place in places]
    if asked:
        ray.wait(asked, num_returns=len(asked), timeout=seconds)
    answers = []
    for node, answer in zip(nodes, asked, strict=True):
        try:
            answers.append((node, ray.get(answer, timeout=seconds)))
        except ray.exceptions.RayError as error:
            raise KgbuildError(
                f"Node {node['NodeManagerAddress']}: {str(error).strip().splitlines()[-1]}\n"
                "Every node needs this version of kgbuild, and access to the same storage."
            ) from error
    return answers


def exists(location: str) -> bool:
    fs, path = storage.filesystem(location)
    return bool(fs.exists(path))


def node_without(location: str) -> str | None:
    """The address of a node that does not see this file."""
    answers = ask_each(workers(), exists, location)
    return next((node["NodeManagerAddress"] for node, sees in answers if not sees), None)


def nodes_without_cuda() -> list[tuple[Node, str]]:
    """Ray also reports Apple's GPUs, and NVIDIA's where torch is missing or cannot use them."""
    with_gpus = [node for node in workers() if node["Resources"].get("GPU")]
    # Ray shows a GPU only to a task that holds some of it.
    return [(node, why) for node, why in ask_each(with_gpus, _why_no_cuda, gpus=0.001) if why]


def _why_no_cuda() -> str:
    try:
        choose_device("cuda")
    except UsageError as error:
        return str(error)
    return ""


def wait_for(bundles: list[dict[str, float]]) -> None:
    """Ask for what the cluster lacks, and wait while it has no workers or is starting some."""
    wanted = {kind: sum(bundle.get(kind, 0) for bundle in bundles) for kind in ("CPU", "GPU")}

    def enough() -> bool:
        present = ray.cluster_resources()
        return all(present.get(kind, 0) + 1e-6 >= amount for kind, amount in wanted.items())

    if enough():
        return
    log.info("Waiting for workers with %g cores and %g GPUs", wanted["CPU"], wanted["GPU"])
    demand = ray.util.placement_group(bundles)
    try:
        started = last_hope = time.monotonic()
        while not enough():
            now, status = (
                time.monotonic(),
                get_cluster_status(ray.get_runtime_context().gcs_address),
            )
            if status.pending_launches or status.pending_nodes or not workers():
                last_hope = now
            if now - last_hope > _AUTOSCALER_SECONDS or now - started > BOOT_SECONDS:
                return
            time.sleep(0.5)
    finally:
        ray.util.remove_placement_group(demand)
