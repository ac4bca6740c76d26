"""kgbuild's own labelled documents, one a line."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any

from pydantic import BaseModel, Field, StrictBool

from kgbuild.labelled.formats.checks import (
    Fault,
    Id,
    Ids,
    Name,
    Notes,
    Text,
    at,
    checked_span,
    parse,
)
from kgbuild.labelled.formats.files import File
from kgbuild.records.analysis import (
    EVERY_OTHER,
    Analysis,
    Branch,
    Entity,
    Finding,
    Mention,
    Span,
    SpellWords,
)

_EXPECTED = (
    'A document is {"text": "...", "entities": [{"id": "a", "type": "Drug", "mentions": [[0, 7]]}],'
    ' "relations": [{"subject": "a", "predicate": "treats", "object": "b"}]}. It may also have id,'
    " date, other_mentions, complete_for, coverage, pairs, complete_types, undirected and, for your"
    " own keys, meta."
)


class _Strict(BaseModel, extra="forbid"):
    """A misspelt key would otherwise turn its labels into negatives."""

    meta: Any = None


class _Entity(_Strict):
    id: Id
    type: Name
    mentions: Annotated[list[tuple[int, int]], Field(min_length=1)]
    references: list[Span] = []
    knowledge: list[tuple[str, Id | None]] = []


class _Spell(_Strict):
    role: Span | None = None
    start: Span | None = None
    end: Span | None = None
    date: Span | None = None
    amount: Span | None = None
    ended: StrictBool = False


class _Relation(_Strict):
    subject: Id
    predicate: Name
    object: Id
    stated_at: Span | None = None
    qualifiers: list[_Spell] = []
    doubtful: StrictBool = False


class _Document(_Strict):
    id: Id | None = None
    text: Text
    date: Annotated[str, Field(pattern=r"^\d{4}(-\d\d){0,2}$")] | None = None
    entities: list[_Entity]
    other_mentions: list[tuple[int, int, Name]] = []
    relations: list[_Relation] = []
    complete_for: list[Name] | None = None
    coverage: dict[str, Annotated[float, Field(ge=0, le=1)]] | None = None
    pairs: list[tuple[Id, Id]] | None = None
    complete_types: tuple[Name, ...] | None = None
    undirected: StrictBool = False


def read(file: File, notes: Notes) -> Iterator[Analysis]:
    """If one document has references, or qualifiers, all of the file's are taken to be labelled."""
    documents = []
    for item in file.items():
        with at(item.where):
            documents.append(_convert(item.value, item.name))
    references = any(document.has_references for document in documents)
    qualifiers = any(document.has_qualifiers for document in documents)
    return (replace(d, has_references=references, has_qualifiers=qualifiers) for d in documents)


def _convert(item: Any, default_id: str) -> Analysis:
    given = parse(_Document, item, _EXPECTED)
    index = Ids[int]()
    for entity in given.entities:
        index.add(entity.id, len(index))
    spans = [span for entity in given.entities for span in entity.mentions + entity.references]
    for span in spans + [mention[:2] for mention in given.other_mentions]:
        checked_span(given.text, span)
    relations: dict[tuple[int, str, int], None] = {}
    findings = []
    for relation in given.relations:
        subject, object_ = index[relation.subject], index[relation.object]
        if finding := _finding(given.text, subject, relation, object_):
            findings.append(finding)
        twice = given.undirected and (object_, relation.predicate, subject) in relations
        if not (twice or relation.doubtful):
            relations[subject, relation.predicate, object_] = None
    pairs = frozenset((index[a], index[b]) for a, b in given.pairs or ())
    return Analysis(
        default_id if given.id is None else given.id,
        given.text,
        tuple(_entity(entity, index) for entity in given.entities),
        tuple(relations),
        _coverage(given),
        pairs=None if given.pairs is None else pairs,
        types=given.complete_types,
        undirected=given.undirected,
        has_references=any(entity.references for entity in given.entities),
        has_qualifiers=any(finding.spells for finding in findings),
        date=given.date,
        cues=tuple(Mention(*mention) for mention in given.other_mentions),
        findings=tuple(findings),
    )


def _finding(text: str, subject: int, given: _Relation, object_: int) -> Finding | None:
    spells = tuple(SpellWords(**spell.model_dump(exclude={"meta"})) for spell in given.qualifiers)
    spans = [span for spell in spells for span in spell.values.values()]
    spans += [given.stated_at] if given.stated_at else []
    for span in spans:
        checked_span(text, span)
    if not (spans or spells or given.doubtful):
        return None
    stated_at = (min(spans)[0], max(end for _, end in spans)) if spans else None
    return Finding(subject, given.predicate, object_, stated_at, spells, given.doubtful)


def _entity(given: _Entity, index: Ids[int]) -> Entity:
    branches = tuple(
        Branch(text, None if to is None else index[to]) for text, to in given.knowledge
    )
    mentions = tuple(dict.fromkeys(given.mentions))
    return Entity(given.type, mentions, branches, tuple(given.references))


def _coverage(given: _Document) -> dict[str, float]:
    if given.complete_for is None:
        return {EVERY_OTHER: 1.0} if given.coverage is None else given.coverage
    if given.coverage is not None:
        raise Fault(
            'both "complete_for" and "coverage" are given.\n'
            'Keep one: a predicate in "complete_for" has a coverage of 1.'
        )
    return dict.fromkeys(given.complete_for, 1.0)


def to_json(document: Analysis) -> dict[str, Any]:
    placed = {finding.triple for finding in document.findings if not finding.doubtful}
    plain = (Finding(*triple) for triple in document.relations if triple not in placed)
    line: dict[str, Any] = {
        "id": document.id,
        "text": document.text,
        "entities": [
            {"id": index, "type": entity.type, "mentions": entity.mentions}
            | _given(knowledge=entity.branches, references=entity.references)
            for index, entity in enumerate(document.entities)
        ],
        "relations": [
            {"subject": f.subject, "predicate": f.relation, "object": f.object}
            | _given(stated_at=f.stated_at, doubtful=f.doubtful)
            | _given(qualifiers=[_given(**spell._asdict()) for spell in f.spells])
            for f in (*plain, *document.findings)
        ],
    }
    if document.coverage != {EVERY_OTHER: 1.0}:
        line["coverage"] = document.coverage
    if document.pairs is not None:
        line["pairs"] = sorted(document.pairs)
    if document.types is not None:
        line["complete_types"] = document.types
    return line | _given(
        undirected=document.undirected, date=document.date, other_mentions=document.cues
    )


def _given(**values: object) -> dict[str, object]:
    return {name: value for name, value in values.items() if value}
