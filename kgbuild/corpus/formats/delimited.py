"""Records from CSV and TSV, as spreadsheets save them."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from kgbuild.corpus.field_names import may_hold_text
from kgbuild.corpus.records import Row
from kgbuild.corpus.settings import ReadSettings
from kgbuild.corpus.unreadable import Unreadable, past_limit

_HEAD_LINES, _HEAD_CHARS = 200, 1_000_000  # enough to see the header and the shape of the rows
_MOST_TITLE_ROWS = 30
_MOST_REREAD_LINES = 2_000_000  # an open quote on every line would take quadratic time
_QUOTES = "Its quotes do not pair up. Write a quote inside quotes twice."
_EXCEL_HINT = re.compile(r"\"?sep=.\"?\s*$", re.I)

_Line = str | Unreadable
_Cells = tuple[int, list[str] | Unreadable]  # with the number of the row's first line


def delimited_rows(lines: Iterator[_Line], settings: ReadSettings, tabs: bool) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)  # max_source_bytes is the limit that holds
    head, size = [], 0
    for line in islice(lines, _HEAD_LINES):
        head.append("\n" if isinstance(line, str) and _EXCEL_HINT.match(line) else line)
        if (size := size + len(str(line))) > _HEAD_CHARS:
            break
    sample = [line[:_HEAD_CHARS] if isinstance(line, str) else line for line in head]
    layouts = {mark: _layout(sample, mark, settings) for mark in ("\t,;|" if tabs else ",;\t|")}
    delimiter = max(layouts, key=lambda mark: layouts[mark][0])
    _, header_line, header = layouts[delimiter]
    names = _distinct(header)
    for number, cells in _split(chain(head, lines), delimiter, settings):
        if number <= header_line:
            continue
        if isinstance(cells, Unreadable):
            yield Row(f"Line {number}", cells)
        elif len(cells) > len(names):
            detail = (
                f"It has {len(cells)} cells and the header has {len(names)}. "
                f"Put quotes around text that holds {delimiter!r}."
            )
            yield Row(f"Line {number}", Unreadable("broken line", detail))
        elif cells != header:  # files that were joined repeat it
            cells += [""] * (len(names) - len(cells))
            yield Row(f"Line {number}", dict(zip(names, cells, strict=True)))


def _layout(
    head: list[_Line], delimiter: str, settings: ReadSettings
) -> tuple[tuple[bool, bool, int, int], int, list[str]]:
    """How well a delimiter fits, and the header's line and cells under it."""
    rows = [(n, cells) for n, cells in _split(head, delimiter, settings) if isinstance(cells, list)]
    if not rows:
        return (False, False, 0, 0), 0, []
    widths = Counter(len(cells) for _, cells in rows)
    usual = max(widths, key=lambda width: (widths[width], width))
    named = []
    for number, cells in rows[:_MOST_TITLE_ROWS]:
        if any(len(cell) < 200 and may_hold_text(cell.strip(), settings) for cell in cells):
            named.append((number, cells))
        if len(cells) >= max(usual, 3) and all(cells):
            break  # the table has begun, so a later "text" is a value
    candidates = named or rows
    number, header = next((row for row in candidates if len(row[1]) >= usual), candidates[0])
    fitting = sum(n > number and len(cells) <= len(header) for n, cells in rows)
    return (bool(named), len(header) > 1, fitting, len(header)), number, header


def _split(lines: Iterable[_Line], delimiter: str, settings: ReadSettings) -> Iterator[_Cells]:
    """The rows that are not empty, less their empty last cells."""
    source = enumerate(lines, 1)
    again: deque[tuple[int, _Line]] = deque()
    taken: list[tuple[int, _Line]] = []

    def feed() -> Iterator[str]:
        size = 0
        while entry := (again.popleft() if again else next(source, None)):
            size = (size if taken else 0) + len(str(entry[1]))
            taken.append(entry)
            if isinstance(entry[1], Unreadable):
                raise csv.Error(entry[1])
            if size > settings.max_source_bytes:
                raise csv.Error(past_limit(settings, "max_source_bytes"))
            yield entry[1]

    repeated = 0
    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=delimiter, strict=True, skipinitialspace=True
            ):
                if delimiter == "\t" and _are_rows([str(line) for _, line in taken], cells):
                    raise csv.Error(_QUOTES)
                if cells := _trimmed(cells):
                    yield taken[0][0], cells
                taken.clear()
            return
        except csv.Error as error:
            # A quote that is never closed must not swallow the rows after it.
            (number, line), *rest = taken
            if (repeated := repeated + len(rest)) > _MOST_REREAD_LINES:
                raise Unreadable("damaged", f"Line {number}: {_QUOTES}") from None
            again.extendleft(reversed(rest))
            taken.clear()
            if isinstance(error.args[0], Unreadable):
                yield number, error.args[0]
            elif delimiter == "\t":  # most programs write TSV with no quoting
                yield number, _trimmed(str(line).rstrip("\r\n").split("\t"))
            else:
                yield number, Unreadable("broken line", _QUOTES)


def _are_rows(lines: list[str], cells: list[str]) -> bool:
    """Whether what was read as one quoted cell is rows of a TSV file that has no quoting."""
    tabs = [line.count("\t") for line in lines if line.strip()]
    return len(tabs) > 1 and min(tabs) > 0 and min(tabs[0], tabs[-1]) >= len(cells) - 1


def _trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1].strip().strip("\x1a"):
        cells.pop()
    return cells


def _distinct(header: list[str]) -> list[str]:
    """Names for the columns. Two called "text" become two that the user must choose from."""
    names = [cell.strip() for cell in header]
    counts = Counter(names)
    return [
        name if name and counts[name] == 1 else f"{name or 'column'} {position}"
        for position, name in enumerate(names, 1)
    ]
