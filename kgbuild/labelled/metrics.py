"""Precision, recall, F1 and calibration, from predictions judged against labels."""

from collections import defaultdict
from collections.abc import (
    Callable,
    Container,
    Hashable,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
    Set,
)
from dataclasses import dataclass, replace

import numpy as np

from kgbuild.extract.spells import spell_of
from kgbuild.records.analysis import Analysis, Triple
from kgbuild.records.facts import Spell

Qualifier = tuple[str, str]  # its name and its value


@dataclass(frozen=True)
class Tally:
    right: int = 0
    predicted: int = 0
    gold: int = 0

    @classmethod
    def of(cls, predicted: Set[Hashable], gold: Set[Hashable]) -> "Tally":
        return cls(len(predicted & gold), len(predicted), len(gold))

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.right + other.right, self.predicted + other.predicted, self.gold + other.gold
        )

    @property
    def precision(self) -> float:
        return self.right / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.predicted + self.gold, 1)

    def to_json(self) -> dict[str, float]:
        shares = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        return shares | {"right": self.right, "predicted": self.predicted, "gold": self.gold}


@dataclass(frozen=True)
class Judged:
    """A document's predictions with their scores, and its labels, where the labels can judge."""

    document: Analysis
    predicted: Mapping[Triple, float]
    gold: frozenset[Triple]
    unlabelled: Sequence[str] = ()  # predicted names that match no label: entities -1, -2, …
    qualifiers: Set[tuple[Triple, Qualifier, float]] = frozenset()  # predicted, with their scores

    def rescored(self, change: Callable[[float, str], float]) -> "Judged":
        """`change` takes a score and its relation."""
        predicted = {t: change(score, t[1]) for t, score in self.predicted.items()}
        qualifiers = {(t, value, change(score, t[1])) for t, value, score in self.qualifiers}
        return replace(self, predicted=predicted, qualifiers=qualifiers)

    def at_own(self, thresholds: Mapping[str, float], usual: float) -> "Judged":
        """Moves the scores of relations with their own threshold, so that `usual` cuts there."""
        return self.rescored(
            lambda score, name: score - thresholds[name] + usual if name in thresholds else score
        )

    def only(self, relations: Container[str]) -> "Judged":
        predicted = {t: score for t, score in self.predicted.items() if t[1] in relations}
        gold = frozenset(triple for triple in self.gold if triple[1] in relations)
        return replace(self, predicted=predicted, gold=gold)

    def above(self, threshold: float) -> set[Triple]:
        return {triple for triple, score in self.predicted.items() if score >= threshold}


def judge(document: Analysis, predicted: Mapping[Triple, float]) -> Judged:
    """Leave out the relations and pairs for which the document's labels are not complete."""

    doubtful = {f.triple for f in document.findings if f.doubtful}.difference(document.relations)

    def counts(triple: Triple) -> bool:
        asked = document.asks(triple[0], triple[2]) and triple not in doubtful
        return document.covers(triple[1]) == 1 and asked

    def directed(triple: Triple) -> Triple:
        return min(triple, triple[::-1]) if document.undirected else triple

    ranked = sorted(predicted.items(), key=lambda item: item[1])
    return Judged(
        document,
        {directed(triple): score for triple, score in ranked if counts(triple)},
        frozenset(map(directed, filter(counts, document.relations))),
    )


def judge_findings(document: Analysis, found: Analysis) -> Judged:
    """For an analysis with the document's own entities."""
    ranked = sorted(found.findings, key=lambda finding: finding.logit)
    qualifiers = {
        (finding.triple, value, finding.logit)
        for finding in ranked
        for words in finding.spells
        for value in qualifiers_of(spell_of(found, words))
    }
    return replace(judge(document, {f.triple: f.logit for f in ranked}), qualifiers=qualifiers)


def qualifiers_of(spell: Spell) -> Iterator[Qualifier]:
    for name, value in spell.to_json().items():
        yield name, str(value["value"] if name == "amount" else value).casefold()


def by_qualifier(judged: Iterable[Judged], threshold: float) -> dict[str, Tally]:
    """Only on the facts that were rightly found."""
    tallies: dict[str, Tally] = defaultdict(Tally)
    for item in (item for item in judged if item.document.has_qualifiers):
        found, document = item.above(threshold) & item.gold, item.document
        predicted = {(t, v) for t, v, score in item.qualifiers if t in found and score >= threshold}
        gold = {
            (finding.triple, value)
            for finding in document.findings
            for words in finding.spells
            for value in qualifiers_of(spell_of(document, words))
            if finding.triple in found
        }
        for one in predicted | gold:
            given, true = one in predicted, one in gold
            tallies[one[1][0]] += Tally(given and true, given, true)
    return dict(sorted(tallies.items()))


def overall(judged: Iterable[Judged], threshold: float) -> Tally:
    return sum((Tally.of(item.above(threshold), item.gold) for item in judged), Tally())


def by_relation(judged: Iterable[Judged], threshold: float) -> dict[str, Tally]:
    tallies: dict[str, Tally] = defaultdict(Tally)
    for item in judged:
        predicted = item.above(threshold)
        for triple in predicted | item.gold:
            found, true = triple in predicted, triple in item.gold
            tallies[triple[1]] += Tally(found and true, found, true)
    return dict(sorted(tallies.items()))


def outcomes(judged: Sequence[Judged]) -> tuple[np.ndarray, np.ndarray]:
    """Every prediction's score and whether it is right, best first."""
    rows = [(score, t in item.gold) for item in judged for t, score in item.predicted.items()]
    table = np.array(sorted(rows, key=lambda row: -row[0]), float).reshape(-1, 2)
    return table[:, 0], table[:, 1]


def curve(judged: Sequence[Judged]) -> list[tuple[float, Tally]]:
    """The tally at each threshold that changes it, highest first."""
    scores, right = outcomes(judged)
    gold = sum(len(item.gold) for item in judged)
    totals = right.cumsum()
    ends = np.flatnonzero(np.diff(scores, append=-np.inf))
    return [(float(scores[i]), Tally(int(totals[i]), int(i) + 1, gold)) for i in ends]


def best_f1(judged: Sequence[Judged]) -> tuple[float, float]:
    """The best F1 at any threshold, and that threshold."""
    return max(((tally.f1, threshold) for threshold, tally in curve(judged)), default=(0.0, 0.0))


def calibration_error(confidences: np.ndarray, right: np.ndarray) -> float:
    """Expected calibration error over ten bins of equal width."""
    bins = np.minimum((confidences * 10).astype(int), 9)
    return float(abs(np.bincount(bins, confidences - right)).sum() / max(len(right), 1))


def best_only(item: Judged) -> Judged:
    """SemEval allows one label a sentence."""
    best = sorted(item.predicted.items(), key=lambda prediction: -prediction[1])[:1]
    return replace(item, predicted=dict(best))


def semeval_scores(judged: Sequence[Judged], threshold: float) -> dict[str, float]:
    """The official score, a mean F1 of the relations with direction counted, and REDN's own."""
    tallies = by_relation(judged, threshold).values()
    return {
        "official_macro_f1": float(np.mean([tally.f1 for tally in tallies if tally.gold])),
        "micro_f1_without_other_rows": overall((j for j in judged if j.gold), threshold).f1,
    }
