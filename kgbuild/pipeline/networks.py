"""Lets many CPU workers feed one GPU: a scorer holds the networks, and each worker asks it.

Rows of tokens go there. Tags, and the few logits that pass the floor, come back. So a worker
needs no torch, and a GPU no memory for each worker.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from kgbuild.errors import KgbuildError
from kgbuild.extract.stages import Setup
from kgbuild.models.architecture import read_architecture
from kgbuild.models.heads import Input
from kgbuild.models.scorer import Cells, Floor, cells_above
from kgbuild.pipeline.guard import broken_worker, clock_stopped

_AT_ONCE = 1024  # rows in a request, so that a book keeps no other worker waiting


class Request(NamedTuple):
    network: str  # its place in the model's folder
    inputs: Sequence[Input] = ()
    floor: Floor | None = None

    @property
    def chars(self) -> int:
        """At about four to a token."""
        return 4 * sum(len(item.row.tokens) for item in self.inputs)


Answer = list[Any] | KgbuildError
Ask = Callable[[Request], Answer]


class Networks:
    """The scorer's side. Each network is loaded when it is first asked for."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._loaded: dict[str, Any] = {}

    def __call__(self, request: Request) -> Answer:
        """Rows are bounded and alike, so no document can be why a network fails."""
        try:
            backend, architecture = self._load(request.network)
            if request.floor is None:
                return list(backend(request.inputs))
            return list(cells_above(backend, architecture, request.inputs, request.floor))
        except KgbuildError as error:
            return error
        except Exception as error:
            return broken_worker(f"{type(error).__name__}: {error}")

    def _load(self, network: str) -> Any:
        if network not in self._loaded:
            architecture = read_architecture(self._setup.model.folder / network)
            self._loaded[network] = self._setup.load(network), architecture
        return self._loaded[network]


class AskingBackend:
    """A worker's side."""

    def __init__(self, ask: Ask, network: str) -> None:
        self._ask, self._network = ask, network

    def __call__(self, inputs: Sequence[Input]) -> Iterator[np.ndarray]:
        return self._outputs(inputs, None)

    def above(self, inputs: Sequence[Input], floor: Floor) -> Iterator[Cells]:
        return self._outputs(inputs, floor)

    def _outputs(self, inputs: Sequence[Input], floor: Floor | None) -> Iterator[Any]:
        for start in range(0, len(inputs), _AT_ONCE):
            yield from self._answer(Request(self._network, inputs[start : start + _AT_ONCE], floor))

    def _answer(self, request: Request) -> list[Any]:
        with clock_stopped():  # the scorer may be busy, loading, or starting again
            answer = self._ask(request)
        if isinstance(answer, KgbuildError):
            raise answer
        return answer
