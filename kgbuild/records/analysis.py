"""What the stages learn of one document. Offsets count code points, end excluded."""

from dataclasses import dataclass
from typing import NamedTuple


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
