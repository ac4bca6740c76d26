"""The pool's pairs as centred and scaled vectors, in which a dot product measures likeness.

A vector has the subject's and the object's state, the pair's features, and then a place for each
token in and around the two names. That last part is never built for a pair, as it is nearly empty.
"""

from typing import NamedTuple

import numpy as np

from kgbuild.models import taught
from kgbuild.models.architecture import Architecture
from kgbuild.teach.pool import Pool

# What each part counts. These and the constants of fit.py were chosen on 14 relations of FewRel,
# none of which benchmarks/teach.py scores.
_STATE, _NAME, _AROUND = 1.0, 0.75, 1.0  # at each end
_PAIR = 0.15, 0.05, 0.05  # see `taught.pair_parts`
_USUAL_SPREAD, _FEW = 0.08, 450  # along a unit vector; and the sentences at which it counts half
_SAMPLE = 3000  # pairs that tell each part's mean and spread


class Rows(NamedTuple):
    """Some pairs, as a matrix with a row each."""

    dense: np.ndarray  # (pairs, dense features), centred
    places: np.ndarray  # (pairs, tokens): in a vector
    values: np.ndarray  # (pairs, tokens), not centred
    centre: np.ndarray  # (features,): of the tokens' places, and 0 at the others

    def dot(self, vector: np.ndarray) -> np.ndarray:
        words = (vector[self.places] * self.values).sum(1) - self.centre @ vector
        return self.dense @ vector[: self.dense.shape[1]] + words

    def sum(self, weights: np.ndarray) -> np.ndarray:
        """Of the rows, each times its weight."""
        weights = weights.astype(np.float32)
        words = (self.values * weights[:, None]).ravel()
        total = np.bincount(self.places.ravel(), words, len(self.centre)).astype(np.float32)
        total[: self.dense.shape[1]] = weights @ self.dense
        return total - self.centre * weights.sum()


class Space:
    def __init__(self, pool: Pool, architecture: Architecture) -> None:
        self.pool, self._features = pool, pool.features
        self._hidden, vocabulary = architecture.encoder.hidden, architecture.encoder.vocabulary
        self._dense = 2 * self._hidden + self._features.pairs.shape[1]
        self.size = self._dense + 4 * vocabulary
        self._scale, self._mean = np.ones(self.size, np.float32), np.zeros(self.size, np.float32)
        self._centre = self._mean
        chances = pool.stands_for.astype(float) + 1e-9
        sample = np.random.default_rng(0).choice(len(pool), _SAMPLE, p=chances / chances.sum())
        raw = self.rows(sample)
        self._mean = raw.sum(np.full(_SAMPLE, 1 / _SAMPLE))
        self._scale = np.concatenate([*self._dense_scales(raw, architecture), self._word_scales()])
        self._centre = np.where(np.arange(self.size) < self._dense, 0, self._mean * self._scale)
        self._sentences = len(np.unique(pool.sentences))
        self._sample = self.rows(sample)

    def rows(self, rows: np.ndarray) -> Rows:
        states, words, shares, pairs, ends = self._features
        ends, width = ends[rows], 2 * words.shape[1]
        dense = np.hstack([states[ends].swapaxes(1, 2).reshape(-1, 2 * self._hidden), pairs[rows]])
        dense -= self._mean[: self._dense]
        dense *= self._scale[: self._dense]
        places = (self._dense + 2 * words[ends] + [[0], [1]]).reshape(-1, width)
        values = shares[ends].reshape(-1, width) * self._scale[places]
        return Rows(dense, places, values, self._centre)

    def weights(self, vector: np.ndarray, bias: float) -> dict[str, np.ndarray]:
        """The same function, as a model holds it."""
        raw = (vector * self._scale).astype(np.float32)
        states, pairs, words = np.split(raw, [2 * self._hidden, self._dense])
        return {
            "taught_states": states.reshape(-1, 2, 1),
            "taught_words": words.reshape(-1, 2, 1),
            "taught_pairs": pairs[:, None],
            "taught_bias": np.array([bias - raw @ self._mean], np.float32),
        }

    def scores(self, vector: np.ndarray, bias: float = 0) -> np.ndarray:
        """Of every pair."""
        return taught.linear(self.weights(vector, bias), self._features)[:, 0]

    def spread(self, vector: np.ndarray) -> float:
        """The standard deviation of the corpus's pairs along it.

        A small corpus may be all about the relation, so there the usual figure counts most.
        """
        seen, usual = self._sample.dot(vector).std(), _USUAL_SPREAD * np.linalg.norm(vector)
        return float(np.average([seen, usual], weights=[self._sentences**2, _FEW**2])) + 1e-9

    def agreement(self, rows: np.ndarray) -> float:
        """The mean likeness of these pairs to those of other sentences among them."""
        sentences = self.pool.sentences[rows]
        return float(self.likeness_to_others(rows, sentences).mean())

    def likeness_to_others(self, rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """Of each pair to the mean of the other groups, in which each group counts the same."""
        _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        every = self.rows(rows)
        likeness = every.dot(every.sum(1 / sizes[groups]))
        centre = self._centre @ self._centre
        for members in (np.flatnonzero(groups == group) for group in range(len(sizes))):
            dense, places, values = (part[members] for part in every[:3])
            likeness[members] -= dense @ dense.mean(0)
            used, slots = np.unique(places, return_inverse=True)
            mean = np.bincount(slots.ravel(), values.ravel(), len(used)) / len(members)
            to_centre = (self._centre[places] * values).sum(1)
            own = (mean[slots.reshape(places.shape)] * values).sum(1)
            likeness[members] -= own - to_centre - to_centre.mean() + centre
        return likeness / max(len(sizes) - 1, 1) * (len(sizes) > 1)

    def _dense_scales(self, raw: Rows, architecture: Architecture) -> list[np.ndarray]:
        widths = [2 * self._hidden, *taught.pair_parts(architecture)]
        spreads = np.split(raw.dense.var(0), np.cumsum(widths)[:-1])
        return [
            np.full(len(spread), np.sqrt(share / _total() / (spread.sum() + 1e-9)), np.float32)
            for spread, share in zip(spreads, (2 * _STATE, *_PAIR), strict=True)
        ]

    def _word_scales(self) -> np.ndarray:
        """A token counts by its rarity."""
        words, shares = self._features.words, self._features.shares
        counts = np.bincount(words[shares > 0], minlength=(self.size - self._dense) // 2)
        rarity = np.log1p(len(words) / (counts + 1 + len(words) / 300))
        squares = np.split((shares * rarity[words]) ** 2, [taught.NAME_TOKENS], 1)
        scales = [
            some * np.sqrt(share / _total() / (square.sum(1).mean() + 1e-9))
            for some, square, share in zip(
                np.split(rarity, 2), squares, (_NAME, _AROUND), strict=True
            )
        ]
        return np.concatenate(scales).repeat(2).astype(np.float32)


def _total() -> float:
    return 2 * (_STATE + _NAME + _AROUND) + sum(_PAIR)
