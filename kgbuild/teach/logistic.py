"""Logistic regression that starts from a prior, and is drawn back to it."""

import numpy as np

from kgbuild.teach.space import Rows

_STEPS = 8
_BIAS = 0.1  # the constant feature, beside rows of a length near 1
_LEAP = 4  # the most that one Newton step moves a logit


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(logits / 2)) / 2


def logistic(
    rows: Rows, holds: np.ndarray, weights: np.ndarray, prior: np.ndarray, bias: float, pull: float
) -> tuple[np.ndarray, float]:
    """By conjugate gradients. Returns the vector and the bias."""
    logits = rows.dot(prior) + bias
    change = direction = last = np.zeros(len(prior) + 1, np.float32)
    for _ in range(_STEPS):
        errors = weights * (sigmoid(logits) - holds)
        gradient = np.append(rows.sum(errors), np.float32(_BIAS * errors.sum())) + pull * change
        kept = max(gradient @ (gradient - last) / (last @ last + 1e-12), 0)
        direction, last = kept * direction - gradient, gradient
        moves = rows.dot(direction[:-1]) + _BIAS * direction[-1]
        offset, length = pull * (change @ direction), pull * (direction @ direction)
        step, most = 0.0, _LEAP / (abs(moves).max() + 1e-9)
        for _ in range(3):
            chances = sigmoid(logits + step * moves)
            slope = (weights * (chances - holds)) @ moves + offset + step * length
            curvature = (weights * chances * (1 - chances)) @ moves**2 + length
            step -= float(np.clip(slope / (curvature + 1e-12), -most, most))
        change, logits = change + step * direction, logits + step * moves
    return prior + change[:-1], float(bias + _BIAS * change[-1])
