"""REDN (arXiv 2004.03786): one encoder pass scores every ordered pair for every relation."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from types import ModuleType

import numpy as np

from kgbuild.models import taught
from kgbuild.models.architecture import Architecture
from kgbuild.models.heads import (
    Array,
    Arrays,
    Input,
    RelationHead,
    States,
    Targets,
    binary_loss,
    linear,
    mention_pools,
    type_marks,
)
from kgbuild.records.analysis import Passage

_TOKEN_GAPS = np.array([1, 2, 3, 4, 6, 9, 14, 22, 36, 64, 128])
_SENTENCE_GAPS = np.array([1, 2, 3, 5])
# The step of each gap, up to the widest. Mentions that touch or overlap are one token apart.
_TOKEN_STEPS = np.searchsorted(_TOKEN_GAPS, np.arange(_TOKEN_GAPS[-1] + 1), "right").clip(min=1)
_SENTENCE_STEPS = np.searchsorted(_SENTENCE_GAPS, np.arange(_SENTENCE_GAPS[-1] + 1), "right")
_SHARPNESS = 2.0  # training pools a bag softly, but close to the maximum that scoring uses


class Redn:
    reads_one_pair = False
    matrices: Sequence[str] = (
        "relation_heads",
        "relation_tails",
        "pair_sides",
        "pair_between",
        "relation_pair",
    )
    marks = staticmethod(type_marks)

    def shapes(self, architecture: Architecture) -> dict[str, tuple[int, ...]]:
        hidden, channels = architecture.encoder.hidden, len(architecture.channels)
        width, pair_width = architecture.width, architecture.pair_width
        kernel = {
            "relation_heads": (channels, width, hidden),
            "relation_tails": (channels, width, hidden),
            "relation_bias": (channels,),
        }
        pair_layer = {
            "pair_sides": (4 * pair_width, hidden),
            "pair_between": (pair_width, hidden),
            "pair_token_gap": (2 * len(_TOKEN_GAPS) + 1, pair_width),
            "pair_sentence_gap": (len(_SENTENCE_GAPS) + 1, pair_width),
            "relation_pair": (channels, pair_width),
        }
        return {**kernel, **(pair_layer if pair_width else {}), **taught.shapes(architecture)}

    def split(
        self,
        architecture: Architecture,
        tokenizer: object,
        passage: Passage,
        *_: object,
        **__: object,
    ) -> Iterator[Passage]:
        yield passage

    def layout(self, inputs: Sequence[Input]) -> dict[str, np.ndarray]:
        """Adds how far apart two mentions are: (batch, mentions, mentions)."""
        places = np.zeros((3, len(inputs), max(len(item.slots) for item in inputs)), np.int64)
        for index, (_, slots) in enumerate(inputs):
            places[:, index, : len(slots)] = [*zip(*slots, strict=True)][:3]
        first, last, sentence = places
        offset = first[:, None, :] - first[:, :, None]
        gap = first[:, None, :] - last[:, :, None] + 1
        gap = np.maximum(gap, gap.swapaxes(1, 2))
        signs = np.sign(offset)
        steps = _TOKEN_STEPS.take(gap, mode="clip") * signs
        apart = abs(sentence[:, None, :] - sentence[:, :, None])
        sentences = _SENTENCE_STEPS.take(apart, mode="clip")
        return mention_pools(inputs) | {
            "per_token": (signs / np.maximum(abs(offset), 1)).astype(np.float32),
            "gaps": (steps + len(_TOKEN_GAPS)) * (len(_SENTENCE_GAPS) + 1) + sentences,
        }

    def logits(
        self,
        xp: ModuleType,
        architecture: Architecture,
        weights: Arrays,
        states: States,
        batch: Arrays,
        dropout: object = None,
    ) -> Array:
        """Score every ordered pair of mentions: (batch, outputs, mentions, mentions)."""
        scores, hidden = trained_logits(xp, architecture, weights, states, batch)
        if not architecture.taught:
            return scores
        features = taught.features(xp, hidden, states.last, batch)
        return xp.concatenate([scores, taught.logits(xp, weights, features, batch)], 1)

    def result(self, architecture: Architecture, logits: np.ndarray, item: Input) -> np.ndarray:
        return logits[:, : len(item.slots), : len(item.slots)]

    def odds(self, xp: ModuleType, architecture: Architecture, logits: Array) -> Array:
        return logits

    def loss(
        self,
        xp: ModuleType,
        architecture: Architecture,
        weights: Arrays,
        states: States,
        batch: Arrays,
        dropout: object,
        examples: Sequence[Targets],
    ) -> Array:
        if architecture.pooled:
            logits, _ = trained_logits(xp, architecture, weights, states, batch)
            cells = _cells(xp, logits, examples)
            return sum(_bag_loss(xp, *one) for one in zip(cells, examples, strict=True))
        # The paper's loss: binary cross-entropy on each two tokens where two mentions meet.
        tokens, softplus = cell_logits(weights, *states), xp.nn.functional.softplus
        if_true, if_false = (
            _cells(xp, block_means(softplus(sign * tokens), batch["pool"]), examples)
            for sign in (-1, 1)
        )
        return sum(
            xp.where(e.true[e.bags], true, false * e.coverage[e.bags]).sum() / sum(e.sizes)
            for e, true, false in zip(examples, if_true, if_false, strict=True)
        )


HEAD: RelationHead = Redn()


def trained_logits(
    xp: ModuleType, architecture: Architecture, weights: Arrays, states: States, batch: Arrays
) -> tuple[Array, Array]:
    """The channels' logits, and the pair layer's units: (batch, mentions, mentions, pair width).

    The paper averages probabilities over a block. The pooled variant averages logits, which
    for a bilinear kernel is the same as pooling each mention first, at a fraction of the work.
    """
    pool, (previous, last) = batch["pool"], states
    no_units = batch["per_token"][..., None][..., :0]
    if not architecture.pooled:
        cells = (1 + xp.tanh(cell_logits(weights, previous, last) / 2)) / 2
        mean = block_means(cells, pool).clip(1e-7, 1 - 1e-7)
        return xp.log(mean / (1 - mean)), no_units
    tails = pool @ last
    scores = kernel(weights, pool @ previous + last[:, :1], tails)
    if "relation_pair" not in weights:
        return scores, no_units
    hidden = _pair_layer(weights, tails, last, batch)
    scores += linear(hidden, weights["relation_pair"]).swapaxes(1, 3).swapaxes(2, 3)
    return scores, hidden


def _cells(xp: ModuleType, logits: Array, examples: Sequence[Targets]) -> Iterator[Array]:
    """Each example's part of a batch, as (channels, cells)."""
    rows = logits.unbind()
    for first, example in zip(
        accumulate([0, *(len(e.sizes) for e in examples)]), examples, strict=False
    ):
        sizes = enumerate(example.sizes, first)
        yield xp.cat([rows[row][:, :size, :size].flatten(1) for row, size in sizes], 1)


