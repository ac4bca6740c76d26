"""Estimates how many of a relation's facts are right."""

import numpy as np

from kgbuild.teach.brief import Lesson
from kgbuild.teach.logistic import sigmoid
from kgbuild.teach.notebook import PERSON
from kgbuild.teach.student import Student

# Where a corpus does state the relation, its best facts stand far above the threshold. On FewRel,
# with no answers, half of the facts were right when the best ten had this mean logit.
_BEST, _EVEN = 10, 3.5
_SLOPE = 0.6  # of the odds of being right, against the logit
_DOUBT = 1.5  # the standard deviation of those odds, before any answer
_FOLDS = 5


def precision(student: Student, lesson: Lesson, logits: np.ndarray) -> tuple[float, int]:
    """For facts with these logits. Also how many sentences a person judged.

    Each of a person's verdicts is set against a fit that has not seen its sentence.
    """
    standing = np.clip(np.sort(logits)[-_BEST:].mean() - _EVEN, -_DOUBT, _DOUBT)
    guess = standing - _SLOPE * logits.mean()
    verdicts, sentences = student.verdicts[lesson.name], student.pool.sentences
    judged = [row for row, v in verdicts.items() if v.authority >= PERSON and v.weight == 1]
    checked = np.unique(sentences[judged])
    unseen, holds = [], []
    for fold in (set(checked[first::_FOLDS].tolist()) for first in range(_FOLDS)):
        rest = {row: verdict for row, verdict in verdicts.items() if sentences[row] not in fold}
        if fold and any(verdict.holds for verdict in rest.values()):
            scores = student.fit_to(lesson, rest).scores
            rows = [row for row in judged if sentences[row] in fold]
            unseen += scores[rows].tolist()
            holds += [verdicts[row].holds for row in rows]
    offsets = np.linspace(-10, 10, 201)[:, None]
    odds = (_SLOPE * np.array(unseen) + offsets) * np.where(holds, 1, -1)
    surprise = np.logaddexp(0, -odds).sum(1) + ((offsets[:, 0] - guess) / _DOUBT) ** 2 / 2
    return float(sigmoid(_SLOPE * logits + offsets[surprise.argmin()]).mean()), len(checked)
