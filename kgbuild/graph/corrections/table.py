"""Reads the table in which people correct a graph."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

from kgbuild.english.literals import parse_date
from kgbuild.english.names import normalise, tidy
from kgbuild.english.places import is_region
from kgbuild.errors import Unreadable, UsageError
from kgbuild.errors.redaction import redacted, shown
from kgbuild.io.storage import read_bytes, trying_to
from kgbuild.io.tables import Cells, sniff, split_rows
from kgbuild.io.text import decode

_COLUMNS = ("rule", "subject", "relation", "object")
_RULES = ("same", "different", "namesake", "wrong", "add", "drop")
_SWALLOWED_RULE = re.compile(rf"[\r\n](?:{'|'.join(_RULES)})[,;\t]", re.IGNORECASE)
_FORM = """A table of corrections is CSV or TSV, like this:
  rule,subject,relation,object,note
  same,Orvane Labs,,Orvane Laboratories
  different,Orvane Inc.,,Orvane Ltd
  wrong,Orvane Labs,founded by,Marit Oskarsen"""


@dataclass(frozen=True)
class Correction:
    """One row. For "namesake", `relation` is a tag and `object` is a document."""

    line: int
    rule: str
    subject: str
    relation: str
    object: str


@dataclass(frozen=True)
class Corrections:
    file: str = ""
    rows: tuple[Correction, ...] = ()

    def of(self, rule: str) -> list[Correction]:
        return [row for row in self.rows if row.rule == rule]


def read_corrections(location: str) -> Corrections:
    file = redacted(shown(location))
    with trying_to("read the corrections", location, "Give the path of a CSV or TSV file."):
        content = read_bytes(location)
    try:
        text = decode(content)
    except Unreadable as error:
        advice = "Save a workbook as CSV UTF-8"
        raise UsageError(f"{file}: cannot be read ({error.reason}). {advice}.\n{_FORM}") from error
    rows = tuple(_corrections(text, file))
    _refuse_contradictions(rows, file)
    return Corrections(file, rows)


def _corrections(text: str, file: str) -> Iterator[Correction]:
    lines = io.StringIO(text, newline="").readlines()
    rows = list(_rows(lines, file))
    if rows and not _headers_and_rules([cells for _, cells in rows]):
        raise UsageError(f"{file}, line {rows[0][0]}: expected a header or a rule.\n{_FORM}")
    # Without a header the columns are in their usual order. Above one, there may be a title.
    titles = next((n for n, (_, cells) in enumerate(rows) if _is_header(cells)), 0)
    places, width = list(range(len(_COLUMNS))), None
    for number, (line, cells) in enumerate(rows):
        if _is_header(cells):
            places, width = [_folded(cells).index(name) for name in _COLUMNS], len(cells)
        elif number >= titles or cells[0].casefold() in _RULES:
            where = f"{file}, line {line}"
            if width and any(cells[width:]) and not cells[width].startswith("#"):
                raise UsageError(
                    f"{where}: {len(cells)} cells, but the header has {width}.\n"
                    'Put a cell that holds the separator in quotes: "Paris, Texas".'
                )
            if torn := _torn_name(cells, places, lines[line - 1]):
                raise UsageError(
                    f"{where}: {torn} is two cells, as it has a comma and no quotes.\n"
                    f'If it is one name or value, write "{torn}". If the second part is a note, '
                    "start it with #."
                )
            padded = cells + [""] * (max(places) + 1)
            yield _correction(line, where, *(padded[place] for place in places))


def _rows(lines: list[str], file: str) -> Iterator[tuple[int, Cells]]:
    """With the line on which each starts, and without blank rows and comments."""
    # The page's rows have commas, whatever the table that they are pasted into has.
    own = (line for line in lines if not line.startswith("wrong,"))
    layout, _ = sniff(own, _headers_and_rules, ",;\t")
    delimiter = layout.delimiter if layout.is_recognised else ","
    for line, cells in split_rows(lines, delimiter, strict=False):
        if isinstance(cells, Unreadable) or any(map(_SWALLOWED_RULE.search, cells)):
            raise UsageError(f"{file}, line {line}: a quote is not closed.\nAdd the closing quote.")
        if cells[0].startswith("wrong,") and not any(cells[1:]):
            cells = next(csv.reader(cells[:1]))
        cells = [tidy(cell) for cell in cells]
        if any(cells) and not cells[0].startswith("#"):
            yield line, cells


def _torn_name(cells: list[str], places: list[int], line: str) -> str | None:
    """A name such as London, England. Its end would pass for a note, and leave another name."""
    for place in (places[1], places[3]):
        start, end, *_ = [*cells[place : place + 2], "", ""]
        # A row with too few cells to hide the piece is read as it stands, or refused later.
        if not (start and end) or not any(cells[max(places) + 1 :]):
            continue
        if re.fullmatch(r"\d{1,3},\d{3}(\.\d+)?", whole := f"{start},{end}") and whole in line:
            return whole
        # The next column's own cell: a relation's id, or one in a row with spaces throughout.
        own = place + 1 in places and (re.search(r"[\d_]", end) or f"{cells[places[0]]}, " in line)
        whole = f"{start}, {end}"
        if whole in tidy(line) and not own and _can_end_a_name(start, end):
            return whole
        # With no space it is also how a spreadsheet saves a note, so the end must be telling.
        is_telling = is_region(end) or normalise(whole) == normalise(start) or parse_date(whole)
        if f"{start},{end}" in tidy(line) and is_telling:
            return whole
    return None


def _can_end_a_name(start: str, end: str) -> bool:
    words = end.split()
    if start.islower():
        return len(words) <= 2 and end[0].isalpha()
    capitals = all(word[0].isupper() or word[0].isdigit() for word in (words[0], words[-1]))
    return (capitals and len(words) <= 4) or normalise(f"{start}, {end}") == normalise(start)


def _folded(cells: list[str]) -> list[str]:
    return [tidy(cell).casefold() for cell in cells]


def _is_header(cells: list[str]) -> bool:
    return set(_COLUMNS) <= set(_folded(cells))


def _headers_and_rules(rows: list[Cells]) -> list[int]:
    return [at for at, row in enumerate(rows) if _is_header(row) or _folded(row)[0] in _RULES]


def _correction(line: int, where: str, rule: str, *cells: str) -> Correction:
    # Angle brackets are how Turtle writes an IRI, and they keep a spreadsheet off a date.
    subject, relation, object_ = (re.sub(r"^<([^<>]+)>$", r"\1", cell) for cell in cells)
    stems = {re.sub(r"(?<=\w)~[\w-]+$", "", cell) for cell in (subject, object_)}
    if rule.casefold() == "same" and len(stems) == 1:  # the IRIs of parted namesakes
        subject = object_ = stems.pop()
    row = Correction(line, rule.casefold(), subject, relation, object_)
    if row.rule not in _RULES:
        problem = f'the rule is "{rule}", but must be same, different, namesake, wrong, add or drop'
    elif row.rule in ("wrong", "add") and not (subject and relation and object_):
        problem = f'"{row.rule}" needs a subject, a relation and an object'
    elif row.rule == "drop" and (relation or object_ or not subject):
        problem = '"drop" needs a name under subject, and no relation or object'
    elif row.rule == "namesake" and not (subject and object_):
        problem = '"namesake" needs a name under subject, and a document under object'
    elif row.rule in ("same", "different") and (relation or not (subject and object_)):
        problem = (
            f'"{row.rule}" needs a name under subject and under object, and no relation. '
            "A name with a comma needs quotes"
        )
    elif row.rule == "different" and subject == object_:
        problem = '"different" needs two spellings. To part by document, use "namesake"'
    else:
        return row
    raise UsageError(f"{where}: {problem}.\n{_FORM}")


def _refuse_contradictions(rows: tuple[Correction, ...], file: str) -> None:
    groups: dict[str, set[str]] = {}
    for row in rows:
        if row.rule == "same":
            group = groups.get(row.subject, {row.subject}) | groups.get(row.object, {row.object})
            groups |= dict.fromkeys(group, group)
    for row in rows:
        if row.rule == "different" and row.object in groups.get(row.subject, ()):
            raise UsageError(
                f'{file}, line {row.line}: "{row.subject}" and "{row.object}" are different here, '
                'but "same" rules join them.\nRemove one of the rules.'
            )
