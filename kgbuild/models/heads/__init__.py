"""What reads an encoder's states. A head is a module here whose `HEAD` follows a protocol below.

A head's arithmetic uses only what NumPy arrays and torch tensors share, so training, the GPU and
the CPU all run the same lines. `xp` is the module that the arrays belong to.
"""

import importlib
import pkgutil
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple, Protocol

import numpy as np
from tokenizers import Tokenizer

from kgbuild.models.architecture import Architecture
from kgbuild.models.kbert import SentenceTree
from kgbuild.records.analysis import Passage, Slot

Array = Any  # a NumPy array or a torch tensor
Arrays = Mapping[str, Array]
TypePairs = frozenset[tuple[str, str]]
TAGGER = "tagger"


class Input(NamedTuple):
    """A row of the encoder, with the mentions that its head reads. The tagger's has none."""

    row: SentenceTree
    slots: Sequence[Slot] = ()


class States(NamedTuple):
    """Of the encoder's last layer but one, and of its last: (batch, tokens, hidden)."""

    previous: Array
    last: Array


class Targets(NamedTuple):
    """What labels say of one example, whose inputs' pairs of mentions are its cells, row by row.

    Cells fall into bags. At least one cell of a true bag holds, and none of a false one.
    """

    sizes: Sequence[int]  # each input's number of mentions
    bags: Array  # (channels, cells): each cell's bag
    true: Array  # (bags,)
    coverage: Array  # (bags,): the chance that the bag would be labelled, if true
    weight: Array  # (bags,)
    undirected: bool


class Head(Protocol):
    matrices: Sequence[str]  # the large weights that only `linear` reads

    def marks(self, architecture: Architecture) -> Sequence[str]:
        """What the encoder is told of each token."""

    def shapes(self, architecture: Architecture) -> dict[str, tuple[int, ...]]:
        """The weights. Those named `relation_*` have a row for each channel, and `tag*` a tag."""

    def layout(self, inputs: Sequence[Input]) -> dict[str, np.ndarray]:
        """What `logits` needs to know of a batch, padded."""

    def logits(
        self,
        xp: ModuleType,
        architecture: Architecture,
        weights: Arrays,
        states: States,
        batch: Arrays,
        dropout: Callable[[Array], Array],
    ) -> Array: ...

    def result(self, architecture: Architecture, logits: np.ndarray, item: Input) -> np.ndarray:
        """One input's logits with no padding; of relations, (channels, mentions, mentions)."""


class RelationHead(Head, Protocol):
    reads_one_pair: bool  # so each input is an example of its own, and types may rule it out

    def split(
        self,
        architecture: Architecture,
        tokenizer: Tokenizer,
        passage: Passage,
        type_pairs: TypePairs | None,
        counts: Counter[str],
    ) -> Iterator[Passage]:
        """What the encoder reads, to score a passage."""

    def odds(self, xp: ModuleType, architecture: Architecture, logits: Array) -> Array:
        """Each channel's log-odds by itself: (batch, channels, mentions, mentions)."""

    def loss(
        self,
        xp: ModuleType,
        architecture: Architecture,
        weights: Arrays,
        states: States,
        batch: Arrays,
        dropout: Callable[[Array], Array],
        examples: Sequence[Targets],
    ) -> Array: ...


def head_of(architecture: Architecture) -> RelationHead:
    return _head(architecture.head)


@cache
def _head(name: str) -> RelationHead:
    return importlib.import_module(f"{__name__}.{name}").HEAD


def relation_heads() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if module.name != TAGGER]


def linear(states: Array, weight: Array) -> Array:
    """An output for each row of the weight. A backend may give a function in its place."""
    return weight(states) if callable(weight) else states @ weight.reshape(-1, weight.shape[-1]).T


def type_marks(architecture: Architecture) -> list[str]:
    """Plain text, a branch of K-BERT, then the first and the later tokens of each type's names."""
    return ["text", "branch", *(f"{part}-{name}" for name in architecture.types for part in "BI")]


def mention_pools(inputs: Sequence[Input]) -> dict[str, np.ndarray]:
    """Each mention's tokens, and those before it: (batch, mentions, tokens)."""
    size = len(inputs), max(len(i.slots) for i in inputs), max(len(i.row.tokens) for i in inputs)
    pool, before = np.zeros(size, np.float32), np.zeros(size, np.float32)
    for index, (row, slots) in enumerate(inputs):
        first, last = np.array([slot[:2] for slot in slots]).T[..., None]
        place = np.arange(len(row.trunk)) - 1  # the first token is [CLS]
        inside = (first <= place) & (place < last)
        columns = slice(len(place)) if row.visible is None else row.trunk
        before[index, : len(slots)][:, columns] = place < first
        pool[index, : len(slots)][:, columns] = inside / inside.sum(1, keepdims=True)
    return {"pool": pool, "before": before}


def binary_loss(xp: ModuleType, logits: Array, true: Array, coverage: Array) -> Array:
    """An unlabelled pair is false, or true and missed: -log(1 - coverage * sigmoid(x))."""
    softplus = xp.nn.functional.softplus
    missed = softplus(logits + (1 - coverage).clamp(min=1e-20).log())
    return xp.where(true, softplus(-logits), softplus(logits) - missed)
