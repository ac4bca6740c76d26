"""brat's standoff format: NAME.ann holds the labels of NAME.txt."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kgbuild.errors import UsageError
from kgbuild.labelled.formats.checks import Fault, Ids, Notes, at, checked_span, same_words, short
from kgbuild.labelled.formats.files import File, open_file, unzipped
from kgbuild.labelled.formats.linked import Marked, link
from kgbuild.labelled.formats.offsets import Counting, counting_of
from kgbuild.records.analysis import Analysis, Span

# By the first character of a line: the shape of its second field, which of the words there name
# other lines, and an example.
_LINES = {
    "T": (r"\S+ \d+ \d+(?:; ?\d+ \d+)*", slice(0), "T1<tab>Drug 0 7<tab>Aspirin"),
    "R": (r"\S+ \S+:\S+ \S+:\S+", slice(1, 3), "R1<tab>treats Arg1:T1 Arg2:T2"),
    "*": (r"\S+ \S+(?: \S+)+", slice(1, None), "*<tab>Equiv T1 T2"),
    "E": (r"\S+:\S+(?: \S+:\S+)*", slice(None), "E1<tab>Merger:T3 Org:T1"),
    "A": (r"\S+ \S+(?: .+)?", slice(1, 2), "A1<tab>Negation E1"),
    "M": (r"\S+ \S+(?: .+)?", slice(1, 2), "M1<tab>Negation E1"),
    "N": (r"\S+ \S+ \S+", slice(1, 2), "N1<tab>Reference T1 MeSH:D001241<tab>Aspirin"),
    "#": (r".*", slice(0), "#1<tab>AnnotatorNotes T1<tab>a note"),
}


class _Line(NamedTuple):
    where: str
    id: str
    fields: list[str]
    targets: list[str]  # the ids that it refers to: a subject or an event's trigger first
    words: str

    @property
    def pieces(self) -> list[Span]:
        offsets = [int(offset) for offset in re.findall(r"\d+", " ".join(self.fields[1:]))]
        return list(zip(offsets[::2], offsets[1::2], strict=True))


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
    source = open_file(text_path)
    bound, events, relations = ([line for line in lines if line.id[0] == kind] for kind in "TER")
    counting = counting_of(source.text, [(t.pieces, t.words) for t in bound], source.marked)
    mentions = {line.id: _mention(line, counting, notes) for line in bound}
    related = {target for line in relations for target in line.targets}
    for trigger in {event.targets[0] for event in events} - related:  # it only names an event
        mentions.pop(trigger, None)
    notes["events, left out with their triggers"] += len(events)
    negated, links = _negated(lines, notes), []
    for line in relations:
        subject, object_ = line.targets
        if line.id in negated:
            notes["negated relations, read as no relation"] += 1
        elif subject in mentions and object_ in mentions:
            links.append((subject, line.fields[0], object_))
        else:
            notes["relations of events, left out"] += 1
    name = unzipped(Path(file.name)).with_suffix("").as_posix()
    yield link(name, source.text, mentions, links, notes, _equivalents(lines, mentions))


def _parse(where: str, line: str) -> _Line:
    key, middle, words, *_ = [*line.split("\t", 2), "", ""]
    key, fields = key.strip(), middle.split()
    with at(where):
        if key[:1] not in _LINES:
            raise Fault(f"{short(line)} is not a brat line.\nEach starts with {', '.join(_LINES)}.")
        shape, referring, example = _LINES[key[0]]
        if not re.fullmatch(shape, " ".join(fields)):
            raise Fault(f"{short(line)} is not a brat line.\nWrite it like {example}.")
    targets = [field.rpartition(":")[2] for field in fields[referring]]
    if key[0] == "R" and fields[1].startswith("Arg2:"):
        targets.reverse()
    return _Line(where, key, fields, targets, words)


def _check_ids(lines: list[_Line]) -> None:
    known = Ids[_Line]()
    for line in lines:
        if line.id[0] not in "*#":
            with at(line.where):
                known.add(line.id, line)
    for line in lines:
        with at(line.where):
            for target in line.targets:
                known[target]  # which refuses an unknown one


def _mention(line: _Line, counting: Counting, notes: Notes) -> Marked:
    text, pieces = counting.text, [counting.span(piece) for piece in line.pieces]
    whole = min(start for start, _ in pieces), max(end for _, end in pieces)
    with at(line.where):
        for piece in pieces:
            checked_span(text, piece)
        if not same_words(counting.words(line.pieces), line.words):
            raise Fault(
                f"{line.id} covers {short(counting.words(line.pieces))}, but is quoted as"
                f" {short(line.words)}.\nWas the text edited after it was labelled?"
            )
    # brat also splits a mention at each line end, which leaves no words in the gap.
    if not same_words(text[slice(*whole)], line.words):
        notes["discontinuous mentions, widened to cover their gaps"] += 1
    return Marked(checked_span(text, whole), line.fields[0], line.words)


def _negated(lines: list[_Line], notes: Notes) -> list[str]:
    """The ids of the relations that an attribute denies."""
    attributes = [line for line in lines if line.id[0] in "AM"]
    negations = [
        line.targets[0]
        for line in attributes
        if line.fields[0].casefold() in ("negation", "negated")
        and line.fields[1].startswith("R")
        and "".join(line.fields[2:]).casefold() in ("", "true", "yes")
    ]
    notes["attributes, not used"] += len(attributes) - len(negations)
    return negations


def _equivalents(lines: list[_Line], mentions: dict[str, Marked]) -> list[list[str]]:
    """Equivalence lines, and the mentions normalised to one entry of a database."""
    entries: dict[str, list[str]] = defaultdict(list)
    for line in lines:
        if line.id[0] == "N":
            entries[line.fields[2]] += line.targets
    groups = [*(line.targets for line in lines if line.id[0] == "*"), *entries.values()]
    return [[key for key in group if key in mentions] for group in groups]
