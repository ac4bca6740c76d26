"""Reads the table in which people correct a graph."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

from kgbuild.corpus.decoding import read_text
from kgbuild.corpus.settings import ReadSettings
from kgbuild.corpus.unreadable import Unreadable
from kgbuild.english.names import normalise, tidy
from kgbuild.errors import UsageError, why_unread
from kgbuild.errors.redaction import redacted, shown
from kgbuild.io.storage import read_bytes

_COLUMNS = ("rule", "subject", "relation", "object")
_RULES = ("same", "different", "wrong")
_SWALLOWED_RULE = re.compile(rf"[\r\n](?:{'|'.join(_RULES)})[,;\t]", re.IGNORECASE)
_FORM = """A table of corrections is CSV or TSV, like this:
  rule,subject,relation,object,note
  same,Orvane Labs,,Orvane Laboratories
  different,Orvane Inc.,,Orvane Ltd
  wrong,Orvane Labs,founded by,Marit Oskarsen"""


@dataclass(frozen=True)
class Correction:
    """One row. `relation` is empty unless the rule is "wrong"."""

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
    try:
        text = read_text(io.BytesIO(read_bytes(location)), ReadSettings())
    except Unreadable as error:
        advice = "Save a workbook as CSV UTF-8"
        raise UsageError(f"{file}: cannot be read ({error.reason}). {advice}.\n{_FORM}") from error
    except UsageError:
        raise
    except Exception as error:  # each remote file system has its own exceptions
        reason = why_unread(error)
        raise UsageError(f"{file}: cannot read the corrections ({reason}).") from error
    rows = tuple(_corrections(text, file))
    _refuse_contradictions(rows, file)
    return Corrections(file, rows)


def _corrections(text: str, file: str) -> Iterator[Correction]:
    rows = max((_rows(text, delimiter, file) for delimiter in ",;\t"), key=_recognised)
    if rows and not _recognised(rows):
        raise UsageError(f"{file}, line {rows[0][0]}: expected a header or a rule.\n{_FORM}")
    # Without a header the columns are in their usual order. Above one, there may be a title.
    titles = next((n for n, (_, cells) in enumerate(rows) if _is_header(cells)), 0)
    places, width = list(range(len(_COLUMNS))), None
    lines = io.StringIO(text, newline="").readlines()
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


def _rows(text: str, delimiter: str, file: str) -> list[tuple[int, list[str]]]:
    """With the line on which each starts, and without blank rows and comments."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    for cells in reader:
        if any(_SWALLOWED_RULE.search(cell) for cell in cells):
            raise UsageError(f"{file}, line {line}: a quote is not closed.\nAdd the closing quote.")
        if cells and cells[0].startswith("wrong,") and not any(cells[1:]):
            cells = next(csv.reader(cells[:1]))  # the page's row, pasted into a single cell
        cells = [tidy(cell) for cell in cells]
        if any(cells) and not cells[0].startswith("#"):
            rows.append((line, cells))
        line = reader.line_num + 1
    return rows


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
    return None


def _can_end_a_name(start: str, end: str) -> bool:
    words = end.split()
    if start.islower():
        return len(words) <= 2 and end[0].isalpha()
    capitals = all(word[0].isupper() or word[0].isdigit() for word in (words[0], words[-1]))
    return (capitals and len(words) <= 4) or normalise(f"{start}, {end}") == normalise(start)


def _folded(cells: list[str]) -> list[str]:
    return [cell.casefold() for cell in cells]


def _is_header(cells: list[str]) -> bool:
    return set(_COLUMNS) <= set(_folded(cells))


def _recognised(rows: list[tuple[int, list[str]]]) -> int:
    return sum(_is_header(cells) or cells[0].casefold() in _RULES for _, cells in rows)


def _correction(line: int, where: str, rule: str, *cells: str) -> Correction:
    # Angle brackets are how Turtle writes an IRI, and they keep a spreadsheet off a date.
    subject, relation, object_ = (re.sub(r"^<([^<>]+)>$", r"\1", cell) for cell in cells)
    row = Correction(line, rule.casefold(), subject, relation, object_)
    if row.rule not in _RULES:
        problem = f'the rule is "{rule}", but must be same, different or wrong'
    elif row.rule == "wrong" and not (subject and relation and object_):
        problem = '"wrong" needs a subject, a relation and an object'
    elif row.rule != "wrong" and (relation or not (subject and object_)):
        problem = (
            f'"{row.rule}" needs a name under subject and under object, and no relation. '
            "A name with a comma needs quotes"
        )
    elif row.rule == "different" and subject == object_:
        problem = '"different" needs two spellings, since only spelling tells the entities apart'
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
