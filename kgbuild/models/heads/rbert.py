"""R-BERT (arXiv 1905.08284): one encoder pass for each pair of mentions.

As in the paper, a class is a relation with a direction, or no relation. The other channels can
hold beside a relation, so they stay out of the softmax.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from types import ModuleType

import numpy as np
from tokenizers import Tokenizer

from kgbuild.models.architecture import Architecture
from kgbuild.models.heads import (
    Array,
    Arrays,
    Input,
    RelationHead,
    States,
    Targets,
    TypePairs,
    binary_loss,
    mention_pools,
    type_marks,
)
from kgbuild.models.tokens import tokenize
from kgbuild.records.analysis import Passage, Slot

_CONTEXT = 64  # tokens kept on each side of a pair


class Rbert:
    reads_one_pair = True
    matrices: Sequence[str] = ()
    marks = staticmethod(type_marks)
    layout = staticmethod(mention_pools)

    def shapes(self, architecture: Architecture) -> dict[str, tuple[int, ...]]:
        hidden, channels = architecture.encoder.hidden, len(architecture.channels)
        return {
            "sentence": (hidden, hidden),
            "sentence_bias": (hidden,),
            "entity": (hidden, hidden),
            "entity_bias": (hidden,),
            "relation_classes": (channels, 2, 3 * hidden),
            "relation_class_bias": (channels, 2),
            "none": (1, 3 * hidden),
        }

    def split(
        self,
        architecture: Architecture,
        tokenizer: Tokenizer,
        passage: Passage,
        type_pairs: TypePairs | None,
        counts: Counter[str],
    ) -> Iterator[Passage]:
        """The nearest mentions of each two entities, unless type or distance rules them out."""
        slots = passage.slots
        nearest: dict[frozenset[int], tuple[tuple[int, int], int, int]] = {}
        for (i, a), (j, b) in combinations(enumerate(slots), 2):
            if a.entity != b.entity:
                option = ((b.sentence - a.sentence, b.first - a.last), i, j)
                pair = frozenset((a.entity, b.entity))
                nearest[pair] = min(nearest.get(pair, option), option)
        dollar, hash_ = (tokenize(tokenizer, sign)[-1] for sign in "$#")
        for (_, distance), i, j in nearest.values():
            types = (slots[i].type, slots[j].type)
            if type_pairs is not None and not {types, types[::-1]} & type_pairs:
                counts["pairs whose types have no relation"] += 1
            elif distance > architecture.max_distance:
                counts["pairs too far apart for R-BERT"] += 1
            else:
                yield mark_pair(passage, i, j, dollar, hash_)

    def logits(
        self,
        xp: ModuleType,
        architecture: Architecture,
        weights: Arrays,
        states: States,
        batch: Arrays,
        dropout: Callable[[Array], Array],
    ) -> Array:
        """(batch, 1 + 2 * channels): no relation, then each channel forward and back."""
        sentence, entities = dropout(states.last[:, 0]), dropout(batch["pool"] @ states.last)
        sentence = xp.tanh(sentence) @ weights["sentence"].T + weights["sentence_bias"]
        entities = xp.tanh(entities) @ weights["entity"].T + weights["entity_bias"]
        joined = dropout(xp.hstack([sentence, entities[:, 0], entities[:, 1]]))
        classes = joined @ weights["relation_classes"].reshape(-1, joined.shape[1]).T
        return xp.hstack(
            [joined @ weights["none"].T, classes + weights["relation_class_bias"].reshape(-1)]
        )

    def result(self, architecture: Architecture, logits: np.ndarray, item: Input) -> np.ndarray:
        classes, links = np.split(logits, [1 + 2 * len(architecture.relations)])
        shares = np.exp(classes.astype(np.float64) - classes.max())
        shares = (shares / shares.sum()).clip(1e-9, 1 - 1e-9)[1:]
        odds = np.append(np.log(shares / (1 - shares)), links).reshape(-1, 2)
        cells = np.full((len(odds), 2, 2), -np.inf)
        cells[:, 0, 1], cells[:, 1, 0] = odds.T
        return cells

    def odds(self, xp: ModuleType, architecture: Architecture, logits: Array) -> Array:
        """A relation's are against "no relation"."""
        count = 1 + 2 * len(architecture.relations)
        odds = xp.hstack([logits[:, 1:count] - logits[:, :1], logits[:, count:]])
        forward, back = odds[:, ::2], odds[:, 1::2]
        never = xp.full_like(forward, -1e4)
        return xp.stack([never, forward, back, never], 2).reshape(len(logits), -1, 2, 2)

    def loss(
        self,
        xp: ModuleType,
        architecture: Architecture,
        weights: Arrays,
        states: States,
        batch: Arrays,
        dropout: Callable[[Array], Array],
        examples: Sequence[Targets],
    ) -> Array:
        """Cross-entropy, where any class that agrees with the labels is right."""
        logits = self.logits(xp, architecture, weights, states, batch, dropout)
        count = 2 * len(architecture.relations)
        true = xp.stack([e.true[e.bags[:, 1:3]] for e in examples]).flatten(1)
        coverage = xp.stack([e.coverage[e.bags[:, 1:3]] for e in examples]).flatten(1)
        for row, example in enumerate(examples):
            if example.undirected:  # one class for the relation, or the two would share its odds
                true[row, 1:count:2] = False
        related = true[:, :count].any(1, keepdim=True)
        allowed = xp.hstack([~related, xp.where(related, true, coverage < 0.5)[:, :count]])
        classes, links = logits[:, : 1 + count], logits[:, 1 + count :]
        softmax = classes.logsumexp(1) - classes.masked_fill(~allowed, -1e4).logsumexp(1)
        others = binary_loss(xp, links, true[:, count:], coverage[:, count:])
        return (softmax + others.sum(1)).mean()


HEAD: RelationHead = Rbert()


def mark_pair(passage: Passage, first: int, second: int, dollar: int, hash_: int) -> Passage:
    """A passage of just two mentions, with `$` around the first and `#` around the second.

    The slots record where the two stand, since real text has both signs too.
    """
    a, b = passage.slots[first], passage.slots[second]
    start, end = max(0, a.first - _CONTEXT), max(a.last, b.last) + _CONTEXT
    signs = sorted(
        [(a.first, 1, dollar), (a.last, 0, dollar), (b.first, 1, hash_), (b.last, 0, hash_)]
    )
    tokens = passage.tokens[start:end]
    for place, _, sign in reversed(signs):
        tokens.insert(place - start, sign)

    def moved(token: int) -> int:
        return token - start + sum(place <= token for place, _, _ in signs)

    def move(slot: Slot) -> Slot:
        return slot._replace(first=moved(slot.first), last=moved(slot.last - 1) + 1)

    branches = [
        (new, words)
        for new, old in enumerate((first, second))
        for slot, words in passage.branches
        if passage.slots[slot].entity == passage.slots[old].entity
    ]
    return Passage(tokens, [move(a), move(b)], branches)
