"""Fits a gate of the tagger to what the relation network finds. It needs no torch."""

from collections.abc import Sequence
from pathlib import Path
from statistics import NormalDist

import numpy as np
from safetensors.numpy import load_file, save

from kgbuild.models.architecture import ARCHITECTURE_FILE, HEAD_FILE
from kgbuild.models.tagging import Tagging
from kgbuild.records.analysis import Analysis

MISSES = 0.01  # the share of stating sentences that a gate may pass over
_FEWEST = 30  # stating sentences; with fewer, the gate lets everything through
_FOLDS = 5
_MOST_LEFT = 0.4  # of its sentences, that a later gate may leave to the first
_PULL, _FREE_PULL = 100.0, 2.0  # towards the weights that training gave it, or else towards none


def stating(analysis: Analysis) -> np.ndarray:
    """Whether each sentence holds one of its findings, or the words for an end of one."""
    findings = [finding for finding in analysis.findings if not finding.doubtful]
    spans = [span for f in findings for span in (f.stated_at, *(f.words or ())) if span]
    starts, ends = (np.array([s[side] for s in analysis.sentences], int) for side in (0, 1))
    holds = np.zeros(len(starts), bool)
    for start, end in spans:
        holds |= (starts < end) & (start < ends)
    return holds


def fit_gate(
    folder: Path,
    name: str,
    read: Sequence[Analysis],
    alone: bool = False,
    misses: float = MISSES,
    types: Sequence[str] = (),
) -> None:
    """Add this gate to the tagger in `folder`, or fit it again. A sentence is read if any is open.

    `read` is text that the model has read with no gate, and was not trained on, with only the
    findings that the gate must keep. `alone` drops the other gates. A tagger that had no gate
    for its other relations must not be given one here. A later gate opens only the sentences that
    name one of `types`, and need not open those that the first one does.
    """
    tagging, head = Tagging(folder), load_file(folder / HEAD_FILE)
    architecture = tagging.architecture
    rows = {
        gate: np.append(head["gate"][row], head["gate_bias"][row]).astype(float)
        for row, gate in enumerate(architecture.gates)
        if gate == name or not alone
    }
    prior = rows.get(name, np.zeros(architecture.encoder.hidden + 1))
    rows[name] = np.append(np.zeros(architecture.encoder.hidden), 1)
    wanted = [stating(analysis) for analysis in read]
    if sum(some.sum() for some in wanted) >= _FEWEST and len(read) >= _FOLDS:
        states = np.concatenate([tagging.sentence_states(analysis) for analysis in read])
        folds = np.concatenate([np.full(len(some), n % _FOLDS) for n, some in enumerate(wanted)])
        features = np.pad(states, [(0, 0), (0, 1)], constant_values=1)
        first = next(iter(rows))
        covered = (features @ rows[first] >= 0) & (first != name)
        rows[name] = _fitted(features, np.concatenate(wanted), covered, folds, prior, misses)
    table = np.array(list(rows.values()), np.float32)
    head |= {"gate": table[:, :-1].copy(), "gate_bias": table[:, -1].copy()}
    (folder / HEAD_FILE).write_bytes(save(head))
    needed = architecture.gate_types | {name: tuple(types)}
    needed = {gate: needed[gate] for gate in rows if needed.get(gate)}
    changed = architecture.model_copy(update={"gates": tuple(rows), "gate_types": needed})
    (folder / ARCHITECTURE_FILE).write_text(changed.model_dump_json(indent=1), encoding="utf-8")


def _fitted(
    features: np.ndarray,
    wanted: np.ndarray,
    covered: np.ndarray,
    folds: np.ndarray,
    prior: np.ndarray,
    misses: float,
) -> np.ndarray:
    """Its bar comes from the scores of documents that each fit had not seen."""
    unseen = np.zeros(len(wanted))
    for fold in range(_FOLDS):
        others = folds != fold
        weights = _logistic(features[others], wanted[others], prior)
        unseen[~others] = features[~others] @ weights
    scores = unseen[wanted]
    bar = float(np.quantile(scores, misses))
    if len(scores) * misses < 5:  # too few to show so rare a score
        bar = min(bar, scores.mean() + NormalDist().inv_cdf(misses) * scores.std())
    if covered.any():
        left = np.where(covered, scores.max(), unseen)[wanted]
        bar = max(bar, min(np.quantile(left, misses), np.quantile(scores, _MOST_LEFT)))
    weights = _logistic(features, wanted, prior)
    weights[-1] -= bar
    return weights


def _logistic(features: np.ndarray, wanted: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """By a fixed bound on the curvature, which cannot overshoot as Newton's method can."""
    pulls = np.append(np.full(len(prior) - 1, _PULL if prior[:-1].any() else _FREE_PULL), 0.1)
    step = np.linalg.inv(features.T @ features / 4 + np.diag(pulls))
    weights = prior.copy()
    for _ in range(60):
        chances = (1 + np.tanh(features @ weights / 2)) / 2
        weights -= step @ (features.T @ (chances - wanted) + pulls * (weights - prior))
    return weights
