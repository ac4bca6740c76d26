"""DocRED and Re-DocRED."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Annotated, Any

from pydantic import BaseModel, Field, StrictInt

from kgbuild.labelled.formats.checks import Fault, Ids, Name, Notes, Text, at, parse, short
from kgbuild.labelled.formats.files import File
from kgbuild.labelled.formats.linked import Marked, entity_of
from kgbuild.labelled.formats.tokens import rejoin
from kgbuild.records.analysis import EVERY_OTHER, Analysis

TYPES = {
    "PER": "Person",
    "ORG": "Organization",
    "LOC": "Place",
    "TIME": "Date",
    "NUM": "Number",
    "MISC": "Thing",
}
_EXPECTED = (
    "A DocRED document has title, sents, vertexSet (lists of name, sent_id, pos and type) and"
    " labels (h, r and t)."
)
_POSITIONS = '"sent_id" counts sentences and "pos" their tokens, from 0; the end is excluded.'


class _Mention(BaseModel):
    name: str
    sent_id: StrictInt
    pos: tuple[StrictInt, StrictInt]
    type: Name


class _Label(BaseModel):
    h: StrictInt
    r: Name
    t: StrictInt


class _Document(BaseModel):
    title: str
    sents: list[list[Text]]
    vertexSet: list[Annotated[list[_Mention], Field(min_length=1)]]
    labels: list[_Label] = []


def read(file: File, notes: Notes) -> Iterator[Analysis]:
    for item in file.items():
        with at(item.where):
            yield convert(item.value, notes)


def convert(item: Any, notes: Notes) -> Analysis:
    given = parse(_Document, item, _EXPECTED)
    _check_names(given, notes)
    text, spans = rejoin([token for sentence in given.sents for token in sentence])
    starts = [0, *accumulate(map(len, given.sents))]

    def marked(mention: _Mention) -> Marked:
        first, last = (starts[mention.sent_id] + place for place in mention.pos)
        kind = TYPES.get(mention.type, mention.type)
        return Marked((spans[first][0], spans[last - 1][1]), kind, mention.name)

    entities = tuple(entity_of(list(map(marked, mentions))) for mentions in given.vertexSet)
    index = Ids({str(number): number for number in range(len(entities))})
    relations = {(index[str(label.h)], label.r, index[str(label.t)]) for label in given.labels}
    coverage = {EVERY_OTHER: 1.0} if "labels" in item else {}
    notes['documents without "labels", used for their entities only'] += not coverage
    return Analysis(given.title, text, entities, tuple(sorted(relations)), coverage)


def _check_names(document: _Document, notes: Notes) -> None:
    mentions = [mention for entity in document.vertexSet for mention in entity]
    unlike = []
    for mention in mentions:
        words = _words(document.sents, mention)
        # Published names may start with a stray sentence number: "4.\nStranmillis Road".
        if not "".join(mention.name.split()).endswith("".join(words.split())):
            unlike.append((mention, words))
    # Re-DocRED's test split has one misplaced mention, and scores need that split whole.
    if 2 * len(unlike) >= len(mentions) > 0:
        mention, words = unlike[0]
        raise Fault(
            f"mention {list(mention.pos)} of sentence {mention.sent_id} covers {short(words)}, but"
            f" is named {short(mention.name)}.\n{_POSITIONS}"
        )
    notes['mentions unlike their "name", read by position'] += len(unlike)


def _words(sentences: list[list[str]], mention: _Mention) -> str:
    start, end = mention.pos
    if not 0 <= mention.sent_id < len(sentences):
        problem = f"lies outside the text ({len(sentences)} sentences)"
    elif start < 0 or max(start, end) > len(sentences[mention.sent_id]):
        problem = f"lies outside that sentence ({len(sentences[mention.sent_id])} tokens)"
    elif (words := " ".join(sentences[mention.sent_id][start : max(start, end)])).strip():
        return words
    else:
        problem = "is empty"
    raise Fault(f"mention [{start}, {end}] of sentence {mention.sent_id} {problem}.\n{_POSITIONS}")
