"""kgbuild's own labelled documents, one a line."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BaseModel, Field, StrictBool

from kgbuild.labelled.document import EVERY_OTHER, Labelled
from kgbuild.labelled.formats.checks import (
    Fault,
    Id,
    Name,
    Notes,
    Text,
    at,
    check_new,
    check_span,
    find,
    parse,
)
from kgbuild.labelled.formats.files import File
from kgbuild.records.analysis import Branch, Entity

_EXPECTED = (
    'A document is {"text": "...", "entities": [{"id": "a", "type": "Drug", "mentions": [[0, 7]]}],'
    ' "relations": [{"subject": "a", "predicate": "treats", "object": "b"}]}. It may also have id,'
    " complete_for, coverage, pairs, complete_types, undirected and, for your own keys, meta."
)


class _Strict(BaseModel, extra="forbid"):
    """A misspelt key would otherwise turn its labels into negatives."""

    meta: Any = None


class _Entity(_Strict):
    id: Id
    type: Name
    mentions: Annotated[list[tuple[int, int]], Field(min_length=1)]
    knowledge: list[tuple[str, Id | None]] = []


class _Relation(_Strict):
    subject: Id
    predicate: Name
    object: Id


class _Document(_Strict):
    id: Id | None = None
    text: Text
    entities: list[_Entity]
    relations: list[_Relation] = []
    complete_for: list[Name] | None = None
    coverage: dict[str, Annotated[float, Field(ge=0, le=1)]] | None = None
    pairs: list[tuple[Id, Id]] | None = None
    complete_types: tuple[Name, ...] | None = None
    undirected: StrictBool = False


def read(file: File, notes: Notes) -> Iterator[Labelled]:
    for item in file.items():
        with at(item.where):
            yield convert(item.value, f"{file.name}:{item.number}")


def convert(item: Any, default_id: str = "") -> Labelled:
    given = parse(_Document, item, _EXPECTED)
    index: dict[str, int] = {}
    for entity in given.entities:
        check_new(index, entity.id)
        index[entity.id] = len(index)
        for span in entity.mentions:
            check_span(given.text, span)
    relations: dict[tuple[int, str, int], None] = {}
    for relation in given.relations:
        subject, object_ = find(index, relation.subject), find(index, relation.object)
        if not (given.undirected and (object_, relation.predicate, subject) in relations):
            relations[subject, relation.predicate, object_] = None
    pairs = frozenset((find(index, a), find(index, b)) for a, b in given.pairs or ())
    return Labelled(
        default_id if given.id is None else given.id,
        given.text,
        tuple(_entity(entity, index) for entity in given.entities),
        tuple(relations),
        _coverage(given),
        pairs=None if given.pairs is None else pairs,
        types=given.complete_types,
        undirected=given.undirected,
    )


def _entity(given: _Entity, index: dict[str, int]) -> Entity:
    branches = tuple(
        Branch(text, None if target is None else find(index, target))
        for text, target in given.knowledge
    )
    return Entity(given.type, tuple(dict.fromkeys(given.mentions)), branches)


def _coverage(given: _Document) -> dict[str, float]:
    if given.complete_for is None:
        return {EVERY_OTHER: 1.0} if given.coverage is None else given.coverage
    if given.coverage is not None:
        raise Fault(
            'both "complete_for" and "coverage" are given.\n'
            'Keep one: a predicate in "complete_for" has a coverage of 1.'
        )
    return dict.fromkeys(given.complete_for, 1.0)
