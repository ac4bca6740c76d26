"""Learns from held-out documents how far an input graph should move a model's confidences.

The network, its confidences and its threshold are fitted to the text alone. So where a graph holds
the labels themselves, nothing learns to copy them: at worst a known fact's rise reaches its bound.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kgbuild.extract.floors import floors_of
from kgbuild.extract.weigh import may_rise, weigh
from kgbuild.knowledge.branches import ranked_facts
from kgbuild.knowledge.edges import Edges, Pattern
from kgbuild.knowledge.index import KnowledgeIndex
from kgbuild.knowledge.terms import Terms
from kgbuild.labelled import metrics
from kgbuild.labelled.given_entities import read_given_entities
from kgbuild.models.backends import load_backend, load_scorer, usable_cores
from kgbuild.models.folder import Model, Prior
from kgbuild.records.analysis import Analysis
from kgbuild.train.calibrate import fit_platt

# In log-odds of the confidence. On BioRED's dev split a known fact earns 2, and wider bounds for
# types gain nothing.
TYPE_BOUNDS, KNOWN_BOUND = (-2.0, 1.0), 2.0
_FEW = 4.0  # facts, added to both counts of a pattern, so that a rare one hardly moves


class _Row(NamedTuple):
    """A fact that the network suggests in a held-out document."""

    document: int
    pattern: Pattern
    logit: float
    right: bool
    known: bool
    may_rise: bool


def learn_prior(model: Model, documents: Sequence[Analysis], index: Path) -> Prior:
    """`documents` are linked to the index already."""
    floor = floors_of(model)
    backend = load_backend(model, "cpu", usable_cores())
    found = read_given_entities(load_scorer(model), backend, model.properties, documents, floor)
    return fit_prior(model, documents, list(found), KnowledgeIndex(index))


def fit_prior(
    model: Model, documents: Sequence[Analysis], found: Sequence[Analysis], index: KnowledgeIndex
) -> Prior:
    """`found` is what the model reads in the labelled `documents`. Empty if nothing is gained."""
    edges = Edges(index, model.properties)
    found = [replace(one, known=edges.between(one.entities)) for one in found]
    symmetric = {name for name, prop in model.properties.items() if prop.symmetric}

    def one_way(pattern: Pattern) -> Pattern:
        return min(pattern, pattern[::-1]) if pattern[1] in symmetric else pattern

    rows = _rows(documents, found, one_way)
    if not rows:
        return Prior()
    terms = Terms(index, model.kinds, partial(ranked_facts, index), tagged=False)
    counts = Counter(map(one_way, edges.patterns(terms.own_type).elements()))
    by_pattern, if_known = _shifts(rows, counts)
    types: dict[str, dict[str, dict[str, float]]] = {}
    for (one, name, other), shift in by_pattern.items():
        for a, b in [(one, other), (other, one)] if name in symmetric else [(one, other)]:
            types.setdefault(name, {}).setdefault(a, {})[b] = round(shift, 3)
    known = {row.pattern[1]: round(if_known, 3) for row in rows if if_known}
    prior = Prior(types=types, known=known)
    before, after = (
        metrics.best_f1(list(map(metrics.judge_findings, documents, some)))[0]
        for some in (found, [weigh(one, prior, model.manifest.calibration) for one in found])
    )
    return prior.model_copy(update={"f1": (before, after)}) if after > before else Prior()


def _rows(
    documents: Sequence[Analysis], found: Sequence[Analysis], one_way: Callable[[Pattern], Pattern]
) -> list[_Row]:
    rows = []
    for number, (document, one) in enumerate(zip(documents, found, strict=True)):
        judged = metrics.judge_findings(document, one)
        rising = {finding.triple for finding in one.findings if may_rise(one, finding)}
        for fact, logit in judged.predicted.items():
            pattern = one_way((one.entities[fact[0]].type, fact[1], one.entities[fact[2]].type))
            flags = fact in judged.gold, fact in one.known, fact in rising
            rows.append(_Row(number, pattern, logit, *flags))
    return rows


def _shifts(
    rows: Sequence[_Row], counts: Mapping[Pattern, int]
) -> tuple[dict[Pattern, float], float]:
    """In log-odds: for each pattern of types, and for a known fact.

    A pattern moves by how much commoner it is in the graph than among the network's facts. That is
    Bayes' rule for a changed prior, with a weight for how well the graph stands for the documents.
    """
    document, _, logits, right, known, rises = map(np.array, zip(*rows, strict=True))
    platt = fit_platt(logits, right)
    odds = platt.slope * logits + platt.intercept

    def best_weight(shift: Callable[[float], np.ndarray], most: float, pull: float) -> float:
        def cost(weight: float) -> float:
            moved = odds + np.where(rises, shift(weight), shift(weight).clip(max=0))
            return (np.logaddexp(0, moved) - right * moved).sum() + pull * weight**2 / 2

        return min(np.linspace(0, most, 21).tolist(), key=cost)

    # A graph says nothing of a relation or a type that none of its edges has.
    relations, types = {p[1] for p in counts}, {end for p in counts for end in p[::2]}
    patterns = sorted({r.pattern for r in rows if r.pattern[1] in relations})
    patterns = [pattern for pattern in patterns if types.issuperset(pattern[::2])]
    columns = {pattern: column for column, pattern in enumerate(patterns)}
    column = np.array([columns.get(row.pattern, -1) for row in rows])
    expected = np.zeros((document.max() + 1, len(patterns) + 1))
    np.add.at(expected, (document, column), (1 + np.tanh(odds / 2)) / 2)
    expected = expected[:, :-1]
    shares = np.array([counts.get(pattern, 0) for pattern in patterns], float)
    shares /= max(shares.sum(), 1)

    def lift(facts: np.ndarray) -> np.ndarray:
        return np.log((shares * facts.sum(-1, keepdims=True) + _FEW) / (facts + _FEW))

    # Each document is judged by the others' counts, so that a few documents earn little trust.
    unseen = np.pad(lift(expected.sum(0) - expected), [(0, 0), (0, 1)])[document, column]
    trust = best_weight(lambda weight: (weight * unseen).clip(*TYPE_BOUNDS), 1.5, pull=4)
    by_types = (trust * unseen).clip(*TYPE_BOUNDS)
    if_known = best_weight(lambda weight: by_types + weight * known, KNOWN_BOUND, pull=0.25)
    shifts = (trust * lift(expected.sum(0))).clip(*TYPE_BOUNDS).tolist()
    return {p: shift for p, shift in zip(patterns, shifts, strict=True) if shift}, if_known
