"""What the student has learnt of each relation, for the user to check."""

from dataclasses import dataclass

import numpy as np

from kgbuild.teach.brief import Lesson
from kgbuild.teach.fit import sigmoid
from kgbuild.teach.student import Student
from kgbuild.teach.terminal import harmless

SHOWN = 5
_LEAST_PRECISION = 0.4


@dataclass(frozen=True)
class Outcome:
    lesson: Lesson
    problem: str = ""  # why it was not learnt
    precision: float = 0
    found: int = 0  # distinct facts in the passages that were read
    samples: tuple[tuple[str, ...], ...] = ()  # a subject, an object and their sentence

    def __str__(self) -> str:
        label = self.lesson.property.label
        if self.problem:
            return f"{label}: NOT LEARNT, and left out of the model. {self.problem}"
        lines = [f"{label}: {self.found:,} facts found, estimated precision {self.precision:.2f}"]
        if self.precision < _LEAST_PRECISION:
            lines[0] += ". BARELY LEARNT: check the labels, or raise --passages."
        for subject, object_, sentence in (map(harmless, sample) for sample in self.samples):
            lines += [f"  {subject} -> {object_}", f"      {sentence}"]
        return "\n".join(lines)


def outcome_of(student: Student, lesson: Lesson) -> Outcome:
    if not student.has_a_fact(lesson):
        return Outcome(
            lesson, "No example or label has both of its ends in one sentence. Add some."
        )
    pool, scores = student.pool, student.fit(lesson).scores
    named = (pool.ends["type"] >= 0).all(1)
    rows = np.flatnonzero(pool.allows(lesson) & named & (pool.stands_for > 0) & (scores > 0))
    rows = rows[np.argsort(scores[rows], kind="stable")]
    facts = sorted({pool.names(row): row for row in rows}.values(), key=lambda row: -scores[row])
    if not facts:
        return Outcome(
            lesson,
            f"None of the {len(pool.passages):,} passages that were read seems to state it. "
            "Answer more questions, take examples from the corpus, or raise --passages.",
        )
    precision = float(sigmoid(scores[facts]).mean())
    if precision < _LEAST_PRECISION:
        advice = "Answer more questions, or give more examples."
        return Outcome(lesson, f"Its estimated precision is {precision:.2f}. {advice}")
    # From the surest to the least sure, as the best five would flatter it.
    spread = [some[len(some) // 2] for some in np.array_split(facts, min(SHOWN, len(facts)))]
    samples = tuple((*pool.names(row), pool.marked(row)) for row in spread)
    return Outcome(lesson, "", precision, len(facts), samples)
