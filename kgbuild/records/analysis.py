"""What is known of one document, from its stages or its labels. Offsets count code points."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Span = tuple[int, int]  # the end is excluded
Triple = tuple[int, str, int]  # two entities by index, and their relation
Kind = Literal["person", "organisation", "place", "date", "number", "other"]
Kinds = Mapping[str, Kind]  # by entity type

LITERAL_KINDS = ("date", "number")
REFERENCE, ROLE = "Reference", "Role"  # the types of mention that never become entities
QUALIFIERS = ("role", "start", "end", "date", "amount")  # those that have words for a value
EVERY_OTHER = "*"
_SHORT_TEXT = 2500  # characters; few of DocRED's documents are longer


class Sentence(NamedTuple):
    start: int
    end: int
    opens_paragraph: bool


class Mention(NamedTuple):
    start: int
    end: int
    type: str


class Doubt(NamedTuple):
    """A mention of which the tagger is not sure."""

    start: int
    end: int
    chance: float  # that its edges and its type are right


class Branch(NamedTuple):
    """A fact of the input graph in words, such as "capital of France"."""

    text: str
    target: int | None = None  # the document's own entity that it points to, if any


class Term(NamedTuple):
    """Words that the input graph has as a name. The tagger decides whether they are one here."""

    start: int
    end: int
    branches: tuple[str, ...] = ()  # what the graph says of it, its type first


class Link(NamedTuple):
    """The node of the input graph that an entity is."""

    iri: str
    label: str
    branches: tuple[Branch, ...] = ()


@dataclass(frozen=True, slots=True)
class Entity:
    """One thing in one document. The link stage adds what identifies it, from `label` on."""

    type: str
    mentions: tuple[Span, ...]
    branches: tuple[Branch, ...] = ()  # most relevant first
    references: tuple[Span, ...] = ()  # "she", "the Company"
    label: str = ""
    kind: Kind = "other"
    names: tuple[str, ...] = ()  # each way that it is written, sorted
    within: str = ""  # "Texas", for "Paris, Texas"
    former_labels: tuple[str, ...] = ()  # from which earlier versions made its keys
    value: str | None = None  # with `datatype`, for a date or a number
    datatype: str | None = None
    link: Link | None = None


class Slot(NamedTuple):
    """A mention's place among a passage's tokens."""

    first: int
    last: int  # excluded
    sentence: int
    entity: int  # an index into `Analysis.participants`
    type: str
    span: Span  # in the document's text
    repeat: bool = False  # whether the document has had this very sentence before
    room: Span = (0, 0)  # how many tokens of its sentence come before it, and after it
    carried: bool = False  # a name put before the passage, without the rest of its sentence


@dataclass(frozen=True, slots=True)
class Passage:
    """What the relation network reads in one pass."""

    tokens: list[int]
    slots: list[Slot]  # in reading order
    branches: Sequence[tuple[int, list[int]]] = ()  # (slot, tokens), for K-BERT


class Pair(NamedTuple):
    """Two mentions, scored for a relation or for one of the network's other channels."""

    subject: Slot
    channel: str
    object: Slot
    logit: float

    @property
    def sentence(self) -> int:
        """The one that states the fact: that of the later mention."""
        return max(self.subject.sentence, self.object.sentence)


class SpellWords(NamedTuple):
    """Where the text gives the qualifiers of one spell of a fact."""

    role: Span | None = None
    start: Span | None = None
    end: Span | None = None
    date: Span | None = None
    amount: Span | None = None
    ended: bool = False

    @property
    def values(self) -> dict[str, Span]:
        return {name: span for name in QUALIFIERS if (span := getattr(self, name))}


@dataclass(frozen=True, slots=True)
class Finding:
    """A fact as one place in the text states it."""

    subject: int
    relation: str
    object: int
    stated_at: Span | None = None  # within the sentences that state it
    spells: tuple[SpellWords, ...] = ()
    doubtful: bool = False  # a label that is neither required nor wrong
    logit: float = math.inf
    words: tuple[Span, Span] | None = None  # that stand for the subject and the object

    @property
    def triple(self) -> Triple:
        return self.subject, self.relation, self.object


@dataclass(frozen=True, slots=True)
class Analysis:
    """Each stage returns a fuller one. Labels fill in the entities and the facts directly."""

    id: str
    text: str
    entities: tuple[Entity, ...] = ()
    relations: tuple[Triple, ...] = ()

    # How far labels go. `coverage` is the chance, by relation, that a true fact was labelled: at 1
    # a pair with no label is a negative, and at 0 it says nothing.
    coverage: Mapping[str, float] = field(default_factory=lambda: {EVERY_OTHER: 1.0})
    pairs: frozenset[tuple[int, int]] | None = None  # if given, the only ones that were looked at
    types: tuple[str, ...] | None = None  # if given, the only ones with every mention marked
    undirected: bool = False  # each relation holds both ways, and is listed once
    has_references: bool = False
    has_qualifiers: bool = False

    # A title or subject from outside the document is put before its text, up to `body`.
    body: int = 0
    subject: Span | None = None
    ids: tuple[tuple[str, str], ...] = ()  # of the subject, as in `Document`
    date: str | None = None

    sentences: Sequence[Sentence] = ()
    terms: Sequence[Term] = ()
    detected: Sequence[Mention] = ()  # before an input graph adds its names
    doubts: Sequence[Doubt] = ()
    passed_over: frozenset[Span] = frozenset()  # sentences that the relation network need not read
    cues: tuple[Mention, ...] = ()  # mentions that name no entity: references, roles and values
    known: frozenset[Triple] = frozenset()  # by the input graph, for a model that weighs them
    passages: Sequence[Passage] = ()
    scored: Sequence[Pair] = ()
    findings: tuple[Finding, ...] = ()
    counts: Counter[str] = field(default_factory=Counter)  # what was left out, by reason

    @property
    def mentions(self) -> list[Mention]:
        """The names of the entities, in reading order."""
        return sorted({Mention(*span, e.type) for e in self.entities for span in e.mentions})

    @property
    def participants(self) -> list[Entity]:
        """What the network pairs: the entities, then each cue on its own."""
        return [*self.entities, *(Entity(cue.type, (cue[:2],)) for cue in self.cues)]

    @property
    def is_one_paragraph(self) -> bool:
        """A short one, perhaps under a title. It has one subject, and is read as a whole."""
        is_short = len(self.text) <= _SHORT_TEXT
        return is_short and not any(sentence.opens_paragraph for sentence in self.sentences[2:])

    def words(self, span: Span | Mention) -> str:
        return self.text[span[0] : span[1]]

    def covers(self, predicate: str) -> float:
        return self.coverage.get(predicate, self.coverage.get(EVERY_OTHER, 0.0))

    def asks(self, subject: int, object_: int) -> bool:
        """Whether the labels say anything about this pair."""
        return self.pairs is None or bool({(subject, object_), (object_, subject)} & self.pairs)
