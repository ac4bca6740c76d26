"""Who labels the passages. A teacher is a module here, with a class that follows `Teacher`."""

from collections.abc import Iterator
from typing import Protocol

from kgbuild.records.analysis import Analysis
from kgbuild.teach.student import Student


class Teacher(Protocol):
    name: str  # saved with each of its labels

    def label(self, student: Student) -> Iterator[Analysis]:
        """Labels of passages from `student.pool`, on the relations of `student.lessons`.

        Each is saved and learnt before the next is asked for, so it can sharpen the next choice.
        """
