"""The pairs of mentions in the passages that were read. A pair is known by its row."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from kgbuild.models.taught import Features
from kgbuild.records.analysis import REFERENCE, Analysis, Entity, Span
from kgbuild.teach.brief import Lesson
from kgbuild.teach.reader import MENTION, Reader, Reading, joined

_MARGIN = 200


class Pool:
    def __init__(self, reader: Reader, types: Sequence[str]) -> None:
        self._reader, self._types = reader, list(types)
        self.passages: list[Analysis] = []  # of the corpus
        self._parts: list[Features] = []
        self._rows: dict[str, list[range]] = defaultdict(list)  # of each reading of a text
        self._passage: list[Analysis] = []  # each pair's
        self.ends = np.zeros((0, 2), MENTION)  # each pair's subject and object
        self.sentences = np.zeros(0, int)  # a number for each pair's sentence
        self.couples = np.zeros(0, int)  # and for its two mentions, in either order
        # How many of the corpus's pairs each one stands for; 0 outside the corpus.
        self.stands_for = np.zeros(0, np.float32)

    def __len__(self) -> int:
        return len(self._passage)

    @property
    def features(self) -> Features:
        if len(self._parts) > 1:
            self._parts = [joined(self._parts)]
        return self._parts[0]

    def add(self, passages: Sequence[Analysis], stands_for: float) -> None:
        self.passages += passages if stands_for else []
        ends, before = [self.ends], len(self)
        for passage, reading in zip(passages, self._reader.read(passages), strict=True):
            count = len(reading.get("ends", ()))
            self._rows[passage.text].append(range(len(self), len(self) + count))
            self._passage += [passage] * count
            if count:
                self._parts.append(_features(reading))
                ends.append(reading["mentions"].view(MENTION)[reading["ends"]])
        self.ends = np.concatenate(ends)
        numbers = {text: number for number, text in enumerate(self._rows)}
        texts = np.array([numbers[passage.text] for passage in self._passage], int)
        places = texts << 32 | self.ends["sentence"][:, 0, 0]
        self.sentences = np.unique(places, return_inverse=True)[1]
        if len(self):
            one, other = np.sort(self.features.ends).T
            self.couples = np.unique(one << 32 | other, return_inverse=True)[1]
        added = np.full(len(self) - before, stands_for, np.float32)
        self.stands_for = np.concatenate([self.stands_for, added])

    def add_labelled(self, documents: Sequence[Analysis]) -> None:
        """Reads those whose labelled pairs are not here yet, with their entities as given."""
        if missing := [document for document in documents if not self._holds(document)]:
            self.add(missing, 0)

    def allows(self, lesson: Lesson) -> np.ndarray:
        """Whether each pair's types fit. A reference that was not followed may be of any."""
        fits = np.zeros((len(self._types) + 1,) * 2, bool)
        for subject, object_ in lesson.type_pairs:
            fits[np.ix_([self._types.index(subject), -1], [self._types.index(object_), -1])] = True
        return fits[self.ends["type"][:, 0], self.ends["type"][:, 1]]

    def passage(self, row: int) -> Analysis:
        return self._passage[row]

    def rows_in(self, text: str) -> list[int]:
        return [row for rows in self._rows.get(text, ()) for row in rows]

    def sentence(self, row: int) -> str:
        return self._passage[row].words(self.ends["sentence"][row, 0])

    def names(self, row: int) -> tuple[str, ...]:
        """Of the subject and the object, on one line."""
        return tuple(" ".join(self._passage[row].words(s).split()) for s in self.ends["name"][row])

    def marked(self, row: int, margin: int = _MARGIN) -> str:
        """The sentence, written as an example is, to so many characters from the two names."""
        text, (start, end) = self._passage[row].text, self.ends["sentence"][row, 0]
        spans = zip(self.ends["span"][row].tolist(), ("[]", "{}"), strict=True)
        ((a, b), one), ((c, d), other) = sorted(spans)
        before, after = text[start:a], text[d:end]
        if len(before) > margin:
            before = "… " + before[-margin:].partition(" ")[2]
        if len(after) > margin:
            after = after[:margin].rpartition(" ")[0] + " …"
        pieces = before, text[a:b].join(one), text[b:c], text[c:d].join(other), after
        return " ".join("".join(pieces).split())

    def labelled(self, row: int, lesson: Lesson, holds: bool, turned: bool = False) -> Analysis:
        """A document that says this of one pair and one relation, and nothing else."""
        passage = self._passage[row]
        entities = tuple(self._entity(mention, passage.text) for mention in self.ends[row])
        fact = (1, lesson.name, 0) if turned else (0, lesson.name, 1)
        document = Analysis(passage.id, passage.text, entities, (fact,) * holds, {lesson.name: 1.0})
        return replace(document, pairs=frozenset({(0, 1)}), types=(), date=passage.date)

    def entity_pairs(self, document: Analysis) -> Iterator[tuple[int, int | None, int | None]]:
        """Each row of a labelled document's text, with the entities that its two ends are."""
        spans = [(s, n) for n, e in enumerate(document.entities) for s in e.mentions + e.references]
        for row in self.rows_in(document.text):
            ends = zip(*(self.ends[part][row].tolist() for part in ("span", "name")), strict=True)
            subject, object_ = (_entity_at(end, spans) for end in ends)
            yield row, subject, object_

    def _entity(self, mention: np.void, text: str) -> Entity:
        """With each word of the mention's sentence that stands for it."""
        others = self.ends[self.rows_in(text)].ravel()
        same = (others["name"] == mention["name"]) & (others["sentence"] == mention["sentence"])
        name, spans = tuple(mention["name"].tolist()), others["span"][same.all(1)].tolist()
        kind = self._types[mention["type"]] if mention["type"] >= 0 else REFERENCE
        return Entity(kind, (name,), references=tuple(sorted(set(map(tuple, spans)) - {name})))

    def _holds(self, document: Analysis) -> bool:
        found = {frozenset(pair) for _, *pair in self.entity_pairs(document)}
        wanted = [*(fact[::2] for fact in document.relations), *(document.pairs or ())]
        return document.text in self._rows and found.issuperset(map(frozenset, wanted))


def _features(reading: Reading) -> Features:
    return joined([Features(*(reading[name] for name in Features._fields))])


def _entity_at(spans: Sequence[Span], labelled: Sequence[tuple[Span, int]]) -> int | None:
    """The entity of the mention that one of these overlaps by at least half their union."""
    for (a, b), ((c, d), entity) in product(spans, labelled):
        if 2 * (min(b, d) - max(a, c)) >= max(b, d) - min(a, c):
            return entity
    return None
