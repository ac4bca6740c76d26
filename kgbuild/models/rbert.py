"""R-BERT (arXiv 1905.08284): one encoder pass for each pair of mentions.

As in the paper, a class is a relation with a direction, or no relation. The arithmetic serves
NumPy arrays and torch tensors alike; `xp` is the module that they belong to.
"""

from collections.abc import Callable, Mapping
from types import ModuleType

import numpy as np

from kgbuild.models.passages import Passage, Slot
from kgbuild.models.redn import Array

_CONTEXT = 64  # tokens kept on each side of a pair


def shapes(hidden: int, relations: int) -> dict[str, tuple[int, ...]]:
    """The head's weights. Those named `relation_*` have one row for each relation."""
    return {
        "sentence": (hidden, hidden),
        "sentence_bias": (hidden,),
        "entity": (hidden, hidden),
        "entity_bias": (hidden,),
        "relation_classes": (relations, 2, 3 * hidden),
        "relation_class_bias": (relations, 2),
        "none": (1, 3 * hidden),
    }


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


def logits(
    xp: ModuleType,
    weights: Mapping[str, Array],
    last: Array,
    pool: Array,
    dropout: Callable[[Array], Array] = lambda states: states,
) -> Array:
    """Class logits, (batch, 1 + 2 * relations): none, then each relation forward and back.

    last: (batch, tokens, hidden). pool: (batch, 2, tokens), the mean over each entity.
    """
    sentence = xp.tanh(dropout(last[:, 0])) @ weights["sentence"].T + weights["sentence_bias"]
    entities = xp.tanh(dropout(pool @ last)) @ weights["entity"].T + weights["entity_bias"]
    joined = dropout(xp.hstack([sentence, entities[:, 0], entities[:, 1]]))
    classes = joined @ weights["relation_classes"].reshape(-1, joined.shape[1]).T
    return xp.hstack(
        [joined @ weights["none"].T, classes + weights["relation_class_bias"].reshape(-1)]
    )


def log_odds(classes: np.ndarray) -> np.ndarray:
    """One row of class logits as the log-odds of each class: (relations, 2 directions)."""
    shares = np.exp(classes.astype(np.float64) - classes.max())
    shares = (shares / shares.sum()).clip(1e-9, 1 - 1e-9)[1:].reshape(-1, 2)
    return np.log(shares / (1 - shares))
