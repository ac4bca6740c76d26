"""Fits a model's confidences and default threshold on held-out documents, with its int8 weights."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from kgbuild.extract.stages import Setup
from kgbuild.labelled import metrics
from kgbuild.labelled.end_to_end import judge_end_to_end
from kgbuild.labelled.given_entities import judge_given_entities
from kgbuild.labelled.metrics import Judged, Tally
from kgbuild.models.backends import load_backend, load_scorer, usable_cores
from kgbuild.models.folder import Calibration, Manifest, Model
from kgbuild.records.analysis import Analysis
from kgbuild.train.settings import TrainSettings

_WIDE = Calibration(slope=0.6)  # spreads logits from -5 to 11 over the confidences that shards keep
_THRESHOLDS = [round(step / 100, 2) for step in range(10, 96, 5)]
_SHIFTS, _SPREAD = np.linspace(-3, 3, 121), 0.5  # in logits; relations differ by about _SPREAD
_ENOUGH = 8  # held-out documents with a prediction, before a relation's precision is believed


def calibrate(
    model: Model,
    held_out: Mapping[str, Sequence[Analysis]],
    settings: TrainSettings,
    old: Manifest | None = None,
) -> Manifest:
    """The relations of an `old` model stay as they were, unless these documents can judge them."""
    doubt = {"name_doubt": old.calibration.name_doubt if old else settings.name_doubt}
    spread = _WIDE.model_copy(update=doubt)
    wide = Model(model.folder, model.manifest.model_copy(update={"calibration": spread}))
    raw = {name: _logits(wide, documents, old) for name, documents in held_out.items()}
    everything = [item for some in raw.values() for item in some]
    if old:
        facts = Counter(triple[1] for item in everything for triple in item.gold)
        names = [
            n for n in model.manifest.relations if n not in old.relations or facts[n] >= _ENOUGH
        ]
        fitted = _fitted(model.manifest, [item.only(names) for item in everything], settings)
        manifest = _added(old, fitted, names)
    else:
        manifest = _fitted(model.manifest, everything, settings)
    confidence, threshold = manifest.calibration.confidence, manifest.threshold
    judged = {
        name: [item.rescored(confidence).at_own(manifest.thresholds, threshold) for item in some]
        for name, some in raw.items()
    }
    tallies = metrics.by_relation((item for some in judged.values() for item in some), threshold)
    return manifest.model_copy(
        update={
            "scores": {n: metrics.overall(some, threshold).to_json() for n, some in judged.items()},
            "relation_scores": {name: tally.to_json() for name, tally in tallies.items()},
        }
    )


def _fitted(manifest: Manifest, raw: Sequence[Judged], settings: TrainSettings) -> Manifest:
    calibration = fit_platt(*metrics.outcomes(raw))
    calibration = calibration.model_copy(update={"name_doubt": settings.name_doubt})
    if settings.calibrate_by_relation:
        calibration = by_relation(calibration, raw)
    judged = [item.rescored(calibration.confidence) for item in raw]
    threshold = choose_threshold(judged, settings.precision)
    off = unreliable(judged, threshold, settings.min_relation_precision)
    return manifest.model_copy(
        update={"calibration": calibration, "threshold": threshold, "switched_off": off}
    )


def _added(old: Manifest, fitted: Manifest, names: Sequence[str]) -> Manifest:
    """As `fitted` for these relations, and as `old` for the others."""
    before, now = old.calibration, fitted.calibration
    shifts = {
        n: round(now.intercept + now.by_relation.get(n, 0) - before.intercept, 4) for n in names
    }
    slopes = before.slopes | dict.fromkeys(names, now.slope)
    own = {"by_relation": before.by_relation | shifts, "slopes": slopes}
    return fitted.model_copy(
        update={
            "calibration": before.model_copy(update=own),
            "threshold": old.threshold,
            "thresholds": old.thresholds | dict.fromkeys(names, fitted.threshold),
            "switched_off": sorted({*old.switched_off} - {*names} | {*fitted.switched_off}),
        }
    )


def unreliable(judged: Sequence[Judged], threshold: float, least: float) -> list[str]:
    """Each document counts once, as one misread list of names makes dozens of wrong pairs."""
    precisions = defaultdict(list)
    for item in judged:
        for name, tally in metrics.by_relation([item], threshold).items():
            if tally.predicted:
                precisions[name].append(tally.precision)
    return sorted(
        name for name, some in precisions.items() if len(some) >= _ENOUGH and np.mean(some) < least
    )


def _logits(model: Model, documents: Sequence[Analysis], old: Manifest | None) -> list[Judged]:
    """From raw text where the labels can judge that, as the detector's errors count too."""
    new_types = model.manifest.types.keys() - (old.types if old else ())
    marked = (d.types is None or (old and new_types <= set(d.types)) for d in documents)
    if model.finds_entities and all(marked) and all(d.pairs is None for d in documents):
        judged = judge_end_to_end(Setup(model, threads=usable_cores()), documents)[0]
        return [item.rescored(lambda confidence, _: _WIDE.logit(confidence)) for item in judged]
    backend = load_backend(model, "cpu", usable_cores())
    return list(judge_given_entities(load_scorer(model), backend, model.properties, documents))


def fit_platt(logits: np.ndarray, right: np.ndarray) -> Calibration:
    """Logistic regression by Newton's method, pulled towards no change where data is short."""
    features = np.stack([logits, np.ones_like(logits)], 1)
    prior, pull = np.array([1.0, 0.0]), np.diag([4.0, 1.0])

    def cost(weights: np.ndarray) -> float:
        scores, change = features @ weights, weights - prior
        return float((np.logaddexp(0, scores) - right * scores).sum() + change @ pull @ change / 2)

    weights = prior
    for _ in range(30):
        chance = (1 + np.tanh(features @ weights / 2)) / 2
        gradient = features.T @ (chance - right) + pull @ (weights - prior)
        step = np.linalg.solve(features.T * (chance * (1 - chance)) @ features + pull, gradient)
        weights = min((weights - step / 2**halving for halving in range(8)), key=cost)
    return Calibration(slope=round(max(weights[0], 0.2), 4), intercept=round(weights[1], 4))


def by_relation(calibration: Calibration, judged: Sequence[Judged]) -> Calibration:
    """Moves each relation's confidences as far as its own predictions justify."""
    outcomes = defaultdict(list)
    for item in judged:
        for triple, logit in item.predicted.items():
            odds = calibration.slope * logit + calibration.intercept
            outcomes[triple[1]].append((odds, triple in item.gold))
    shifts = {}
    for name, rows in sorted(outcomes.items()):
        odds, right = np.array(rows).T
        moved = odds + _SHIFTS[:, None]
        costs = (np.logaddexp(0, moved) - right * moved).sum(1) + (_SHIFTS / _SPREAD) ** 2 / 2
        shifts[name] = round(float(_SHIFTS[costs.argmin()]), 2)
    return calibration.model_copy(update={"by_relation": shifts})


def choose_threshold(judged: Sequence[Judged], precision: float | None) -> float:
    """The lowest that gives the precision asked for; otherwise the best F1, nearest to 0.5."""
    tallies: dict[float, Tally] = {t: metrics.overall(judged, t) for t in _THRESHOLDS}
    if precision:
        return next((t for t in tallies if tallies[t].precision >= precision), _THRESHOLDS[-1])
    return max(tallies, key=lambda t: (tallies[t].f1, -abs(t - 0.5)))
