"""Reads a file of labels, and finds where it departs from the guide."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from recipes.statements.passages import FOLDER, SENTENCE_LINE, read_batch

_TIME, _DEAL = "start end ended", "date amount"
# Each relation's subject types, object types (`=` is a date) and qualifiers.
RELATIONS = {
    relation: (subject.split(), object_.split(), qualifiers.split())
    for relations, subject, object_, qualifiers in [
        ("P108", "PER", "ORG", f"role {_TIME}"),
        ("P169 P488 P3320", "ORG", "PER", _TIME),
        ("P463", "PER ORG LOC", "ORG", _TIME),
        ("P102", "PER", "ORG", _TIME),
        ("P54", "PER", "ORG LOC", _TIME),
        ("P6 P35", "LOC", "PER", f"role {_TIME}"),
        ("kg:officeIn", "PER", "LOC", f"role {_TIME}"),
        ("P69", "PER", "ORG", ""),
        ("P19 P20", "PER", "LOC", ""),
        ("P569 P570", "PER", "=", ""),
        ("P26", "PER", "PER", _TIME),
        ("P22 P25 P40 P3373", "PER", "PER", ""),
        ("P166", "PER ORG MISC", "MISC", "date"),
        ("P50", "MISC", "PER", ""),
        ("P112", "ORG", "PER ORG", ""),
        ("P571", "ORG", "=", ""),
        ("P159", "ORG", "LOC", ""),
        ("P749", "ORG", "ORG", _TIME),
        ("kg:acquired kg:agreedToAcquire", "ORG PER", "ORG", _DEAL),
        ("P1951", "ORG", "ORG PER LOC", _DEAL),
        ("kg:lender", "ORG PER LOC", "ORG PER LOC", _DEAL),
        ("kg:supplies", "ORG PER LOC", "ORG LOC", ""),
        ("P2652", "ORG", "ORG", "date"),
        ("kg:competitor P414", "ORG", "ORG", ""),
        ("kg:sued", "ORG PER LOC", "ORG PER LOC", "date"),
    ]
    for relation in relations.split()
}
_ANY = "PER ORG LOC MISC"
FURTHER = {
    relation: (subject.split(), object_.split(), list[str]())
    for relations, subject, object_ in [
        ("P27", "PER", "LOC"),
        ("P17 P131 P30 P706 P206 P1001 P740 P276 P495 P840", "ORG LOC MISC", "LOC"),
        ("P150 P36 P190 P1336 P403 P205", "LOC", "LOC"),
        ("P551 P937", "PER", "LOC"),
        ("P576 P577 P585 P580 P582", "ORG LOC MISC", "="),
        ("P57 P58 P162 P161 P175 P86 P676 P170", "MISC PER LOC", "PER ORG"),
        ("P37 P194 P140 P172 P1412 P241 P607 P39 P737 P127 P137 P1365 P807 P118", _ANY, _ANY),
        ("P361 P176 P178 P1056 P400 P179 P155 P123 P264 P272 P449 P364 P136 P674", _ANY, _ANY),
        ("P800 P710 P31 P279 P171", _ANY, _ANY),
    ]
    for relation in relations.split()
}
_ENTITY = re.compile(r"(\d+) (PER|ORG|LOC|MISC) (.+)")
_FACT = re.compile(r"(\? )?s(\d+) (\d+) (\S+) (\d+|=.+)")
_SPELLING = re.compile(r"(~?)(.+?)(?:@([\d,-]+))?")


@dataclass(frozen=True)
class Spelling:
    words: str
    is_reference: bool
    sentences: frozenset[int]  # empty for all

    @property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(
            rf"(?<!\w){re.escape(self.words)}(?!\w)", re.I if self.is_reference else 0
        )


@dataclass(frozen=True)
class Statement:
    sentence: int
    subject: str
    relation: str
    object: str  # an entity's number, or `=` and a date's words
    qualifiers: dict[str, str]
    doubtful: bool


@dataclass
class Passage:
    id: str
    sentences: list[str]
    entities: dict[str, tuple[str, list[Spelling]]] = field(default_factory=dict)
    statements: list[Statement] = field(default_factory=list)
    opening: set[int] = field(default_factory=set)  # the sentences that open a paragraph
    unread: list[str] = field(default_factory=list)  # lines of no known form


def labelled_batches() -> list[str]:
    return sorted(path.stem for path in (FOLDER / "labels").glob("*.txt"))


def read_labels(name: str) -> list[Passage]:
    """`BATCH.second` is an independent labelling of `BATCH`."""
    cuts = read_batch(name.partition(".")[0])
    text = (FOLDER / "labels" / f"{name}.txt").read_text(encoding="utf-8")
    passages = []
    for block in re.split(r"^# ", text, flags=re.M)[1:]:
        id_, *lines = filter(None, map(str.strip, block.split("\n")))
        passages.append(passage := Passage(id_, []))
        for line in [*(cuts[id_].lines() if id_ in cuts else []), *lines]:
            _read_line(passage, line)
    return passages


def _read_line(passage: Passage, line: str) -> None:
    triple, *notes = (part.strip() for part in line.split(" ; "))
    if (found := SENTENCE_LINE.fullmatch(line)) and int(found[1]) == len(passage.sentences):
        passage.opening |= {len(passage.sentences)} if found[2] == "||" else set()
        passage.sentences.append(found[3])
    elif (found := _ENTITY.fullmatch(line)) and found[1] not in passage.entities:
        spellings = filter(None, map(_SPELLING.fullmatch, found[3].split("|")))
        passage.entities[found[1]] = found[2], [_spelling(*one.groups()) for one in spellings]
    elif found := _FACT.fullmatch(triple):
        qualifiers = {key: value for key, _, value in (note.partition("=") for note in notes)}
        passage.statements.append(
            Statement(int(found[2]), found[3], found[4], found[5], qualifiers, bool(found[1]))
        )
    else:
        passage.unread.append(line)


def _spelling(tilde: str, words: str, where: str | None) -> Spelling:
    ranges = re.findall(r"(\d+)(?:-(\d+))?", where or "")
    numbers = (n for first, last in ranges for n in range(int(first), int(last or first) + 1))
    return Spelling(words.strip(), bool(tilde), frozenset(numbers))


def faults(passage: Passage) -> Iterator[str]:
    if not passage.sentences:
        yield "no passage has this id"
        return
    yield from (f"cannot read the line {line!r}" for line in passage.unread)
    for number, (_, spellings) in passage.entities.items():
        if all(spelling.is_reference for spelling in spellings):
            yield f"entity {number} has no name"
        for spelling in spellings:
            places = spelling.sentences or range(len(passage.sentences))
            if not any(
                spelling.pattern.search("".join(passage.sentences[n : n + 1])) for n in places
            ):
                yield f"entity {number}: {spelling.words!r} is not in the text as whole words"
    for statement in passage.statements:
        where = f"s{statement.sentence} {statement.subject} {statement.relation} {statement.object}"
        yield from (f"{where}: {fault}" for fault in _statement_faults(statement, passage))


def _statement_faults(statement: Statement, passage: Passage) -> Iterator[str]:
    known = RELATIONS | FURTHER
    if statement.relation not in known or statement.sentence >= len(passage.sentences):
        yield "no such relation or sentence"
        return
    subjects, objects, allowed = known[statement.relation]
    for end, types in ((statement.subject, subjects), (statement.object, objects)):
        type_ = "=" if end[0] == "=" else passage.entities.get(end, ("not listed",))[0]
        if type_ not in types:
            yield f"{end} is {type_}, where {' or '.join(types)} belongs"
    if statement.subject == statement.object:
        yield "both ends are one entity"
    yield from (f"takes no {key}" for key in statement.qualifiers if key not in allowed)
    if "end" in statement.qualifiers and "ended" not in statement.qualifiers:
        yield "has an end, so it has ended"
    date = statement.object[1:] if statement.object[0] == "=" else ""
    for value in (date, *statement.qualifiers.values()):
        if value not in passage.sentences[statement.sentence]:
            yield f"{value!r} is not in that sentence"
