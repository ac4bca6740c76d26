"""The pool's pairs as centred and scaled vectors, in which a dot product measures likeness.

A vector has a dense part, and then a place for each token in and around the two names. That last
part is never built for a pair, as it is nearly empty. The dense part has the pair layer's units,
and for each end its state and the summed word vectors of the tokens in it and around it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kgbuild.models import taught
from kgbuild.teach.pool import Pool

# What each part counts. These and the constants of fit.py were chosen on 14 relations of FewRel,
# none of which benchmarks/teach.py scores.
_STATE, _PAIR = 0.8, 0.5
_TOKENS, _MEANINGS = (0.3, 0.3), (0.55, 0.25)  # of a name, and of what is around it
_WHOLE = 2 * (_STATE + sum(_TOKENS + _MEANINGS)) + _PAIR
_EVENED = 8  # a direction whose variance is this many times the mean counts half
_USUAL_SPREAD, _FEW = 0.06, 450  # along a unit vector; and the sentences at which it counts half
_USUAL_AGREEMENT = 0.3  # of two facts, beside a fact's likeness to itself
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

    def mean(self) -> np.ndarray:
        return self.sum(np.full(len(self.dense), 1 / len(self.dense)))


class _Part(NamedTuple):
    """Centres some dense features, evens out their commonest directions, and scales them."""

    mean: np.ndarray
    matrix: np.ndarray

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return (values - self.mean) @ self.matrix


def _part(sample: np.ndarray, share: float) -> _Part:
    centred = sample - sample.mean(0)
    variances, directions = np.linalg.eigh(centred.T @ centred / len(sample))
    counts = 1 / (variances + _EVENED * variances.sum() / max(len(variances), 1) + 1e-9)
    scales = np.sqrt(counts * share / _WHOLE / (variances @ counts + 1e-9))
    return _Part(sample.mean(0), (directions * scales).astype(np.float32))


class Space:
    def __init__(self, pool: Pool, word_vectors: np.ndarray) -> None:
        self.pool, self._features, self._vectors = pool, pool.features, word_vectors
        states, _, _, pairs, ends = self._features
        chances = pool.stands_for.astype(float) + 1e-9
        sample = np.random.default_rng(0).choice(len(pool), _SAMPLE, p=chances / chances.sum())
        self._word_scales = self._by_rarity()  # (name or around, vocabulary)
        raw = [states, *self._meanings()]
        self._parts = [
            _part(values[ends[sample, 0]], share)
            for values, share in zip(raw, (_STATE, *_MEANINGS), strict=True)
        ]
        self._mentions = np.hstack([part(x) for part, x in zip(self._parts, raw, strict=True)])
        self._pairs = _part(pairs[sample], _PAIR)
        self._dense = 2 * self._mentions.shape[1] + pairs.shape[1]
        self._centre = np.zeros(self._dense + 2 * self._word_scales.size, np.float32)
        self._centre[self._dense :] = self.rows(sample).mean()[self._dense :]
        self._sentences = len(np.unique(pool.sentences))
        self._sample = self.rows(sample)

    def rows(self, rows: np.ndarray) -> Rows:
        _, words, shares, pairs, ends = self._features
        ends, width = ends[rows], 2 * words.shape[1]
        dense = np.hstack([*self._mentions[ends.T], self._pairs(pairs[rows])])
        places = (self._dense + 2 * words[ends] + [[0], [1]]).reshape(-1, width)
        values = (shares[ends] * self._word_scales.take(words[ends])).reshape(-1, width)
        return Rows(dense, places, values, self._centre)

    def around(self, tokens: Sequence[int]) -> np.ndarray:
        """The direction of the pairs that have words like these around them."""
        meaning = self._word_scales[1, tokens] @ self._vectors[tokens]
        vector = np.zeros_like(self._centre)
        vector[-2 * len(self._vectors) :] = (self._vectors @ meaning).repeat(2)
        return vector

    def weights(self, vector: np.ndarray, bias: float) -> dict[str, np.ndarray]:
        """The same function, as a model holds it. There the word vectors are a weight a token."""
        vector = vector.astype(np.float32)
        ends, pairs, words = np.split(vector, [2 * self._mentions.shape[1], self._dense])
        parts = [*self._parts, self._pairs]
        widths = np.cumsum([len(part.mean) for part in self._parts])[:-1]
        given = [*np.split(ends.reshape(2, -1).T, widths), pairs[:, None]]
        raw = [part.matrix @ some for part, some in zip(parts, given, strict=True)]
        bias -= sum((part.mean @ some).sum() for part, some in zip(parts, raw, strict=True))
        states, *meanings, pairs = raw
        words = words.reshape(-1, 2) + np.vstack([self._vectors @ some for some in meanings])
        return {
            "taught_states": states[..., None],
            "taught_words": (words * self._word_scales.reshape(-1, 1))[..., None],
            "taught_pairs": pairs,
            "taught_bias": np.array([bias - vector @ self._centre], np.float32),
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
        if len(set(sentences)) == 1:
            return _USUAL_AGREEMENT * float(np.square(self.rows(rows).mean()).sum())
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

    def _by_rarity(self) -> np.ndarray:
        words, shares = self._features.words, self._features.shares
        counts = np.bincount(words[shares > 0], minlength=2 * len(self._vectors))
        rarity = np.log1p(len(words) / (counts + 1 + len(words) / 300))
        squares = np.split((shares * rarity[words]) ** 2, [taught.NAME_TOKENS], 1)
        sizes = np.array([square.sum(1).mean() + 1e-9 for square in squares])
        scales = np.sqrt(np.array(_TOKENS) / _WHOLE / sizes)
        return (rarity.reshape(2, -1) * scales[:, None]).astype(np.float32)

    def _meanings(self) -> np.ndarray:
        """(name or around, mentions, width)"""
        words, shares = self._features.words, self._features.shares
        sums = np.zeros((2, len(words), self._vectors.shape[1]), np.float32)
        for tokens, counts in zip(words.T, (shares * self._word_scales.take(words)).T, strict=True):
            is_around, token = np.divmod(tokens, len(self._vectors))
            sums[is_around[0]] += self._vectors[token] * counts[:, None]
        return sums
