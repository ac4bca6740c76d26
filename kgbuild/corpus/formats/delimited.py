"""Records from CSV and TSV."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import zip_longest

from kgbuild.corpus.field_names import may_hold_text
from kgbuild.corpus.records import Record
from kgbuild.corpus.settings import ReadSettings
from kgbuild.errors import Unreadable
from kgbuild.io.tables import Cells, sniff, split_rows, trimmed, usual_width
from kgbuild.io.text import Line

_MOST_TITLE_ROWS = 30


def delimited_records(
    lines: Iterator[Line], settings: ReadSettings, tabs: bool
) -> Iterator[Record]:
    layout, lines = sniff(lines, partial(_headers, settings), "\t,;|" if tabs else ",;\t|")
    header = trimmed(layout.header)
    names = _distinct(header)
    for number, cells in split_rows(lines, layout.delimiter, settings.max_source_bytes):
        if number <= layout.header_line:
            continue
        if isinstance(cells, Unreadable):
            yield f"Line {number}", cells
        elif len(cells := trimmed(cells)) > len(names):
            detail = (
                f"It has {len(cells)} cells and the header has {len(names)}. "
                f"Put quotes around text that holds {layout.delimiter!r}."
            )
            yield f"Line {number}", Unreadable("broken line", detail)
        elif cells != header:  # files that were joined repeat it
            yield f"Line {number}", dict(zip_longest(names, cells, fillvalue=""))


def _headers(settings: ReadSettings, rows: list[Cells]) -> Iterator[int]:
    full = max(usual_width(rows), 3)
    for at, cells in enumerate(rows[:_MOST_TITLE_ROWS]):
        if any(len(cell) < 200 and may_hold_text(cell.strip(), settings) for cell in cells):
            yield at
        if len(cells) >= full and all(cells):
            return  # the table has begun, so a later "text" is a value


def _distinct(header: list[str]) -> list[str]:
    """Names for the columns. Two called "text" become two that the user must choose from."""
    names = [cell.strip() for cell in header]
    counts = Counter(names)
    return [
        name if name and counts[name] == 1 else f"{name or 'column'} {position}"
        for position, name in enumerate(names, 1)
    ]
