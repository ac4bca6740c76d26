"""brat's standoff format: NAME.ann holds the labels of NAME.txt."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kgbuild.errors import UsageError
from kgbuild.labelled.formats.checks import (
    Fault,
    Notes,
    Span,
    at,
    check_new,
    check_span,
    find,
    same_words,
    short,
    trimmed,
)
from kgbuild.labelled.formats.files import File, open_file, unzipped
from kgbuild.labelled.formats.linked import Marked, link
from kgbuild.labelled.formats.offsets import Counting, counting_of
from kgbuild.records.analysis import Analysis

# By the first character of a line: the shape of its second field, and an example.
_LINES = {
    "T": (r"\S+ \d+ \d+(?:; ?\d+ \d+)*", "T1<tab>Drug 0 7<tab>Aspirin"),
    "R": (r"\S+ \S+:\S+ \S+:\S+", "R1<tab>treats Arg1:T1 Arg2:T2"),
    "*": (r"\S+ \S+(?: \S+)+", "*<tab>Equiv T1 T2"),
    "E": (r"\S+:\S+(?: \S+:\S+)*", "E1<tab>Merger:T3 Org:T1"),
    "A": (r"\S+ \S+(?: .+)?", "A1<tab>Negation E1"),
    "M": (r"\S+ \S+(?: .+)?", "M1<tab>Negation E1"),
    "N": (r"\S+ \S+ \S+", "N1<tab>Reference T1 MeSH:D001241<tab>Aspirin"),
    "#": (r".*", "#1<tab>AnnotatorNotes T1<tab>a note"),
}


class _Line(NamedTuple):
    where: str
    id: str
    fields: list[str]
    words: str

    @property
    def pieces(self) -> list[Span]:
        offsets = [int(offset) for offset in re.findall(r"\d+", " ".join(self.fields[1:]))]
        return list(zip(offsets[::2], offsets[1::2], strict=True))

    @property
    def targets(self) -> list[str]:
        """The ids that the line refers to: a relation's subject first, an event's trigger first."""
        match self.id[0]:
            case "R":
                roles = self.fields[1:]
                roles = roles[::-1] if roles[0].startswith("Arg2:") else roles
                return [role.rpartition(":")[2] for role in roles]
            case "E":
                return [role.rpartition(":")[2] for role in self.fields]
            case "*":
                return self.fields[1:]
            case "A" | "M" | "N":
                return self.fields[1:2]
        return []


def partner(path: Path, suffix: str) -> Path | None:
    """The file beside this one, gzipped or not, with the same name and that suffix."""
    paths = (unzipped(path).with_suffix(suffix + packed) for packed in ("", ".gz"))
    return next(filter(Path.is_file, paths), None)


def read(file: File, notes: Notes) -> Iterator[Analysis]:
    if not (text_path := partner(file.path, ".txt")):
        missing = unzipped(file.path).with_suffix(".txt").name
        raise UsageError(f"{file.path}: its text is missing.\nPut {missing} beside it.")
    lines = [_parse(where, line) for where, line in file.lines()]
    if not lines:
        # brat needs an empty file for each text still to be labelled, which is no negative.
        notes["texts with an empty .ann file, left out"] += 1
        return
    _check_ids(lines)
    source = open_file(text_path, file.name)
    bound = [line for line in lines if line.id[0] == "T"]
    counting = counting_of(source.text, [(t.pieces, t.words) for t in bound], source.marked)
    mentions = {line.id: _mention(line, counting, notes) for line in bound}
    for trigger in _triggers(lines):
        mentions.pop(trigger, None)
    notes["events, left out with their triggers"] += sum(line.id[0] == "E" for line in lines)
    name = unzipped(Path(file.name)).with_suffix("").as_posix()
    links = _links(lines, mentions, notes)
    yield link(name, source.text, mentions, links, notes, _equivalents(lines, mentions))


def _parse(where: str, line: str) -> _Line:
    key, middle, words, *_ = [*line.split("\t", 2), "", ""]
    key, fields = key.strip(), middle.split()
    with at(where):
        if key[:1] not in _LINES:
            raise Fault(f"{short(line)} is not a brat line.\nEach starts with {', '.join(_LINES)}.")
        shape, example = _LINES[key[0]]
        if not re.fullmatch(shape, " ".join(fields)):
            raise Fault(f"{short(line)} is not a brat line.\nWrite it like {example}.")
    return _Line(where, key, fields, words)


def _check_ids(lines: list[_Line]) -> None:
    known: dict[str, _Line] = {}
    for line in lines:
        if line.id[0] not in "*#":
            with at(line.where):
                check_new(known, line.id)
            known[line.id] = line
    for line in lines:
        with at(line.where):
            for target in line.targets:
                find(known, target)


def _mention(line: _Line, counting: Counting, notes: Notes) -> Marked:
    text, pieces = counting.text, [counting.span(piece) for piece in line.pieces]
    whole = min(start for start, _ in pieces), max(end for _, end in pieces)
    with at(line.where):
        for piece in pieces:
            check_span(text, piece)
        if not same_words(counting.words(line.pieces), line.words):
            raise Fault(
                f"{line.id} covers {short(counting.words(line.pieces))}, but is quoted as"
                f" {short(line.words)}.\nWas the text edited after it was labelled?"
            )
    # brat also splits a mention at each line end, which leaves no words in the gap.
    if not same_words(text[slice(*whole)], line.words):
        notes["discontinuous mentions, widened to cover their gaps"] += 1
    return Marked(trimmed(text, whole), line.fields[0], line.words)


def _triggers(lines: list[_Line]) -> set[str]:
    """The mentions that only name an event."""
    related = {target for line in lines if line.id[0] == "R" for target in line.targets}
    return {line.targets[0] for line in lines if line.id[0] == "E"} - related


def _links(
    lines: list[_Line], mentions: dict[str, Marked], notes: Notes
) -> Iterator[tuple[str, str, str]]:
    attributes = [line for line in lines if line.id[0] in "AM"]
    negations = [
        line.targets[0]
        for line in attributes
        if line.fields[0].casefold() in ("negation", "negated")
        and line.fields[1].startswith("R")
        and "".join(line.fields[2:]).casefold() in ("", "true", "yes")
    ]
    notes["attributes, not used"] += len(attributes) - len(negations)
    for line in lines:
        if line.id[0] != "R":
            continue
        subject, object_ = line.targets
        if line.id in negations:
            notes["negated relations, read as no relation"] += 1
        elif subject in mentions and object_ in mentions:
            yield subject, line.fields[0], object_
        else:
            notes["relations of events, left out"] += 1


def _equivalents(lines: list[_Line], mentions: dict[str, Marked]) -> list[list[str]]:
    """Equivalence lines, and the mentions normalised to one entry of a database."""
    entries: dict[str, list[str]] = defaultdict(list)
    for line in lines:
        if line.id[0] == "N":
            entries[line.fields[2]] += line.targets
    groups = [*(line.targets for line in lines if line.id[0] == "*"), *entries.values()]
    return [[key for key in group if key in mentions] for group in groups]
