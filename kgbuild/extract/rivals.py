"""Lets the pairs of a sentence compete for a taught relation.

A few examples tell which sentences state it far better than which two names it holds between.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from kgbuild.extract.references import owners
from kgbuild.models.folder import Model
from kgbuild.records.analysis import Analysis, Pair

# A pair loses this share of its distance to the best one. On FewRel's development relations, more
# than this cost second facts of a sentence.
_RIVALRY = 0.5


def best_of(logits: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each one, the highest in its group. Groups are numbered from 0."""
    best = np.full(len(logits), -np.inf, logits.dtype)
    np.maximum.at(best, groups, logits)
    return best[groups]


def contested(
    logits: np.ndarray, sentences: np.ndarray, couples: np.ndarray, symmetric: bool
) -> np.ndarray:
    """A couple is two mentions in either order, and only its likelier order stands."""
    lowered = logits - _RIVALRY * (best_of(logits, sentences) - logits)
    return np.where(symmetric | (logits == best_of(logits, couples)), lowered, -np.inf)


class Rivals:
    def __init__(self, model: Model) -> None:
        self._symmetric: Mapping[str, bool] = {
            name: model.properties[name].symmetric for name in model.architecture.taught
        }
        self._allowed = {rule[:3] for rule in model.rules().rules} if self._symmetric else set()

    def __call__(self, analysis: Analysis, floor: float) -> Analysis:
        """Only a pair that could become a fact is a rival."""
        if not any(pair.channel in self._symmetric for pair in analysis.scored):
            return analysis
        owner = {index: index for index in range(len(analysis.entities))}
        owner |= {participant: to.entity for participant, to in owners(analysis).items()}

        def fits(pair: Pair) -> bool:
            ends = {owner.get(slot.entity): None for slot in (pair.subject, pair.object)}
            types = (analysis.entities[end].type for end in ends if end is not None)
            return (pair.channel, *types) in self._allowed

        taught = [p for p in analysis.scored if p.channel in self._symmetric and fits(p)]
        scored = [pair for pair in analysis.scored if pair.channel not in self._symmetric]
        for name, symmetric in self._symmetric.items():
            if pairs := [pair for pair in taught if pair.channel == name]:
                sentences = _numbered([pair.sentence for pair in pairs])
                couples = _numbered([frozenset((p.subject.span, p.object.span)) for p in pairs])
                logits = np.array([pair.logit for pair in pairs], float)
                after = zip(pairs, contested(logits, sentences, couples, symmetric), strict=True)
                scored += (pair._replace(logit=float(x)) for pair, x in after if x > floor)
        return replace(analysis, scored=scored)


def _numbered(keys: list[object]) -> np.ndarray:
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    return np.array([numbers[key] for key in keys])
