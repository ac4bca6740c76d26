"""Sets a short passage among others, as a run may meet it.

The encoder gives a name another state in a lone sentence than in the middle of a text. What is
learnt from one of the two alone holds less well of the other.
"""

from collections.abc import Sequence
from random import Random

from kgbuild.models.architecture import Architecture
from kgbuild.models.batches import passage_input
from kgbuild.models.heads import Input
from kgbuild.models.taught import Features
from kgbuild.records.analysis import Passage, Slot

SHORT = 100  # tokens
_ENOUGH, _MOST = 150, 300
_AMID = 0.75  # that reading's share, at which FewRel's recall is nearly the same in both settings


def amid(passage: Passage, others: Sequence[Passage], architecture: Architecture) -> Input:
    """It has the slots of `passage` alone."""
    random, chosen = Random(repr(passage.tokens)), [passage]
    for other in random.sample(others, len(others)):
        size = sum(len(one.tokens) for one in chosen)
        if size < _ENOUGH and size + len(other.tokens) <= min(_MOST, architecture.window):
            chosen.insert(random.randint(0, len(chosen)), other)
    tokens: list[int] = []
    slots: list[list[Slot]] = []
    for one in chosen:
        shift = len(tokens)
        slots.append([s._replace(first=s.first + shift, last=s.last + shift) for s in one.slots])
        tokens += one.tokens
    whole = passage_input(architecture, Passage(tokens, [slot for some in slots for slot in some]))
    return whole._replace(slots=slots[chosen.index(passage)])


def blended(alone: Features, surrounded: Features) -> Features:
    states = alone.states + _AMID * (surrounded.states - alone.states)
    pairs = alone.pairs + _AMID * (surrounded.pairs - alone.pairs)
    return alone._replace(states=states, pairs=pairs)
