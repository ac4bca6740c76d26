"""The actors of a Ray Data pipeline, and how tasks and outcomes pass through it."""

import logging
import pickle
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import ray

from kgbuild.errors import KgbuildError
from kgbuild.pipeline.guard import Guard
from kgbuild.pipeline.shipping import Shipment
from kgbuild.pipeline.tasks import Outcome, Worker


def dataset(tasks: Sequence[object]) -> "ray.data.Dataset":
    """One task a block, made without read tasks, which pools that take every core would starve."""
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    items = [{"item": pickle.dumps(task)} for task in tasks]
    data = ray.data.from_items(items, override_num_blocks=len(items))
    data.context.enable_progress_bars = data.context.print_on_execution_start = False
    return data


def stage(
    data: "ray.data.Dataset",
    actor: type,
    arguments: tuple[Any, ...],
    actors: int,
    most_actors: int = 0,
    gpus: float = 0,
    shunned_nodes: Sequence[str] = (),
) -> "ray.data.Dataset":
    elsewhere = {"ray.io/node-id": f"!in({','.join(shunned_nodes)})"} if shunned_nodes else None
    return data.map_batches(
        actor,
        batch_size=None,
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(
            min_size=1,
            max_size=max(actors, most_actors),
            initial_size=actors,
            max_tasks_in_flight_per_actor=2,
        ),
        fn_constructor_args=arguments,
        num_cpus=0 if gpus else 1,
        num_gpus=gpus,
        label_selector=elsewhere,
    )


def outcomes(data: "ray.data.Dataset") -> Iterator[Outcome]:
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


class Store:
    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    def __call__(self, batch: Any) -> dict[str, list[bytes]]:
        return _apply(lambda task: task(self._guard), batch)


class Extract:
    """Detects and scores, so that without GPUs no core waits for another."""

    def __init__(self, shipment: Shipment, guard: Guard) -> None:
        self._shipment, self.worker = shipment, Worker(shipment.unpack(), guard)

    def __call__(self, batch: Any) -> dict[str, list[bytes]]:
        self._shipment.touch()
        return _apply(self.step, batch)

    def step(self, item: Any) -> object:
        return self.worker.finish(self.worker.prepare(item))


class Detect(Extract):
    def step(self, item: Any) -> object:
        return self.worker.prepare(item)


class Score(Extract):
    def step(self, item: Any) -> object:
        return self.worker.finish(item)
