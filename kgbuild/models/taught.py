"""The outputs that `teach` adds to REDN: one linear function a relation, over what it computes.

They have weights of their own, so the network's other outputs stay as they were, bit for bit.
"""

from collections.abc import Sequence
from types import ModuleType
from typing import NamedTuple

import numpy as np

from kgbuild.models.architecture import Architecture
from kgbuild.models.heads import Array, Arrays, Input
from kgbuild.records.analysis import REFERENCE, ROLE, Slot

NAME_TOKENS = 8  # the last ones of a name, as "Bridge" and "LLP" tell the most
_AROUND = 20  # tokens on each side of a name, within its sentence and outside other names
_FADE = 12  # at this distance a token counts 1/e
_FARTHEST = 96  # tokens between a subject and its object
NEVER = -100.0  # the logit of a pair that does not share a sentence


class Features(NamedTuple):
    """Of some mentions, and of the ordered pairs of them that share a sentence."""

    states: Array  # (mentions, hidden), of length 1
    words: Array  # (mentions, tokens): those of its name, then, plus the vocabulary, those near it
    shares: Array  # (mentions, tokens): what each of those counts
    pairs: Array  # (pairs, 2 * pair width): the pair layer's units, both ways, of length 1
    ends: Array  # (pairs, 2): the subject's and the object's place among the mentions


def shapes(architecture: Architecture) -> dict[str, tuple[int, ...]]:
    """An axis of 2 is for the subject and the object."""
    count, encoder = len(architecture.taught), architecture.encoder
    weights = {
        "taught_states": (encoder.hidden, 2, count),
        "taught_words": (2 * encoder.vocabulary, 2, count),
        "taught_pairs": (2 * architecture.pair_width, count),
        "taught_bias": (count,),
    }
    return {**weights} if count else {}


def layout(architecture: Architecture, inputs: Sequence[Input]) -> dict[str, np.ndarray]:
    """`neighbours` is (3, pairs): each pair's input, subject and object."""
    size = len(inputs), max(len(item.slots) for item in inputs), NAME_TOKENS + 2 * _AROUND
    words, shares = np.zeros(size, np.int64), np.zeros(size, np.float32)
    is_around, steps = np.arange(size[2]) >= NAME_TOKENS, np.arange(_AROUND)
    fading = np.exp(-np.concatenate([np.zeros(NAME_TOKENS), steps, steps]) / _FADE)
    neighbours = []
    for index, (row, slots) in enumerate(inputs):
        tokens = np.asarray(row.tokens)[row.trunk][1:-1]
        first, last, sentence, entity = np.array([slot[:4] for slot in slots]).T[..., None]
        name = last - 1 - np.arange(NAME_TOKENS)
        places = np.hstack([np.where(name < first, -1, name), first - 1 - steps, last + steps])
        before, after = np.array([slot.room for slot in slots]).T[..., None]
        start, end = (first - before).clip(min=0), (last + after).clip(max=len(tokens))
        in_name = _in_names(slots, len(tokens)).take(places, mode="clip")
        share = fading * ((start <= places) & (places < end) & ~(is_around & in_name))
        share[:, :NAME_TOKENS] /= np.sqrt(share[:, :NAME_TOKENS].sum(1, keepdims=True))
        shares[index, : len(slots)] = share
        offset = is_around * architecture.encoder.vocabulary
        words[index, : len(slots)] = tokens.take(places, mode="clip") + offset
        named = np.array([[slot.type != ROLE and not slot.carried] for slot in slots])
        near = (sentence == sentence.T) & (np.maximum(first - last.T, first.T - last) <= _FARTHEST)
        pairs = np.nonzero(near & (entity != entity.T) & named & named.T)
        neighbours.append(np.stack([np.full_like(pairs[0], index), *pairs]))
    return {"words": words, "shares": shares, "neighbours": np.hstack(neighbours)}


def _in_names(slots: Sequence[Slot], tokens: int) -> np.ndarray:
    inside = np.zeros(tokens, bool)
    for slot in slots:
        inside[slot.first : slot.last] |= slot.type not in (ROLE, REFERENCE)
    return inside


def features(xp: ModuleType, hidden: Array, last: Array, batch: Arrays) -> Features:
    """From the units of REDN's pair layer, and the encoder's last layer."""
    row, one, other = batch["neighbours"]
    states = _unit(batch["pool"] @ last)
    pairs = _unit(xp.concatenate([hidden[row, one, other], hidden[row, other, one]], 1))
    flat = (x.reshape(-1, x.shape[-1]) for x in (states, batch["words"], batch["shares"]))
    ends = xp.stack([one, other], 1) + states.shape[1] * row[:, None]
    return Features(*flat, pairs, ends)  # type: ignore[call-arg]


def _unit(rows: Array) -> Array:
    return rows / ((rows * rows).sum(-1)[..., None] + 1e-9) ** 0.5


def linear(weights: Arrays, given: Features) -> Array:
    """Each pair's logits: (pairs, relations)."""
    by_state, by_word = weights["taught_states"], weights["taught_words"]
    sides = (given.states @ by_state.reshape(len(by_state), -1)).reshape(-1, *by_state.shape[1:])
    words = given.shares[:, None] @ by_word.reshape(len(by_word), -1)[given.words]
    sides = sides + words.reshape(sides.shape)
    own = given.pairs @ weights["taught_pairs"] + weights["taught_bias"]
    return sides[given.ends[:, 0], 0] + sides[given.ends[:, 1], 1] + own


def logits(xp: ModuleType, weights: Arrays, given: Features, batch: Arrays) -> Array:
    """(batch, relations, mentions, mentions)"""
    row, one, other = batch["neighbours"]
    scores = xp.full_like(batch["per_token"][..., None] + weights["taught_bias"], NEVER)
    scores[row, one, other] = linear(weights, given)
    return scores.swapaxes(1, 3).swapaxes(2, 3)
