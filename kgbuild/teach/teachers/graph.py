"""The input graph as teacher: a sentence with two names that it relates may state that fact."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import permutations, product

import numpy as np

from kgbuild.english.literals import parse_date, parse_number
from kgbuild.english.spelling import keys_of
from kgbuild.errors import UsageError
from kgbuild.io.progress import log
from kgbuild.knowledge.index import KnowledgeIndex
from kgbuild.knowledge.spotting import spot
from kgbuild.records.analysis import Analysis
from kgbuild.teach.brief import Lesson
from kgbuild.teach.notebook import GRAPH
from kgbuild.teach.student import Student

End = int | str  # a node of the graph, or the value of a date or a number
Ends = tuple[End, End]

_AGREEMENT = 0.4  # of the median likeness to the other candidates


class GraphTeacher:
    name = GRAPH

    def __init__(self, index: KnowledgeIndex, lessons: Sequence[Lesson]) -> None:
        self._index = index
        self._predicates = {lesson.name: self._predicates_of(lesson) for lesson in lessons}
        self._lessons_between = lru_cache(100_000)(self._look_up)
        self._spotted = lru_cache(16)(lambda text: list(spot(index, text, 0, len(text))))
        if lacking := [x.property.label for x in lessons if not self._predicates[x.name]]:
            problem = (
                f"The input graph has no predicate for {', '.join(lacking)}. Its predicates "
                f"include {', '.join(f'{v.label} <{v.iri}>' for v in index.predicates()[:10])}.\n"
                'Name the relation as the graph does, or give it that IRI (in TOML, iri = "...").'
            )
            if len(lacking) == len(lessons):
                raise UsageError(problem)
            log.warning("%s", problem)

    def is_wanted(self, passage: Analysis) -> bool:
        nodes = {name.node for *_, names in self._spotted(passage.text) for name in names}
        return any(self._lessons_between(*pair) for pair in permutations(nodes, 2))

    def label(self, student: Student) -> Iterator[Analysis]:
        """The student keeps the candidates that agree with each other, and with its examples."""
        pool = student.pool
        candidates: dict[str, dict[int, Ends]] = {x.name: {} for x in student.lessons}
        for row in np.flatnonzero(pool.stands_for).tolist():
            ends = (
                self._nodes(pool.passage(row).text, *s) for s in pool.ends["name"][row].tolist()
            )
            for pair in product(next(ends), next(ends)):
                for name in self._lessons_between(*pair):
                    candidates[name][row] = pair
        for lesson in student.lessons:
            allowed = pool.allows(lesson)
            facts = {row: pair for row, pair in candidates[lesson.name].items() if allowed[row]}
            kept = _agreeing(student, lesson, facts) if facts else []
            log.info(
                "%s: the input graph relates %d pairs in these passages, and %d of them agree.",
                *(lesson.property.label, len(facts), len(kept)),
            )
            yield from (pool.labelled(row, lesson, holds=True) for row in kept)

    def _predicates_of(self, lesson: Lesson) -> list[tuple[str, bool]]:
        """Each with whether it runs from the object to the subject."""
        prop, same = lesson.property, self._index.same_predicates
        straight = self._index.predicates_named(prop.label).union(
            *(same(iri, "") for iri in (prop.iri, *prop.equivalents))
        )
        turned = set().union(*(same(iri, "") for iri in prop.inverses))
        turned |= straight if prop.symmetric else set()
        return [*((iri, False) for iri in straight), *((iri, True) for iri in turned)]

    def _look_up(self, subject: End, object_: End) -> list[str]:
        one, other = (e if isinstance(e, str) else self._index.iri(e) for e in (subject, object_))
        return [
            name
            for name, predicates in self._predicates.items()
            if any(
                self._index.holds(other, iri, one) if turned else self._index.holds(one, iri, other)
                for iri, turned in predicates
            )
        ]

    def _nodes(self, text: str, start: int, end: int) -> Sequence[End]:
        """Those of this name, or of a name of the graph that it overlaps, and any value."""
        value = parse_date(text[start:end]) or parse_number(text[start:end])
        names = [name for key in keys_of(text[start:end]) for name in self._index.names(key)]
        spotted = (some for a, b, some in self._spotted(text) if a < end and start < b)
        nodes = sorted({name.node for name in names or next(spotted, [])})
        return [*nodes, value[0]] if value else nodes


def _agreeing(student: Student, lesson: Lesson, facts: dict[int, Ends]) -> list[int]:
    """A candidate is set against those of other facts, as its own share its names."""
    known = [row for row, verdict in student.verdicts[lesson.name].items() if verdict.holds]
    numbers = {pair: number for number, pair in enumerate(dict.fromkeys(facts.values()))}
    groups = np.array([*map(numbers.get, facts.values()), *range(-len(known), 0)])
    rows = np.array([*facts, *known])
    likeness = student.space.likeness_to_others(rows, groups)[: len(facts)]
    best: dict[tuple[str, Ends], int] = {}  # a sentence states a fact once
    for place in np.argsort(likeness, kind="stable").tolist():
        if likeness[place] > max(_AGREEMENT * np.median(likeness), 0):
            row = int(rows[place])
            best[student.pool.sentence(row), facts[row]] = row
    return sorted(best.values())
