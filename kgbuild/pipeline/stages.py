"""The actors of a run on Ray, and how tasks and outcomes pass through Ray Data."""

import logging
import pickle
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import Any

import ray

from kgbuild.errors import KgbuildError
from kgbuild.pipeline.guard import Guard, broken_worker, exit_after
from kgbuild.pipeline.networks import Answer, Networks, Request
from kgbuild.pipeline.nodes import BOOT_SECONDS
from kgbuild.pipeline.pools import Pools
from kgbuild.pipeline.shipping import Shipment
from kgbuild.pipeline.tasks import Outcome, Worker


def dataset(tasks: Sequence[object]) -> "ray.data.Dataset":
    """One task a block, made without read tasks, which pools that take every core would starve."""
    from ray.data import from_items  # which sets its logger's level as it loads

    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    items = [{"item": pickle.dumps(task)} for task in tasks]
    data = from_items(items, override_num_blocks=len(items))
    data.context.enable_progress_bars = data.context.print_on_execution_start = False
    return data


def stage(
    data: "ray.data.Dataset", actor: type, arguments: tuple[Any, ...], actors: int, most_actors: int
) -> "ray.data.Dataset":
    return data.map_batches(
        actor,
        batch_size=None,
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(
            min_size=1, max_size=most_actors, initial_size=actors, max_tasks_in_flight_per_actor=2
        ),
        fn_constructor_args=arguments,
        num_cpus=1,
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
            results.append(step(item))
        except KgbuildError as error:
            results.append(error)
    return {"item": list(map(pickle.dumps, results))}


class Store:
    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    def __call__(self, batch: Any) -> dict[str, list[bytes]]:
        return _apply(lambda task: task(self._guard), batch)


class Extract:
    """Runs all the stages. With `scorers`, it leaves the networks to those."""

    def __init__(self, shipment: Shipment, guard: Guard, scorers: Sequence[Any]) -> None:
        ask = partial(_ask, scorers) if scorers else None
        self._shipment, self._worker = shipment, Worker(shipment.unpack(), guard, ask)

    def __call__(self, batch: Any) -> dict[str, list[bytes]]:
        self._shipment.touch()
        return _apply(self._worker, batch)


class Score:
    """Holds both networks. It takes and gives pickles: Ray is slow with many small arrays."""

    def __init__(self, shipment: Shipment, guard: Guard) -> None:
        self._shipment, self._guard = shipment, guard

    @cached_property
    def _networks(self) -> Networks:
        return Networks(self._shipment.unpack())

    def answer(self, pickled: bytes) -> bytes:
        request = pickle.loads(pickled)
        self._networks(Request(request.network))  # loads it, outside the time limit
        self._shipment.touch()
        with exit_after(self._guard.limit(request.chars)):  # a GPU can hang too
            return pickle.dumps(self._networks(request))


@contextmanager
def scoring_actors(pools: Pools, shipment: Shipment, guard: Guard) -> Iterator[list[Any]]:
    gpus, shunned = pools.gpus_per_actor, ",".join(pools.without_cuda)
    actor: Any = ray.remote(Score).options(
        num_cpus=0 if gpus else 1,
        num_gpus=gpus,
        max_restarts=-1,
        label_selector={"ray.io/node-id": f"!in({shunned})"} if gpus and shunned else None,
    )
    scorers = [actor.remote(shipment, guard) for _ in range(pools.scoring_actors)]
    try:
        yield scorers
    finally:
        for scorer in scorers:
            ray.kill(scorer)


def _ask(scorers: Sequence[Any], request: Request) -> Answer:
    """A call fails at once while its actor is starting again, so another one takes the request."""
    pickled, started = pickle.dumps(request), time.monotonic()
    while time.monotonic() - started < BOOT_SECONDS:
        for scorer in random.sample(scorers, len(scorers)):
            with suppress(ray.exceptions.RayActorError):
                return pickle.loads(ray.get(scorer.answer.remote(pickled)))
        time.sleep(1)
    return broken_worker(f"No scoring actor has answered for {BOOT_SECONDS // 60} minutes.")
