"""The entity tagger: BIO tags on each word's first token, from a shallow encoder."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cache
from types import ModuleType
from typing import NamedTuple

import numpy as np

from kgbuild.models.architecture import Architecture
from kgbuild.models.heads import Array, Arrays, Head, Input, States
from kgbuild.models.windows import Window, mark_names
from kgbuild.records.analysis import Doubt, Mention

_SURE = 0.98


def tag_names(types: Sequence[str]) -> list[str]:
    return ["O", *(f"{part}-{name}" for name in types for part in "BI")]


class Tagger:
    matrices: Sequence[str] = ()
    marks = staticmethod(mark_names)

    def shapes(self, architecture: Architecture) -> dict[str, tuple[int, ...]]:
        hidden, tags = architecture.encoder.hidden, len(tag_names(architecture.types))
        shapes: dict[str, tuple[int, ...]] = {"tag": (tags, hidden), "tag_bias": (tags,)}
        if gates := len(architecture.gates):
            shapes |= {"gate": (gates, hidden), "gate_bias": (gates,)}
        return shapes

    def layout(self, inputs: Sequence[Input]) -> dict[str, np.ndarray]:
        return {}

    def logits(
        self,
        xp: ModuleType,
        architecture: Architecture,
        weights: Arrays,
        states: States,
        *_: object,
        **__: object,
    ) -> Array:
        """(batch, tokens, tags and then gates). A sentence's gate is the mean over its words."""
        names = ("tag", "gate") if architecture.gates else ("tag",)
        matrix = xp.concatenate([weights[name] for name in names])
        return states.last @ matrix.T + xp.concatenate([weights[f"{name}_bias"] for name in names])

    def result(self, architecture: Architecture, logits: np.ndarray, item: Input) -> np.ndarray:
        return logits[: len(item.row.tokens)]


HEAD: Head = Tagger()


def allowed_tags(
    window: Window, mentions: Sequence[Mention], types: Sequence[str], complete: Sequence[str]
) -> np.ndarray:
    """The tags that agree with the labels: (words, tags).

    A word outside every mention may still be of a type that its data set does not label.
    """
    allowed = np.zeros((len(window.words), 1 + 2 * len(types)), bool)
    allowed[:] = [True, *(name not in complete for name in types for _ in "BI")]
    starts, ends = window.spans.T.tolist()
    for mention in sorted(mentions, key=lambda m: m.end - m.start):  # the longest wins
        first = word = bisect_right(ends, mention.start)
        while word < len(ends) and starts[word] < mention.end:
            allowed[word] = False
            allowed[word, 1 + 2 * types.index(mention.type) + (word > first)] = True
            word += 1
    return allowed


@cache
def _transitions(tags: int) -> np.ndarray:
    """0 where the column's tag may follow the row's: an I tag only continues its own type."""
    table = np.zeros((tags, tags), np.float32)
    for inside in range(2, tags, 2):
        table[:, inside] = -np.inf
        table[inside - 1 : inside + 1, inside] = 0
    return table


class Tagged(NamedTuple):
    mentions: list[Mention]
    doubts: list[Doubt]
    gates: np.ndarray  # (words, gates)


def decode(some: Sequence[Window], outputs: Iterable[np.ndarray], types: Sequence[str]) -> Tagged:
    """The mentions on the best valid path of tags, through a text's windows."""
    if not some:
        return Tagged([], [], np.zeros((0, 0)))
    rows = [logits[window.words] for window, logits in zip(some, outputs, strict=False)]
    scores, gates = np.split(np.concatenate(rows), [1 + 2 * len(types)], 1)
    chances = np.exp(scores - scores.max(1, keepdims=True))
    scores[np.concatenate([window.openers for window in some]), 2::2] = -np.inf
    path = _best_path(scores)
    sure = np.pad(chances[np.arange(len(path)), path] / chances.sum(1), 1, constant_values=1)
    spans, inside = np.concatenate([window.spans for window in some]), (path > 0) & (path % 2 == 0)
    firsts = np.flatnonzero(path % 2)
    lasts = np.flatnonzero((path > 0) & ~np.append(inside[1:], False))
    names = (types[tag // 2] for tag in path[firsts].tolist())
    mentions = list(map(Mention, spans[firsts, 0].tolist(), spans[lasts, 1].tolist(), names))
    # A name is as sure as the least sure of its words, and of the two beside it.
    beside = np.where(path > 0, np.minimum.reduce([sure[:-2], sure[1:-1], sure[2:]]), 1)
    least = np.minimum.reduceat(beside, firsts).astype(float).round(2).tolist()
    doubts = [Doubt(*m[:2], p) for m, p in zip(mentions, least, strict=True) if p < _SURE]
    return Tagged(mentions, doubts, gates)


def _best_path(scores: np.ndarray) -> np.ndarray:
    path = scores.argmax(1)
    table = _transitions(scores.shape[1])
    if (invalid := np.append(False, table[path[:-1], path[1:]] < 0)).any():
        # A word that is surely outside every mention parts the search into short stretches.
        sure = scores[:, 0] > scores[:, 1:].max(1) + 6
        edges = np.flatnonzero(np.diff(np.concatenate([[True], sure, [True]])))
        for start, end in edges.reshape(-1, 2):
            if invalid[start:end].any():
                path[start:end] = _viterbi(scores[start:end], table)
    return path


def _viterbi(scores: np.ndarray, table: np.ndarray) -> list[int]:
    best = scores[0] + table[0]
    back = []
    for step in scores[1:]:
        options = best[:, None] + table
        back.append(options.argmax(0))
        best = options.max(0) + step
    path = [int(best.argmax())]
    for pointers in reversed(back):
        path.append(int(pointers[path[-1]]))
    return path[::-1]
