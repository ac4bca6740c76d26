"""Fits one relation to a few verdicts, with the corpus's other pairs as a background."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from kgbuild.teach.logistic import logistic, sigmoid
from kgbuild.teach.space import Space

# Likeness counts in standard deviations of the corpus's pairs. With no answers, a pair is a fact
# from `_LIKE` on, plus a share of the known facts' likeness to each other.
_LIKE, _SHARE = 3.6, 0.25
_SHARPNESS = 1.5  # logits a standard deviation
_FACT = 6.0  # a known fact weighs as much as this many wrong pairs
_GUESS, _GUESSES, _SURE = 0.3, 100, 0.0  # a guessed fact's weight, their number, their least logit
_BACKGROUND, _DRAWN = 0.03, 300  # an unlabelled pair's weight as a wrong one, and their number
_MOST_STOOD_FOR = 20  # or a vast corpus would drown the verdicts
_LEAN = 0.5  # added to each logit, as F1 is best below even odds
_CAUTION = 0.9  # taken from each, while a few facts are all that is known
_SOME = 5  # facts that count as few, and wrong pairs that check them halfway
_PULL = 0.1  # back to the prior


class Verdict(NamedTuple):
    holds: bool
    weight: float  # under 1 where a pair is only likely to be wrong
    authority: int


class Fit(NamedTuple):
    vector: np.ndarray
    bias: float
    scores: np.ndarray  # each pair's logit


def fit(space: Space, allowed: np.ndarray, verdicts: Mapping[int, Verdict]) -> Fit:
    """From the mean of the facts, to a direction that parts them from the corpus, to a threshold.

    At least one verdict must hold.
    """
    rows = np.array(list(verdicts))
    holds, weights, _ = np.array(list(verdicts.values()), np.float32).T
    facts = rows[holds > 0]
    mean = space.rows(facts).sum(np.full(len(facts), 1 / len(facts)))
    agreement = space.agreement(facts) / space.spread(mean)
    bias = -_SHARPNESS * (_LIKE + _SHARE * agreement)
    prior = _sharpened(space, mean)

    guessed, background, stand_for = _unlabelled(space, allowed, rows, space.scores(prior, bias))
    targets = np.concatenate([holds, np.ones(len(guessed)), np.zeros(len(background))])
    own = np.where(holds, _FACT, weights**2)
    every = np.concatenate([own, np.full(len(guessed), _GUESS), _BACKGROUND * stand_for])
    some = space.rows(np.concatenate([rows, guessed, background]))
    direction, _ = logistic(some, targets, every, prior, bias, _PULL)

    # Only sure verdicts move the threshold. Facts alone would lower it without end, so they count
    # as far as sentences that state none hold them in check.
    sentences = space.pool.sentences[rows]
    wrong = np.count_nonzero((weights == 1) & ~np.isin(sentences, sentences[holds > 0]))
    checked = float(wrong / (wrong + _SOME))
    sure = np.where(holds, _FACT * checked, weights == 1)
    prior = _sharpened(space, direction)
    vector, bias = logistic(space.rows(rows), holds, sure, prior, bias, _PULL)
    bias += _LEAN - _CAUTION * (1 - checked) * min(_SOME / len(facts), 1)
    return Fit(vector, bias, space.scores(vector, bias))


def _sharpened(space: Space, vector: np.ndarray) -> np.ndarray:
    return vector * np.float32(_SHARPNESS / space.spread(vector))


def _unlabelled(
    space: Space, allowed: np.ndarray, judged: np.ndarray, scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Likely facts; pairs from sentences that seem to state none; and what those stand for.

    The likelier a pair is to be mistaken for a fact, the likelier it is to be drawn.
    """
    pool = space.pool
    scores = np.where(allowed, scores, -np.inf)
    best = pool.best_in_sentence(scores)
    free = allowed & (pool.stands_for > 0) & ~np.isin(pool.sentences, pool.sentences[judged])
    guessed = np.flatnonzero(free & (scores == best) & (scores > _SURE))
    guessed = guessed[np.argsort(-scores[guessed], kind="stable")[:_GUESSES]]
    chances = (sigmoid(scores) + 0.002) * (free & (best < 0))
    chances = (chances * _DRAWN / (chances.sum() + 1e-9)).clip(max=1)
    drawn = np.flatnonzero(np.random.default_rng(0).random(len(pool)) < chances)
    return guessed, drawn, pool.stands_for[drawn].clip(max=_MOST_STOOD_FOR) / chances[drawn]
