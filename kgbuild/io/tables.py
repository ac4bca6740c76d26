"""CSV and TSV, as people and spreadsheets save them."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from kgbuild.errors import Unreadable, past_limit
from kgbuild.io.text import NO_LIMIT, Line

Cells = list[str]
HeaderFinder = Callable[[list[Cells]], Iterable[int]]  # which of the first rows may be the header

_HEAD_LINES, _HEAD_CHARS = 200, 1_000_000  # enough to see the header and the shape of the rows
_MOST_REREAD_LINES = 2_000_000  # an open quote on every line would take quadratic time
_QUOTES = "a quoted cell is not closed properly. Write a quote inside quotes twice."
_EXCEL_HINT = re.compile(r"\"?sep=.\"?\s*$", re.I)


@dataclass(frozen=True, slots=True)
class Layout:
    """Unless `is_recognised`, the header is only the first row of the usual width."""

    delimiter: str
    header_line: int
    header: Cells
    is_recognised: bool


def sniff(
    lines: Iterator[Line], find_headers: HeaderFinder, delimiters: str
) -> tuple[Layout, Iterator[Line]]:
    """A table's layout, and all its lines again. Of delimiters that fit alike, the first wins."""
    head, size = [], 0
    for line in islice(lines, _HEAD_LINES):
        head.append("\n" if isinstance(line, str) and _EXCEL_HINT.match(line) else line)
        if (size := size + len(str(line))) > _HEAD_CHARS:
            break
    sample = [line[:_HEAD_CHARS] if isinstance(line, str) else line for line in head]
    tries = (_try_delimiter(sample, delimiter, find_headers) for delimiter in delimiters)
    return max(tries, key=lambda tried: tried[0])[1], chain(head, lines)


def _try_delimiter(
    head: list[Line], delimiter: str, find_headers: HeaderFinder
) -> tuple[tuple[int, ...], Layout]:
    """How well it fits, and the layout under it."""
    whole = [(line, row) for line, row in split_rows(head, delimiter) if isinstance(row, list)]
    if not whole:
        return (), Layout(delimiter, 0, [], False)
    rows = [trimmed(cells) for _, cells in whole]
    found, usual = list(find_headers(rows)), usual_width(rows)
    candidates = found or range(len(rows))
    at = next((at for at in candidates if len(rows[at]) >= usual), candidates[0])
    width = len(rows[at])
    fitting = sum(len(cells) <= width for cells in rows[at + 1 :])
    return (bool(found), width > 1, fitting, width), Layout(delimiter, *whole[at], bool(found))


def usual_width(rows: list[Cells]) -> int:
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width], width))


def trimmed(cells: Cells) -> Cells:
    """Less the empty cells at the end."""
    end = len(cells)
    while end and not cells[end - 1].strip().strip("\x1a"):
        end -= 1
    return cells[:end]


def split_rows(
    lines: Iterable[Line], delimiter: str, most: int = NO_LIMIT, strict: bool = True
) -> Iterator[tuple[int, Cells | Unreadable]]:
    """Each row that is not empty, with its first line. Unless `strict`, stray quotes pass."""
    csv.field_size_limit(NO_LIMIT)  # `most` is the limit that holds
    source = enumerate(lines, 1)
    again: deque[tuple[int, Line]] = deque()
    taken: list[tuple[int, Line]] = []

    def feed() -> Iterator[str]:
        size = 0
        while entry := (again.popleft() if again else next(source, None)):
            size = (size if taken else 0) + len(str(entry[1]))
            taken.append(entry)
            if isinstance(entry[1], Unreadable):
                raise csv.Error(entry[1])
            if size > most:
                raise csv.Error(past_limit("max_source_bytes", most))
            yield entry[1]

    repeated = 0
    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=delimiter, strict=strict, skipinitialspace=True
            ):
                if delimiter == "\t" and _are_rows([str(line) for _, line in taken], cells):
                    raise csv.Error(_QUOTES)
                if trimmed(cells):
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
                yield number, str(line).rstrip("\r\n").split("\t")
            else:
                yield number, Unreadable("broken line", _QUOTES)


def _are_rows(lines: list[str], cells: list[str]) -> bool:
    """Whether what was read as one quoted cell is rows of a TSV file that has no quoting."""
    tabs = [line.count("\t") for line in lines if line.strip()]
    return len(tabs) > 1 and min(tabs) > 0 and min(tabs[0], tabs[-1]) >= len(cells) - 1
