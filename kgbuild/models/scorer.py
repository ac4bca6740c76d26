"""The score stage: cuts a document into passages, and scores their pairs on any backend."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from kgbuild.models import kbert
from kgbuild.models.architecture import ENDED, SAME, Architecture
from kgbuild.models.batches import passage_input
from kgbuild.models.heads import Array, Input, TypePairs, head_of
from kgbuild.models.passages import Cutter
from kgbuild.records.analysis import Analysis, Kinds, Pair, Passage

Backend = Callable[[Sequence[Input]], Iterator[np.ndarray]]
"""Gives the head's result for each input, in order.

One that works on another device or in another process also has `above`, which gives only `Cells`.
"""

Floor = float | np.ndarray  # one for all, or (channels, 1, 1)
MAX_MENTIONS = 128


class Cells(NamedTuple):
    """The logits of one passage that pass a floor."""

    places: np.ndarray  # (cells, 3): the channel, the subject and the object
    logits: np.ndarray  # (cells,)


def passing(architecture: Architecture, logits: Array, floor: Array) -> Array:
    """Where logits of (..., channels, mentions, mentions) pass the floor, in NumPy or torch."""
    above = logits > floor
    if ENDED in architecture.outputs:  # it is trained only where some relation holds
        related = above[..., : len(architecture.relations), :, :].any(-3)
        above[..., architecture.outputs.index(ENDED), :, :] &= related
    return above


def cells_in(architecture: Architecture, logits: np.ndarray, floor: Floor) -> Cells:
    found = np.unravel_index(np.flatnonzero(passing(architecture, logits, floor)), logits.shape)
    return Cells(np.transpose(found), logits[found])


def cells_above(
    backend: Backend, architecture: Architecture, inputs: Sequence[Input], floor: Floor
) -> Iterator[Cells]:
    if hasattr(backend, "above"):
        return backend.above(inputs, floor)
    return (cells_in(architecture, logits, floor) for logits in backend(inputs))


def referable(kinds: Kinds) -> frozenset[str]:
    return frozenset(name for name in kinds if kinds[name] in ("person", "organisation"))


@dataclass(frozen=True)
class Scorer:
    architecture: Architecture
    tokenizer: Tokenizer
    max_mentions: int = MAX_MENTIONS
    type_pairs: TypePairs | None = None  # those worth a pass of their own
    carried_types: frozenset[str] = frozenset()  # those that a pronoun can stand for
    # (outputs, types + 1, types + 1): whether such a pair is kept. The last type is any cue.
    fitting: np.ndarray | None = None

    def cut(self, analysis: Analysis) -> Analysis:
        architecture, tokenizer = self.architecture, self.tokenizer
        carried = self.carried_types if SAME in architecture.links else None
        cutter = Cutter(tokenizer, architecture.window, self.max_mentions, carried)
        counts, entities = analysis.counts.copy(), analysis.participants
        passages = cutter.cut(analysis, counts)
        if budget := architecture.knowledge_tokens:
            hide = architecture.hide_own_edges
            passages = [kbert.query(p, entities, tokenizer, budget, hide) for p in passages]
        split = head_of(architecture).split
        inputs = [
            part
            for p in passages
            for part in split(architecture, tokenizer, p, self.type_pairs, counts)
        ]
        return replace(analysis, passages=inputs, counts=counts)

    def score(self, backend: Backend, analyses: Sequence[Analysis], floor: Floor) -> list[Analysis]:
        """Keeps each pair of mentions whose logit passes the floor."""
        inputs = [passage_input(self.architecture, p) for a in analyses for p in a.passages]
        outputs = cells_above(backend, self.architecture, inputs, floor)
        return [
            replace(a, scored=[x for p in a.passages for x in self._pairs(p, next(outputs))])
            for a in analyses
        ]

    def _pairs(self, passage: Passage, cells: Cells) -> Iterator[Pair]:
        """Pairs within repeated sentences are left out, so that repeats raise no score."""
        architecture, slots, channels = self.architecture, passage.slots, self.architecture.outputs
        entities, repeats = np.array([(slot.entity, slot.repeat) for slot in slots]).T
        channel, one, other = cells.places.T
        kept = (architecture.reflexive | (entities[one] != entities[other])) & (
            repeats[one] & repeats[other] == 0
        )
        if self.fitting is not None:
            known = architecture.types
            types = np.array([known.index(s.type) if s.type in known else -1 for s in slots])
            kept &= self.fitting[channel, types[one], types[other]]
        channel, one, other = cells.places[kept].T.tolist()
        ends = [slots[n] for n in one], [channels[n] for n in channel], [slots[n] for n in other]
        return map(Pair, *ends, cells.logits[kept].tolist())
