"""What teachers teach: it turns labels into verdicts on the pool's pairs, and fits each lesson."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from kgbuild.extract.rivals import best_of, contested
from kgbuild.models.architecture import read_network
from kgbuild.models.folder import RELATIONS, Model
from kgbuild.models.tokens import tokenize
from kgbuild.records.analysis import Analysis
from kgbuild.teach.brief import Lesson
from kgbuild.teach.fit import Fit, Verdict, fit
from kgbuild.teach.notebook import Label
from kgbuild.teach.pool import Pool
from kgbuild.teach.space import Space
from kgbuild.teach.word_vectors import word_vectors


class Student:
    def __init__(self, lessons: Sequence[Lesson], pool: Pool, model: Model) -> None:
        self.lessons, self.pool, self._vectors = lessons, pool, word_vectors(model)
        _, self._tokenizer = read_network(model.folder / RELATIONS)
        self.verdicts: dict[str, dict[int, Verdict]] = {lesson.name: {} for lesson in lessons}
        self._labels: list[Label] = []
        self._fits: dict[str, Fit] = {}
        self._space: Space | None = None
        self._rows = 0  # of the pool, when the verdicts were drawn

    def learn(self, labels: Sequence[Label]) -> None:
        """Call it also after the pool has grown."""
        labels = [x for x in labels if any(_speaks_of(x.document, one) for one in self.lessons)]
        self._labels += labels
        self.pool.add_labelled([label.document for label in labels])
        if self._rows != len(self.pool):
            labels, self._rows, self._space, self._fits = self._labels, len(self.pool), None, {}
        for label in labels:
            for lesson in (one for one in self.lessons if _speaks_of(label.document, one)):
                self._fits.pop(lesson.name, None)
                verdicts = self.verdicts[lesson.name]
                for row, verdict in self._verdicts(label, lesson):
                    if row not in verdicts or verdicts[row].authority <= label.authority:
                        verdicts[row] = verdict

    @property
    def space(self) -> Space:
        self._space = self._space or Space(self.pool, self._vectors)
        return self._space

    def fit(self, lesson: Lesson) -> Fit:
        if lesson.name not in self._fits:
            self._fits[lesson.name] = self.fit_to(lesson, self.verdicts[lesson.name])
        return self._fits[lesson.name]

    def fit_to(self, lesson: Lesson, verdicts: Mapping[int, Verdict]) -> Fit:
        words = f"{lesson.property.label} {lesson.property.description}".replace("_", " ")
        tokens = tokenize(self._tokenizer, words)
        return fit(self.space, self.pool.allows(lesson), verdicts, tokens)

    def scores(self, lesson: Lesson) -> np.ndarray:
        """Each pair's logit, as a run gives it."""
        pool, logits = self.pool, self.fit(lesson).scores
        return contested(logits, pool.sentences, pool.couples, lesson.property.symmetric)

    def has_a_fact(self, lesson: Lesson) -> bool:
        return any(verdict.holds for verdict in self.verdicts[lesson.name].values())

    def unsure(self, lesson: Lesson) -> Iterator[int]:
        """The corpus's pairs that no person has labelled, from the most worth asking about."""
        if not self.has_a_fact(lesson):
            return
        verdicts, scores = self.verdicts[lesson.name], self.fit(lesson).scores
        allowed = self.pool.allows(lesson) & (self.pool.stands_for > 0)
        rows, best = np.flatnonzero(allowed), best_of(scores, self.pool.sentences)
        # Near the threshold, and the best of its sentence, so that the answer tells of both.
        dullness = abs(scores) + best - scores
        for row in rows[np.argsort(dullness[rows], kind="stable")].tolist():
            if row not in verdicts or not verdicts[row].authority:
                yield row

    def _verdicts(self, label: Label, lesson: Lesson) -> Iterator[tuple[int, Verdict]]:
        """A fact is stated by its nearest two mentions, and by its nearest two names.

        Its other pairs get no verdict.
        """
        document, ends = label.document, self.pool.ends["span"]
        facts = {(s, o) for s, name, o in document.relations if name == lesson.name}
        if document.undirected or lesson.property.symmetric:
            facts |= {(o, s) for s, o in facts}
        findings = [finding for finding in document.findings if finding.relation == lesson.name]
        doubtful = {f.triple[::2] for f in findings if f.doubtful}
        stated = {f.triple[::2]: f.stated_at for f in findings if f.stated_at}
        coverage = document.covers(lesson.name)
        stating: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)
        for row, subject, object_ in self.pool.entity_pairs(document):
            if subject is None or object_ is None:
                if document.pairs is None and coverage:
                    yield row, Verdict(False, coverage, label.authority)
            elif (subject, object_) in facts:
                start, end = stated.get((subject, object_), (0, len(document.text)))
                first, last = self.pool.ends["sentence"][row, 0]
                if first < end and start < last:
                    stating[subject, object_][row] = abs(ends[row, 0, 0] - ends[row, 1, 0])
            elif (subject, object_) in doubtful:
                yield row, Verdict(False, 0.0, label.authority)
            elif coverage and document.asks(subject, object_):
                yield row, Verdict(False, coverage, label.authority)
        for gaps in stating.values():
            named = [row for row in gaps if (ends[row] == self.pool.ends["name"][row]).all()]
            for rows in filter(None, (gaps, named)):
                yield min(rows, key=gaps.__getitem__), Verdict(True, 1.0, label.authority)


def _speaks_of(document: Analysis, lesson: Lesson) -> bool:
    return bool(document.covers(lesson.name)) or any(
        f[1] == lesson.name for f in document.relations
    )
