"""Scores the pairs of a document's entities, with either head, on any backend."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from tokenizers import Tokenizer

from kgbuild.models import kbert, rbert
from kgbuild.models.batches import Input, passage_input
from kgbuild.models.passages import Cutter, Passage, Slot, tokenize
from kgbuild.models.spec import NetworkSpec
from kgbuild.records.analysis import Entity, Score, Sentence

Backend = Callable[[Sequence[Input]], Iterator[np.ndarray]]
"""Gives the head's logits for each input, in order and without padding."""

MAX_MENTIONS = 128
_AS_GOOD = 1.5  # mentions within this many logits of the best pair state the fact as well


@dataclass(frozen=True)
class Scorer:
    spec: NetworkSpec
    tokenizer: Tokenizer
    max_mentions: int = MAX_MENTIONS
    type_pairs: frozenset[tuple[str, str]] | None = None  # the pairs worth an R-BERT pass

    def passages(
        self,
        text: str,
        sentences: Sequence[Sentence],
        entities: Sequence[Entity],
        counts: Counter[str],
    ) -> list[Passage]:
        """What the encoder will read: a passage for REDN, a marked pair for R-BERT."""
        spec = self.spec
        cutter = Cutter(self.tokenizer, spec.window, self.max_mentions)
        passages = cutter.cut(text, sentences, entities, counts)
        if spec.knowledge_tokens:
            passages = [
                kbert.query(p, entities, self.tokenizer, spec.knowledge_tokens, spec.hide_own_edges)
                for p in passages
            ]
        if spec.head == "rbert":
            return [pair for passage in passages for pair in self._pairs(passage, counts)]
        return passages

    def _pairs(self, passage: Passage, counts: Counter[str]) -> Iterator[Passage]:
        """The nearest mentions of each two entities, unless type or distance rules them out."""
        slots = passage.slots
        nearest: dict[frozenset[int], tuple[tuple[int, int], int, int]] = {}
        for (i, a), (j, b) in combinations(enumerate(slots), 2):
            if a.entity != b.entity:
                option = ((b.sentence - a.sentence, b.first - a.last), i, j)
                pair = frozenset((a.entity, b.entity))
                nearest[pair] = min(nearest.get(pair, option), option)
        dollar, hash_ = (tokenize(self.tokenizer, sign)[0][-1] for sign in "$#")
        for (_, distance), i, j in nearest.values():
            types = (slots[i].type, slots[j].type)
            if self.type_pairs is not None and not {types, types[::-1]} & self.type_pairs:
                counts["pairs whose types have no relation"] += 1
            elif distance > self.spec.max_distance:
                counts["pairs too far apart for R-BERT"] += 1
            else:
                yield rbert.mark_pair(passage, i, j, dollar, hash_)

    def score(
        self, backend: Backend, documents: Sequence[Sequence[Passage]], floor: float
    ) -> list[list[Score]]:
        """For each document, every relation between two entities whose logit passes the floor.

        A fact's logit is that of its best pair of mentions, leaving out pairs within repeated
        sentences, so repeats do not raise it.
        """
        outputs = backend([passage_input(self.spec, p) for doc in documents for p in doc])
        return [
            _best([hit for p in passages for hit in self._hits(p, next(outputs), floor)])
            for passages in documents
        ]

    def _hits(
        self, passage: Passage, logits: np.ndarray, floor: float
    ) -> Iterator[tuple[Slot, int, Slot, float]]:
        if self.spec.head == "rbert":
            odds = rbert.log_odds(logits)
            logits = np.full((len(odds), 2, 2), -np.inf)
            logits[:, 0, 1], logits[:, 1, 0] = odds.T
        slots = passage.slots
        found = np.nonzero(logits > floor)
        rows = zip(*(axis.tolist() for axis in found), logits[found].tolist(), strict=True)
        for relation, subject, object_, logit in rows:
            one, other = slots[subject], slots[object_]
            distinct = self.spec.reflexive or one.entity != other.entity
            if distinct and not (one.repeat and other.repeat):
                yield one, relation, other, logit


def _best(hits: list[tuple[Slot, int, Slot, float]]) -> list[Score]:
    """One score a fact. Its evidence is the nearest of the mention pairs that score well."""
    facts: dict[tuple[int, int, int], list[tuple[float, Slot, Slot]]] = {}
    for subject, relation, object_, logit in hits:
        key = (subject.entity, relation, object_.entity)
        facts.setdefault(key, []).append((logit, subject, object_))
    scores = []
    for key, options in sorted(facts.items()):
        top = max(options)[0]
        *_, subject, object_ = min(
            (abs(s.sentence - o.sentence), -logit, s, o)
            for logit, s, o in options
            if logit >= min(top - _AS_GOOD, max(top / 2, _AS_GOOD))
        )
        scores.append(Score(*key, top, subject.span, object_.span))
    return scores
