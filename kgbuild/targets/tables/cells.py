"""CSV and TSV that a spreadsheet opens with no question, and in which it runs nothing."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import BinaryIO

from kgbuild.io.batches import batches
from kgbuild.targets.escapes import to_json

DELIMITERS = {"csv": ",", "tsv": "\t"}
_FORMULA = re.compile(r"^(?!-\d+(\.\d+)?\Z)(?=\s*[=+\-@]|[\t\r'])")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")  # pandas ends a cell at the first of these
# Excel holds 32,767 units of UTF-16 in a cell, and starts a new row with the rest.
_LONGEST = 16_000


def write_cells(
    header: Sequence[str], rows: Iterable[Iterable[object]], stream: BinaryIO, delimiter: str
) -> None:
    stream.write(opening(header, delimiter))
    stream.writelines(lines(group, delimiter) for group in batches(rows, 1000))


def opening(header: Sequence[str], delimiter: str) -> bytes:
    return codecs.BOM_UTF8 + lines([header], delimiter)  # without it, Excel reads "São" as "SÃ£o"


def lines(rows: Iterable[Iterable[object]], delimiter: str) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode()


def _cell(value: object) -> object:
    if isinstance(value, list | tuple):
        return _listed(value) if value else None
    if isinstance(value, bool):
        return "true" if value else "false"
    if not isinstance(value, str):
        return value
    text = value if len(value) <= _LONGEST else f"{value[:_LONGEST]}…"
    return _FORMULA.sub("'", _CONTROL.sub("\ufffd", text))


def _listed(items: Sequence[object]) -> str:
    """JSON, also where it must be cut."""
    kept, text = len(items), to_json(items)
    while len(text) > _LONGEST:
        kept = kept * _LONGEST // len(text)
        text = to_json([*items[:kept], f"and {len(items) - kept} more"])
    return text
