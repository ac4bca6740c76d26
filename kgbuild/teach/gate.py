"""Has the tagger's gate let through the sentences that may state a taught relation."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from random import Random

import numpy as np

from kgbuild.english.sentences import split_sentences
from kgbuild.extract.gating import fit_gate
from kgbuild.records.analysis import Analysis, Finding, Span
from kgbuild.teach.brief import Lesson
from kgbuild.teach.student import Student

_NEARLY = -1.5  # a pair's logit from which its sentence must be read, as thresholds can be lowered
_STATING, _OTHERS = 300, 500  # the most passages with such a pair, and with none
_MISSES = 0.02  # of those sentences
_CHARACTERS = 1000  # a gate works in long texts, so it is fitted to passages joined to this length


def add_gate(tagger: Path, student: Student, lesson: Lesson) -> None:
    pool = student.pool
    stated: dict[str, set[Span]] = {}
    for row in np.flatnonzero((student.scores(lesson) > _NEARLY) & (pool.stands_for > 0)).tolist():
        start, end = pool.ends["span"][row, 0].tolist()
        stated.setdefault(pool.passage(row).text, set()).add((start, end))
    passages = Random(0).sample(pool.passages, len(pool.passages))
    chosen = [passage for passage in passages if passage.text in stated][:_STATING]
    chosen += [passage for passage in passages if passage.text not in stated][:_OTHERS]
    Random(0).shuffle(chosen)
    texts = [_joined(some, stated, lesson.name) for some in _runs(chosen)]
    types = sorted({name for pair in lesson.type_pairs for name in pair})
    fit_gate(tagger, lesson.name, texts, misses=_MISSES, types=types)


def _runs(passages: Sequence[Analysis]) -> Iterator[list[Analysis]]:
    run: list[Analysis] = []
    for passage in passages:
        if sum(len(one.text) for one in run) >= _CHARACTERS:
            yield run
            run = []
        run.append(passage)
    yield run


def _joined(passages: Sequence[Analysis], stated: Mapping[str, set[Span]], name: str) -> Analysis:
    bodies = [passage.text[passage.body :] + "\n\n" for passage in passages]
    findings = (
        Finding(0, name, 1, (at + start - passage.body, at + end - passage.body))
        for passage, at in zip(passages, accumulate([0, *map(len, bodies)]), strict=False)
        for start, end in stated.get(passage.text, ())
        if start >= passage.body
    )
    text = "".join(bodies)
    return Analysis("", text, sentences=split_sentences(text), findings=tuple(findings))
