"""The graph, as the Python API and the targets see it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

XSD = "http://www.w3.org/2001/XMLSchema#"
FORMAT_VERSION = 2  # of graph files; rises when a reader of the old ones would misread the new
USER = "(user)"  # the source of the evidence for a fact that a correction adds


@dataclass(frozen=True, slots=True)
class Node:
    """An entity of the graph. `type` is the label of its class; `type_iri` may be unknown."""

    iri: str
    label: str
    type: str
    type_iri: str | None = None
    aliases: tuple[str, ...] = ()
    same_as: tuple[str, ...] = ()  # the IRIs that were joined into this one


@dataclass(frozen=True, slots=True)
class Value:
    """A literal object. `label` is how the text wrote it."""

    value: str
    datatype: str
    label: str


@dataclass(frozen=True, slots=True)
class Predicate:
    iri: str
    label: str


@dataclass(frozen=True, slots=True)
class Amount:
    value: int | float
    currency: str | None = None  # an ISO 4217 code

    def to_json(self) -> dict[str, Any]:
        return {"value": self.value} | ({"currency": self.currency} if self.currency else {})


@dataclass(frozen=True, slots=True)
class Spell:
    """One set of a fact's qualifiers. A date is as exact as the text: 2019, 2019-03, 2019-03-04."""

    role: str | None = None
    start: str | None = None
    end: str | None = None
    ended: bool = False
    date: str | None = None
    amount: Amount | None = None

    @property
    def is_over(self) -> bool:
        return self.ended or bool(self.end)

    def to_json(self) -> dict[str, Any]:
        """Without what is empty."""
        said = {"role": self.role, "start": self.start, "end": self.end, "ended": self.ended}
        event = {"date": self.date, "amount": self.amount and self.amount.to_json()}
        return {name: value for name, value in (said | event).items() if value}

    @classmethod
    def from_json(cls, said: Mapping[str, Any]) -> "Spell":
        if not (amount := said.get("amount")):
            return cls(**said)
        value = amount["value"]  # 5.0 and 5 are one sum, which must be written one way
        exact = Amount(int(value) if value == int(value) else value, amount.get("currency"))
        return cls(**{**said, "amount": exact})


def spells_from_json(text: str | None) -> tuple[Spell, ...]:
    return tuple(map(Spell.from_json, json.loads(text))) if text else ()


@dataclass(frozen=True, slots=True)
class Evidence:
    """Where one document states a fact. `text` is the document's text from `start` to `end`.

    `subject` and `object` lie within it. A name that stands further off is at `subject_name` or
    `object_name`.
    """

    source: str
    document: str
    start: int
    end: int
    text: str
    subject: tuple[int, int]
    object: tuple[int, int]
    confidence: float
    page: int | None = None
    fields: Mapping[str, str] = field(default_factory=dict)
    title: str | None = None
    date: str | None = None
    url: str | None = None
    subject_name: tuple[int, int] | None = None
    object_name: tuple[int, int] | None = None
    qualifiers: tuple[Spell, ...] = ()  # what this text says

    def to_json(self) -> dict[str, Any]:
        names = {"subject_name": self.subject_name, "object_name": self.object_name}
        about = {"title": self.title, "date": self.date, "url": self.url}
        return (
            {"source": self.source, "document": self.document, "start": self.start}
            | {"end": self.end, "text": self.text, "subject": list(self.subject)}
            | {"object": list(self.object), "confidence": self.confidence}
            | {"qualifiers": [spell.to_json() for spell in self.qualifiers]}
            | ({} if self.page is None else {"page": self.page})
            | ({"fields": dict(self.fields)} if self.fields else {})
            | {key: value for key, value in about.items() if value}
            | {key: list(span) for key, span in names.items() if span}
        )


@dataclass(frozen=True, slots=True)
class Fact:
    """A triple with its evidence, best first. One copied from the input graph has none."""

    subject: Node
    predicate: Predicate
    object: Node | Value
    confidence: float
    support: int
    known: bool
    evidence: tuple[Evidence, ...]
    qualifiers: tuple[Spell, ...] = ()  # those of all its evidence, joined
    conflict: bool = False  # another fact, or the input graph, contradicts it
    # The earliest and latest date among the documents of all its evidence.
    first_seen: str | None = None
    last_seen: str | None = None

    @property
    def ended(self) -> bool:
        """Whether it has spells, and each has ended or has an end."""
        return bool(self.qualifiers) and all(spell.is_over for spell in self.qualifiers)

    @property
    def from_input_graph(self) -> bool:
        return not self.evidence

    @property
    def origin(self) -> str | None:
        """Who vouches for it, if not the documents alone."""
        if self.from_input_graph:
            return "input graph"
        return "user" if any(evidence.source == USER for evidence in self.evidence) else None

    def to_json(self) -> dict[str, Any]:
        """As one line of a `.jsonl` target."""
        origin = {"origin": self.origin} if self.origin else {}
        marks: dict[str, Any] = origin | ({"conflict": True} if self.conflict else {})
        if self.first_seen:
            marks |= {"first_seen": self.first_seen, "last_seen": self.last_seen}
        return {
            "subject": _end(self.subject),
            "predicate": {"iri": self.predicate.iri, "label": self.predicate.label},
            "object": _end(self.object),
            "confidence": self.confidence,
            "support": self.support,
            "known": self.known,
            "qualifiers": [spell.to_json() for spell in self.qualifiers],
            "evidence": [evidence.to_json() for evidence in self.evidence],
            "format": FORMAT_VERSION,
        } | marks


def _end(end: Node | Value) -> dict[str, Any]:
    if isinstance(end, Value):
        return {"value": end.value, "datatype": end.datatype, "label": end.label}
    others = {"aliases": end.aliases, "same_as": end.same_as}
    lists = {key: list(values) for key, values in others.items() if values}
    return {"iri": end.iri, "label": end.label, "type": end.type} | lists
