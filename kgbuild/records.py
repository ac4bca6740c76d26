"""What passes from one stage to the next. Offsets count code points, end excluded."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

FORMAT_VERSION = 2  # of graph files; rises when a reader of the old ones would misread the new


@dataclass(frozen=True, slots=True)
class Document:
    """One text. `id` is its path within the corpus, and for a record `#` and its id or number."""

    id: str
    text: str
    fields: Mapping[str, str] = field(default_factory=dict)
    pages: tuple[int, ...] = ()  # the offset at which each page starts
    title: str | None = None
    date: str | None = None  # 2019, 2019-03 or 2019-03-04
    url: str | None = None


@dataclass(frozen=True, slots=True)
class Skip:
    """A file, record or document that gave nothing.

    `reason` is one of a few fixed phrases, so that skips add up; `detail` says how to go on.
    """

    document: str
    reason: str
    detail: str = ""


class Sentence(NamedTuple):
    start: int
    end: int
    opens_paragraph: bool


class Mention(NamedTuple):
    start: int
    end: int
    type: str


class Branch(NamedTuple):
    """A fact of the input graph in words, such as "capital of France"."""

    text: str
    target: int | None = None  # the document's own entity that it points to, if any


@dataclass(frozen=True, slots=True)
class Entity:
    """The mentions of one thing in one document, with what the input graph says of it."""

    type: str
    mentions: tuple[tuple[int, int], ...]
    branches: tuple[Branch, ...] = ()  # most relevant first


class Score(NamedTuple):
    """A relation between two of a document's entities, and the mentions that state it."""

    subject: int
    relation: int
    object: int
    logit: float
    subject_span: tuple[int, int]
    object_span: tuple[int, int]


class Link(NamedTuple):
    """The node of the input graph that an entity is."""

    iri: str
    label: str
    branches: tuple[Branch, ...] = ()


@dataclass(frozen=True, slots=True)
class Named:
    """One document's entity, with what identifies it in other documents."""

    type: str
    label: str
    mentions: tuple[tuple[int, int], ...]
    names: tuple[str, ...] = ()  # each way that it is written, sorted
    qualifier: str = ""  # "Texas", for "Paris, Texas"
    value: str | None = None  # with `datatype`, for a date or a number
    datatype: str | None = None
    link: Link | None = None


@dataclass(frozen=True, slots=True)
class Node:
    """An entity of the graph. `type` is the label of its class; `type_iri` may be unknown."""

    iri: str
    label: str
    type: str
    type_iri: str | None = None
    aliases: tuple[str, ...] = ()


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

    def to_json(self) -> dict[str, Any]:
        names = {"subject_name": self.subject_name, "object_name": self.object_name}
        about = {"title": self.title, "date": self.date, "url": self.url}
        return (
            {"source": self.source, "document": self.document, "start": self.start}
            | {"end": self.end, "text": self.text, "subject": list(self.subject)}
            | {"object": list(self.object), "confidence": self.confidence}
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

    @property
    def from_input_graph(self) -> bool:
        return not self.evidence

    def to_json(self) -> dict[str, Any]:
        """As one line of a `.jsonl` target."""
        return {
            "subject": _end(self.subject),
            "predicate": {"iri": self.predicate.iri, "label": self.predicate.label},
            "object": _end(self.object),
            "confidence": self.confidence,
            "support": self.support,
            "known": self.known,
            "evidence": [evidence.to_json() for evidence in self.evidence],
            "format": FORMAT_VERSION,
        } | ({"origin": "input graph"} if self.from_input_graph else {})


def _end(end: Node | Value) -> dict[str, Any]:
    if isinstance(end, Value):
        return {"value": end.value, "datatype": end.datatype, "label": end.label}
    aliases = {"aliases": list(end.aliases)} if end.aliases else {}
    return {"iri": end.iri, "label": end.label, "type": end.type} | aliases
