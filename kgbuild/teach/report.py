"""What the student has learnt of each relation, for the user to check."""

from dataclasses import dataclass

import numpy as np

from kgbuild.models.folder import LEAST_TRUSTED
from kgbuild.teach.brief import Lesson
from kgbuild.teach.precision import precision
from kgbuild.teach.student import Student
from kgbuild.teach.terminal import harmless

SHOWN = 5
_LEAST_KEPT = 0.2  # by a person's labels; a mere guess is no reason to throw a relation away
_ADVICE = "Answer more questions, take examples from the corpus, or raise --passages."


@dataclass(frozen=True)
class Outcome:
    lesson: Lesson
    problem: str = ""  # why it was not learnt
    precision: float = 0
    found: int = 0  # distinct facts in the passages that were read
    samples: tuple[tuple[str, ...], ...] = ()  # a subject, an object and their sentence
    basis: str = ""  # of the estimate, in words

    def __str__(self) -> str:
        label = self.lesson.property.label
        if self.problem:
            lines = [f"{label}: NOT LEARNT, and left out of the model. {self.problem}"]
        else:
            estimate = f"estimated precision {self.precision:.2f} {self.basis}".rstrip()
            lines = [f"{label}: {self.found:,} facts found, {estimate}"]
            if self.precision < LEAST_TRUSTED:
                lines.append("  NOT LEARNT WELL: most of its facts may be wrong. Label more.")
        for subject, object_, sentence in (map(harmless, sample) for sample in self.samples):
            lines += [f"  {subject} -> {object_}", f"      {sentence}"]
        return "\n".join(lines)


def outcome_of(student: Student, lesson: Lesson) -> Outcome:
    if not student.has_a_fact(lesson):
        return Outcome(lesson, "It has no example or label with both ends in one sentence.")
    pool, scores = student.pool, student.scores(lesson)
    named = (pool.ends["type"] >= 0).all(1)
    rows = np.flatnonzero(named & (pool.stands_for > 0) & (scores > 0))
    ranked = rows[np.argsort(scores[rows], kind="stable")].tolist()
    facts = sorted({pool.names(row): row for row in ranked}.values(), key=lambda row: -scores[row])
    if not facts:
        read = f"None of the {len(pool.passages):,} passages that were read seems to state it."
        return Outcome(lesson, f"{read} {_ADVICE}")
    share, checked = precision(student, lesson, scores[facts])
    problem = f"Its estimated precision is {share:.2f}. {_ADVICE}" * bool(
        checked and share < _LEAST_KEPT
    )
    # From the surest to the least sure, as the best five would flatter it.
    spread = [some[len(some) // 2] for some in np.array_split(facts, min(SHOWN, len(facts)))]
    samples = tuple((*pool.names(row), pool.marked(row)) for row in spread)
    basis = f"(from labels on {checked:,} sentences)" if checked else "(a guess, with no answers)"
    return Outcome(lesson, problem, share, len(facts), samples, basis)
