"""Fits one relation to verdicts on pairs."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from kgbuild.teach.brief import Lesson
from kgbuild.teach.space import Rows, Space

_SHARPNESS, _LIKE = 25.0, 0.2
_FIRMNESS = 0.02
_STEPS = 15


class Verdict(NamedTuple):
    holds: bool
    weight: float
    authority: int


class Fit(NamedTuple):
    vector: np.ndarray
    bias: float
    scores: np.ndarray  # each pair's logit


def fit(space: Space, lesson: Lesson, verdicts: Mapping[int, Verdict]) -> Fit:
    rows = space.rows(np.array(list(verdicts)))
    holds, weights, _ = np.array(list(verdicts.values()), np.float32).T
    prior = _SHARPNESS * rows.sum(holds / holds.sum())
    vector, bias = _logistic(rows, holds, weights, prior, -_SHARPNESS * _LIKE)
    return Fit(vector, bias, space.scores(vector, bias))


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(logits / 2)) / 2


def _logistic(
    rows: Rows, holds: np.ndarray, weights: np.ndarray, prior: np.ndarray, bias: float
) -> tuple[np.ndarray, float]:
    """Conjugate gradients, from the prior and drawn back to it."""
    change, logits = np.zeros_like(prior), rows.dot(prior) + bias
    direction = last = np.zeros_like(prior)
    for _ in range(_STEPS):
        gradient = rows.sum(weights * (sigmoid(logits) - holds)) + _FIRMNESS * change
        keep = max(gradient @ (gradient - last) / (last @ last + 1e-12), 0)
        direction, last = keep * direction - gradient, gradient
        moves = rows.dot(direction)
        curvature = weights @ moves**2 / 4 + _FIRMNESS * (direction @ direction) + 1e-12
        step = -(gradient @ direction) / curvature
        change, logits = change + step * direction, logits + step * moves
    return prior + change, bias
