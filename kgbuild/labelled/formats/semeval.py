"""SemEval-2010 Task 8: a sentence with two marked nominals, then its label."""

import re
from collections.abc import Iterator

from kgbuild.labelled.formats.checks import Fault, Notes, at, checked_span, short
from kgbuild.labelled.formats.files import File
from kgbuild.records.analysis import Analysis, Entity, Triple

TYPE = "Nominal"
OPENING = re.compile(r"\s*\d+[\t ][^\n]*</?e[12]>")
_SENTENCE = re.compile(r'(\d+)\s+(?:"(.*)"|(.*))')
_TAG = re.compile(r"</?e[12]>")
_LABEL = re.compile(r"(.+?)\s*\(e([12]),\s*e(?!\2)[12]\)")
_LABELS = "Each sentence is followed by a line with Relation(e1,e2), Relation(e2,e1) or Other."


def read(file: File, notes: Notes) -> Iterator[Analysis]:
    lines = (pair for pair in file.lines() if not pair[1].lstrip().startswith("Comment"))
    for where, line in lines:
        with at(where):
            number, text, entities = _sentence(line.strip())
            label_where, label = next(lines, (where, ""))
            if not label or _TAG.search(label):
                raise Fault(f"this sentence has no label.\n{_LABELS}")
        with at(label_where):
            relations = _relations(label.strip())
        yield Analysis(number, text, entities, relations, pairs=frozenset({(0, 1)}))


def _sentence(line: str) -> tuple[str, str, tuple[Entity, ...]]:
    match = _SENTENCE.fullmatch(line)
    if not match or sorted(_TAG.findall(line)) != ["</e1>", "</e2>", "<e1>", "<e2>"]:
        raise Fault(
            f"{short(line)} is not a marked sentence.\n"
            'Write a number, a tab and "a sentence with <e1>one</e1> and <e2>another</e2>".'
        )
    marked = match[2] or match[3]
    text = _TAG.sub("", marked)
    offsets = {tag[0]: len(_TAG.sub("", marked[: tag.start()])) for tag in _TAG.finditer(marked)}
    spans = [(offsets[f"<{name}>"], offsets[f"</{name}>"]) for name in ("e1", "e2")]
    return match[1], text, tuple(Entity(TYPE, (checked_span(text, span),)) for span in spans)


def _relations(label: str) -> tuple[Triple, ...]:
    if label == "Other":
        return ()
    if not (match := _LABEL.fullmatch(label)):
        raise Fault(f"{short(label)} is not a label.\n{_LABELS}")
    return ((0, match[1], 1),) if match[2] == "1" else ((1, match[1], 0),)
