"""The user as teacher: one key for each sentence that the student is unsure of."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from kgbuild.records.analysis import Analysis, Finding
from kgbuild.teach.brief import Lesson
from kgbuild.teach.notebook import USER, Label
from kgbuild.teach.pool import Pool
from kgbuild.teach.student import Student

Answer = Literal["yes", "no", "turned", "skip", "back", "enough"]
_ALIKE = 40  # two sentences are one question if they agree to this many characters from the names


class Question(NamedTuple):
    lesson: Lesson
    pool: Pool
    row: int
    number: int
    total: int


@dataclass
class UserTeacher:
    ask: Callable[[Question], Answer]
    questions: int  # for each lesson, with those of earlier runs
    earlier: Sequence[Label]
    name: str = USER

    def label(self, student: Student) -> Iterator[Analysis]:
        for lesson in student.lessons:
            yield from self._lesson(student, lesson)

    def _lesson(self, student: Student, lesson: Lesson) -> Iterator[Analysis]:
        pool, asked = student.pool, set()
        for by, document in self.earlier:
            if by == USER and document.covers(lesson.name):
                rows = (row for row, *ends in pool.entity_pairs(document) if None not in ends)
                asked |= {_key(pool, row) for row in rows}
        history: list[int] = []
        again = None
        while len(asked) < self.questions:
            unasked = (row for row in student.unsure(lesson) if _key(pool, row) not in asked)
            if (row := next(unasked, None) if again is None else again) is None:
                return
            answer = self.ask(Question(lesson, pool, row, len(asked) + 1, self.questions))
            if answer == "enough":
                return
            if answer == "back":
                again = history.pop() if history else row
                asked.discard(_key(pool, again))
                continue
            again = None
            asked.add(_key(pool, row))
            history.append(row)
            document = pool.labelled(row, lesson, answer in ("yes", "turned"), answer == "turned")
            doubts = (Finding(end, lesson.name, 1 - end, doubtful=True) for end in (0, 1))
            yield replace(document, findings=tuple(doubts)) if answer == "skip" else document


def _key(pool: Pool, row: int) -> str:
    """Equal for a pair in both directions, and in boilerplate that differs only in its figures."""
    words = re.sub(r"[\W\d]+", "", pool.marked(row, _ALIKE))
    return repr([words, sorted(pool.names(row))])