def _bag_loss(xp: ModuleType, logits: Array, targets: Targets) -> Array:
    cells, bags = logits.flatten() * _SHARPNESS, targets.bags.flatten()
    peak = xp.zeros_like(targets.weight)
    peak.scatter_reduce_(0, bags, cells.detach(), "amax", include_self=False)
    total = xp.zeros_like(peak).index_add(0, bags, (cells - peak[bags]).exp())
    pooled = (peak + total.clamp(min=1e-20).log()) / _SHARPNESS
    return binary_loss(xp, pooled, targets.true, targets.coverage) @ targets.weight


def kernel(weights: Arrays, heads: Array, tails: Array) -> Array:
    """Each relation's scaled inner product of its own projections.

    heads, tails: (batch, n, hidden). Returns logits, (batch, relations, n, n).
    """
    relations, width, _ = weights["relation_heads"].shape

    def project(states: Array, name: str) -> Array:
        projected = linear(states, weights[name])
        return projected.reshape(*states.shape[:2], relations, width).swapaxes(1, 2)

    heads, tails = project(heads / width**0.5, "relation_heads"), project(tails, "relation_tails")
    products = heads @ tails.swapaxes(2, 3)
    products += weights["relation_bias"][:, None, None]
    return products


def cell_logits(weights: Arrays, previous: Array, last: Array) -> Array:
    """The paper's tokens-by-tokens matrices, from the encoder's last two layers."""
    return kernel(weights, previous + last[:, :1], last)


def block_means(cells: Array, pool: Array) -> Array:
    """The mean of each block where two mentions meet: (batch, relations, mentions, mentions)."""
    return pool[:, None] @ cells @ pool[:, None].swapaxes(2, 3)


def _pair_layer(weights: Arrays, mentions: Array, states: Array, where: Arrays) -> Array:
    """Not in the paper: one small layer over a pair, the words between them and their distance."""
    sides = linear(mentions, weights["pair_sides"]).reshape(*mentions.shape[:2], 4, -1)
    rows, columns = sides[:, :, None], sides[:, None]
    sums = linear(where["before"] @ states, weights["pair_between"])
    gaps = weights["pair_token_gap"][:, None] + weights["pair_sentence_gap"]
    hidden = sums[:, None] - sums[:, :, None]
    hidden *= where["per_token"][..., None]
    hidden += gaps.reshape(-1, gaps.shape[2])[where["gaps"]]
    hidden += rows[..., 2, :] * columns[..., 3, :]
    hidden += rows[..., 0, :]
    hidden += columns[..., 1, :]
    return hidden.clip(min=0)
