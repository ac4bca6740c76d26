"""REDN (arXiv 2004.03786): one encoder pass scores every ordered pair for every relation.

The arithmetic uses only what NumPy arrays and torch tensors share, so training, the GPU and the
CPU all run these same lines. `xp` is the module that the arrays belong to.
"""

from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any

import numpy as np

from kgbuild.models.kbert import Row
from kgbuild.models.passages import Slot

Array = Any  # a NumPy array or a torch tensor

_TOKEN_GAPS = np.array([1, 2, 3, 4, 6, 9, 14, 22, 36, 64, 128])
_SENTENCE_GAPS = np.array([1, 2, 3, 5])


def shapes(hidden: int, relations: int, width: int, pair_width: int) -> dict[str, tuple[int, ...]]:
    """The head's weights. Those named `relation_*` have one row for each relation."""
    kernel = {
        "relation_heads": (relations, width, hidden),
        "relation_tails": (relations, width, hidden),
        "relation_bias": (relations,),
    }
    pair_layer = {
        "pair_sides": (4 * pair_width, hidden),
        "pair_between": (pair_width, hidden),
        "pair_token_gap": (2 * len(_TOKEN_GAPS) + 1, pair_width),
        "pair_sentence_gap": (len(_SENTENCE_GAPS) + 1, pair_width),
        "relation_pair": (relations, pair_width),
    }
    return {**kernel, **pair_layer} if pair_width else {**kernel}


def layout(rows: Sequence[Row], slots: Sequence[Sequence[Slot]]) -> dict[str, np.ndarray]:
    """Where the mentions are, padded to the batch. Slots count from the row's first text token.

    `pool` and `before` are (batch, mentions, tokens); the others (batch, mentions, mentions).
    """
    size = (len(rows), max(map(len, slots)))
    pool = np.zeros((*size, max(len(row.tokens) for row in rows)), np.float32)
    before = np.zeros_like(pool)
    first, last, sentence = (np.zeros(size, np.int64) for _ in range(3))
    for index, (row, mentions) in enumerate(zip(rows, slots, strict=True)):
        count = len(mentions)
        first[index, :count], last[index, :count], sentence[index, :count], *_ = zip(
            *mentions, strict=True
        )
        place = np.arange(len(row.trunk)) - 1  # the first token is [CLS]
        earlier = place < first[index, :count, None]
        inside = ~earlier & (place < last[index, :count, None])
        before[index, :count][:, row.trunk] = earlier
        pool[index, :count][:, row.trunk] = inside / inside.sum(1, keepdims=True)
    offset = first[:, None, :] - first[:, :, None]
    gap = first[:, None, :] - last[:, :, None] + 1
    gap = np.maximum(gap, gap.swapaxes(1, 2)).clip(min=1)
    steps = np.searchsorted(_TOKEN_GAPS, gap, "right") * np.sign(offset)
    apart = abs(sentence[:, None, :] - sentence[:, :, None])
    return {
        "pool": pool,
        "before": before,
        "per_token": (np.sign(offset) / abs(offset).clip(min=1)).astype(np.float32),
        "token_gap": steps + len(_TOKEN_GAPS),
        "sentence_gap": np.searchsorted(_SENTENCE_GAPS, apart, "right"),
    }


def kernel(weights: Mapping[str, Array], heads: Array, tails: Array) -> Array:
    """Each relation's scaled inner product of its own projections.

    heads, tails: (batch, n, hidden). Returns logits, (batch, relations, n, n).
    """
    relations, width, hidden = weights["relation_heads"].shape

    def project(states: Array, name: str) -> Array:
        projected = states @ weights[name].reshape(-1, hidden).T
        return projected.reshape(*states.shape[:2], relations, width).swapaxes(1, 2)

    products = project(heads, "relation_heads") @ project(tails, "relation_tails").swapaxes(2, 3)
    return products / width**0.5 + weights["relation_bias"][:, None, None]


def cell_logits(weights: Mapping[str, Array], previous: Array, last: Array) -> Array:
    """The paper's tokens-by-tokens matrices, from the encoder's last two layers."""
    return kernel(weights, previous + last[:, :1], last)


def block_means(cells: Array, pool: Array) -> Array:
    """The mean of each block where two mentions meet: (batch, relations, mentions, mentions)."""
    return pool[:, None] @ cells @ pool[:, None].swapaxes(2, 3)


def logits(
    xp: ModuleType,
    weights: Mapping[str, Array],
    previous: Array,
    last: Array,
    where: Mapping[str, Array],
    pooled: bool,
) -> Array:
    """Score every ordered pair of mentions: (batch, relations, mentions, mentions).

    The paper averages probabilities over a block. The pooled variant averages logits, which for
    a bilinear kernel is the same as pooling each mention first, at a fraction of the work.
    """
    pool = where["pool"]
    if not pooled:
        cells = (1 + xp.tanh(cell_logits(weights, previous, last) / 2)) / 2
        mean = block_means(cells, pool).clip(1e-7, 1 - 1e-7)
        return xp.log(mean / (1 - mean))
    tails = pool @ last
    scores = kernel(weights, pool @ previous + last[:, :1], tails)
    if "relation_pair" in weights:
        scores = scores + _pair_layer(weights, tails, last, where)
    return scores


def _pair_layer(
    weights: Mapping[str, Array], mentions: Array, states: Array, where: Mapping[str, Array]
) -> Array:
    """Not in the paper: one small layer over a pair, the words between them and their distance."""
    sides = (mentions @ weights["pair_sides"].T).reshape(*mentions.shape[:2], 4, -1)
    rows, columns = sides[:, :, None], sides[:, None]
    sums = where["before"] @ states @ weights["pair_between"].T
    hidden = (
        rows[..., 0, :]
        + columns[..., 1, :]
        + rows[..., 2, :] * columns[..., 3, :]
        + (sums[:, None] - sums[:, :, None]) * where["per_token"][..., None]
        + weights["pair_token_gap"][where["token_gap"]]
        + weights["pair_sentence_gap"][where["sentence_gap"]]
    )
    return (hidden.clip(min=0) @ weights["relation_pair"].T).swapaxes(1, 3).swapaxes(2, 3)
