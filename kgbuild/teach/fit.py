"""Fits one relation to a few verdicts, with the corpus's other pairs as a background."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kgbuild.extract.rivals import best_of
from kgbuild.models.taught import NEVER
from kgbuild.teach.logistic import logistic, sigmoid
from kgbuild.teach.notebook import PERSON
from kgbuild.teach.pool import Pool
from kgbuild.teach.space import Space

# Likeness counts in standard deviations of the corpus's pairs. Before any fitting, a pair is a fact
# from `_LIKE` on, plus a share of the known facts' likeness to each other.
_LIKE, _SHARE = 3.6, 0.25
_SHARPNESS = 1.5  # logits a standard deviation
_DESCRIBED = 0.17  # what the description counts, beside the facts
_FACT, _WRONG = 6.0, 2.0  # the weights of a known fact, and of a pair known to be none
_CORRECTED = 6  # times as much, for a pair that a checked file calls wrong
_FEW = 5  # so many facts count in full, and one more for each sentence known to state none
_GUESS, _GUESSES = 0.3, 60  # a guessed fact's weight, and their number
_BACKGROUND, _DRAWN = 0.2, 200  # an unlabelled pair's weight as a wrong one, and their number
_UNLIKELY = -1.5  # the best logit of a sentence that those are drawn from
_MOST_STOOD_FOR = 5  # or a vast corpus would drown the verdicts
_PULL = 0.1  # back to the prior
_LEAN = 1.0  # added to each logit, as F1 is best below even odds
_UNCHECKED = 0.65  # taken from each, until wrong pairs are known
_UNTRUSTED = 0.8  # and this, where many facts are all that is known


class Verdict(NamedTuple):
    holds: bool
    weight: float  # under 1 where a pair is only likely to be wrong
    authority: int


class Fit(NamedTuple):
    vector: np.ndarray
    bias: float
    scores: np.ndarray  # each pair's logit, before its rivals lower it


def fit(
    space: Space, allowed: np.ndarray, verdicts: Mapping[int, Verdict], described: Sequence[int]
) -> Fit:
    """From the mean of the facts, to a function that parts them from the corpus's other pairs.

    At least one verdict must hold. `described` has the tokens of the relation's description.
    """
    rows = np.array(list(verdicts))
    holds, weights, authority = np.array(list(verdicts.values()), np.float32).T
    facts = rows[holds > 0]
    mean, words = space.rows(facts).mean(), space.around(described)
    prior = _SHARPNESS * (mean / space.spread(mean) + _DESCRIBED * words / space.spread(words))
    bias = -_SHARPNESS * (_LIKE + _SHARE * space.agreement(facts) / space.spread(mean))

    likeness = np.where(allowed, space.scores(prior, bias), NEVER)
    guessed, background, stand_for = _unlabelled(space.pool, rows, likeness)
    # Facts alone would lower the threshold without end.
    sentences = space.pool.sentences[rows]
    wrong = len(np.setdiff1d(sentences[weights == 1], sentences[holds > 0]))
    trusted = min((_FEW + wrong) / len(facts), 1)
    own = np.where(holds, _FACT * trusted, _WRONG * weights**3)
    own *= np.where((authority > PERSON) & (holds == 0) & (weights == 1), _CORRECTED, 1)
    every = np.concatenate([own, np.full(len(guessed), _GUESS), _BACKGROUND * stand_for])
    targets = np.concatenate([holds, np.ones(len(guessed)), np.zeros(len(background))])
    some = space.rows(np.concatenate([rows, guessed, background]))
    vector, bias = logistic(some, targets, every, prior, bias, _PULL)
    # Most of a large corpus is unread, and holds kinds of wrong pair that no verdict has met.
    seen = min(_MOST_STOOD_FOR / max(float(space.pool.stands_for.max()), 1), 1)
    bias += _LEAN * seen - _UNCHECKED * _FEW / (_FEW + wrong) - _UNTRUSTED * (1 - trusted)
    return Fit(vector, bias, np.where(allowed, space.scores(vector, bias), NEVER))


def _unlabelled(
    pool: Pool, judged: np.ndarray, scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Likely facts; pairs from sentences that seem to state none; and what those stand for.

    The likelier a pair is to be mistaken for a fact, the likelier it is to be drawn.
    """
    best = best_of(scores, pool.sentences)
    free = (scores > NEVER) & (pool.stands_for > 0)
    free &= ~np.isin(pool.sentences, pool.sentences[judged])
    guessed = np.flatnonzero(free & (scores == best) & (scores > 0))
    guessed = guessed[np.argsort(-scores[guessed], kind="stable")[:_GUESSES]]
    chances = (sigmoid(scores) + 0.002) * (free & (best < _UNLIKELY))
    chances = (chances * _DRAWN / (chances.sum() + 1e-9)).clip(max=1)
    drawn = np.flatnonzero(np.random.default_rng(0).random(len(pool)) < chances)
    return guessed, drawn, pool.stands_for[drawn].clip(max=_MOST_STOOD_FOR) / chances[drawn]
