"""A table's rows as paragraphs, each cell after its header: "Name: Ada Lovelace; Born: 1815."."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

_LONGEST_HEADER, _LONGEST_CELL = 150, 2_000  # characters; a table with more lays out a page
_MOST_GROWTH = 100  # times its size that spans may make a table
_BETWEEN_BLOCKS = re.compile(r"(?<![.,;:!?])\n\n")
_FINISHED = re.compile(r"[.!?][\"'”’]?$")


@dataclass(frozen=True, eq=False)  # a spanning cell is the same object wherever it stands
class Cell:
    text: str
    is_header: bool = False
    columns: int = 1
    rows: int = 1
    continues: bool = False  # the cell above it, which is how Word spans rows


_Row = dict[int, Cell]  # the cells that have text, by column


def row_paragraphs(table: Sequence[Sequence[Cell]]) -> list[str]:
    """Empty if the table has no header, or is there for layout."""
    rows = _grid(table)
    titles = list(takewhile(_is_title, rows))
    rows = rows[len(titles) :]
    depth = _header_depth(rows)
    head, body = rows[:depth], rows[depth:]
    if all(cell.is_header for row in body for cell in row.values()):
        return []
    if head:
        columns = {column for row in head for column in row}
        names = {c: _name(row[c] for row in head if c in row) for c in columns}
        repeats = list(map(_texts, head))
        lines = [_named(row, names) for row in body if _texts(row) not in repeats]
    elif all(len(_cells(row)) == 1 or _is_labelled(row) for row in body):
        lines = [_labelled(row) for row in body]
    else:
        return []
    if any(len(name) > _LONGEST_HEADER for line in lines for name, _ in line):
        return []
    return [_texts(title)[0] for title in titles] + list(map(_paragraph, lines))


def span(number: str) -> int:
    """Of columns or rows, from an attribute that may hold anything."""
    return int(found[1]) if (found := re.match(r"\s*([1-9][0-9]{0,4})", number)) else 1


def _grid(table: Sequence[Sequence[Cell]]) -> list[_Row]:
    grid: list[_Row] = [{} for _ in table]
    room = _MOST_GROWTH * sum(1 + len(cell.text) for row in table for cell in row)
    for number, row in enumerate(table):
        column = 0
        for own in row:
            while column in grid[number]:
                column += 1
            cell = grid[number - 1].get(column, own) if own.continues and number else own
            spanned = grid[number : number + own.rows]
            room -= len(spanned) * own.columns * (1 + len(cell.text))
            if room < 0 or len(cell.text) > _LONGEST_CELL:
                return []
            for places in spanned:
                places.update(dict.fromkeys(range(column, column + own.columns), cell))
    filled = ({c: row[c] for c in sorted(row) if row[c].text} for row in grid)
    return list(filter(None, filled))


def _header_depth(rows: Sequence[_Row]) -> int:
    """A header goes on below a row only where that row groups columns."""
    for depth, row in enumerate(rows):
        if _is_title(row) or not all(cell.is_header for cell in row.values()):
            return depth
        if len(_cells(row)) == len(row):
            return depth + 1
    return len(rows)


def _cells(row: _Row) -> list[Cell]:
    return list(dict.fromkeys(row.values()))


def _texts(row: _Row) -> list[str]:
    return [cell.text for cell in _cells(row)]


def _is_title(row: _Row) -> bool:
    return len(_cells(row)) == 1 and 0 in row


def _is_labelled(row: _Row) -> bool:
    return len(cells := _cells(row)) == 2 and cells[0].is_header


def _name(cells: Iterable[Cell]) -> str:
    return " ".join(word for cell in dict.fromkeys(cells) for word in cell.text.split()).rstrip(
        ": "
    )


def _labelled(row: _Row) -> list[tuple[str, str]]:
    *label, value = _cells(row)
    return [(_name(label), value.text)]


def _named(row: _Row, names: dict[int, str]) -> list[tuple[str, str]]:
    """Cells under one header are one value, as "$" and "1,200" are in a filing."""
    under: dict[Cell, str] = {}
    for column, cell in row.items():
        under[cell] = under.get(cell) or names.get(column, "")
    if _is_title(row) and len({names.get(column) for column in row}) > 1:
        return [("", row[0].text)]  # it heads the rows below
    runs = groupby(under, lambda cell: (under[cell], under[cell] or cell))
    return [(name, " ".join(cell.text for cell in cells)) for (name, _), cells in runs]


def _paragraph(line: Sequence[tuple[str, str]]) -> str:
    text = "; ".join(f"{name}: {value}" if name else value for name, value in line)
    text = " ".join(_BETWEEN_BLOCKS.sub(", ", text).split())
    return text if _FINISHED.search(text) else f"{text}."
