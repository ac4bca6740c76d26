"""Labelled documents as tasks for Label Studio, where a person can check and correct them."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

from lxml.builder import E
from lxml.etree import tostring

from kgbuild.records.analysis import Analysis, Span, Triple


def labelling_config(types: Iterable[str], relations: Iterable[str]) -> str:
    view = E.View(
        E.Relations(*(E.Relation(value=name) for name in relations)),
        E.Labels(*(E.Label(value=name) for name in types), name="label", toName="text"),
        E.Text(name="text", value="$text", saveTextResult="yes"),
    )
    return tostring(view, encoding="unicode", pretty_print=True)


def task_of(document: Analysis, author: str) -> dict[str, Any]:
    """The labels are a prediction, so an export holds only the tasks that someone has checked."""
    results = [*_regions(document), *(_relation(document, fact) for fact in document.relations)]
    return {
        "data": {"text": document.text, "document": document.id},
        "predictions": [{"model_version": author, "result": results}],
    }


def _regions(document: Analysis) -> Iterator[dict[str, Any]]:
    for start, end, kind in {mention[:2]: mention for mention in document.mentions}.values():
        value = {"start": start, "end": end, "text": document.text[start:end], "labels": [kind]}
        names = {"id": _id((start, end)), "from_name": "label", "to_name": "text"}
        yield names | {"type": "labels", "value": value}


def _relation(document: Analysis, fact: Triple) -> dict[str, Any]:
    """Drawn between the two nearest mentions."""
    pairs = product(document.entities[fact[0]].mentions, document.entities[fact[2]].mentions)
    subject, object_ = min(pairs, key=lambda pair: abs(pair[0][0] - pair[1][0]))
    ends = {"from_id": _id(subject), "to_id": _id(object_)}
    return ends | {"type": "relation", "direction": "right", "labels": [fact[1]]}


def _id(span: Span) -> str:
    return f"m{span[0]}-{span[1]}"
