"""Lets many CPU workers feed one GPU: a scorer holds the networks, and each worker asks it.

Rows of tokens go there. Tags, and the few logits that pass the floor, come back. So a worker
needs no torch, and a GPU no memory for each worker.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from kgbuild.errors import KgbuildError
from kgbuild.extract.detect import Detector
from kgbuild.extract.stages import Setup, Stages
from kgbuild.models.architecture import read_architecture
from kgbuild.models.backends import load_network_backend
from kgbuild.models.folder import RELATIONS, TAGGER
from kgbuild.models.heads import Input
from kgbuild.models.scorer import Cells, cells_above
from kgbuild.models.tagging import Tagging
from kgbuild.pipeline.guard import broken_worker

_AT_ONCE = 1024  # rows in a request, so that a book keeps no other worker waiting


class Request(NamedTuple):
    network: str  # its place in the model's folder
    inputs: Sequence[Input] = ()
    floor: float | None = None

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
            setup, folder = self._setup, self._setup.model.folder / network
            backend = load_network_backend(folder, setup.device, setup.threads, setup.batch_tokens)
            self._loaded[network] = backend, read_architecture(folder)
        return self._loaded[network]


class _AskingBackend:
    def __init__(self, ask: Ask, network: str) -> None:
        self._ask, self._network = ask, network
        self._answer(Request(network))  # loads it, which no document's time limit should cover

    def __call__(self, inputs: Sequence[Input]) -> Iterator[np.ndarray]:
        return self._outputs(inputs, None)

    def above(self, inputs: Sequence[Input], floor: float) -> Iterator[Cells]:
        return self._outputs(inputs, floor)

    def _outputs(self, inputs: Sequence[Input], floor: float | None) -> Iterator[Any]:
        for start in range(0, len(inputs), _AT_ONCE):
            yield from self._answer(Request(self._network, inputs[start : start + _AT_ONCE], floor))

    def _answer(self, request: Request) -> list[Any]:
        answer = self._ask(request)
        if isinstance(answer, KgbuildError):
            raise answer
        return answer


class AskingStages(Stages):
    """A worker's side: all the stages, with the networks elsewhere."""

    def __init__(self, setup: Setup, ask: Ask) -> None:
        super().__init__(setup)
        self._ask = ask

    @cached_property
    def detector(self) -> Detector:
        if self._setup.entities:
            return super().detector
        folder = self._model.folder / TAGGER
        tagging = Tagging(folder, backend=_AskingBackend(self._ask, TAGGER))
        return Detector(tagging, str(folder), self._model.kinds, self._setup.entity_types)

    @cached_property
    def backend(self) -> Any:
        return _AskingBackend(self._ask, RELATIONS)
