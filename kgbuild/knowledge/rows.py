"""Turns a delimited file, as people and spreadsheets save it, into numbered rows."""

import csv
import io
from collections.abc import Iterator
from typing import IO

from kgbuild.errors import KgbuildError
from kgbuild.io import charsets

Row = tuple[int, list[str]]  # the line on which it starts, and its cells

_SAMPLE_BYTES = 1 << 20


def decode(file: IO[bytes], name: str) -> IO[str]:
    sample = file.read(_SAMPLE_BYTES)
    if len(sample) == _SAMPLE_BYTES and b"\0" not in sample:
        sample = sample.rpartition(b"\n")[0] or sample  # never end inside a character
    file.seek(0)
    encoding = charsets.encoding_of(sample)
    if encoding is None:
        raise KgbuildError(f"{name}: this is not text. Save it as UTF-8.")
    return io.TextIOWrapper(file, encoding, newline="")


def read_rows(text: IO[str], name: str, delimiter: str, quoted: bool = True) -> Iterator[Row]:
    """Every row that is not empty, from the start of the file."""
    text.seek(0)
    reader = csv.reader(
        # The csv module allows no space between a closing quote and the end of the line.
        (line.rstrip(" \r\n") + "\n" for line in text),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for row in reader:
            cells = [cell.strip("\0").strip() for cell in row]  # fixed-width exports pad with NUL
            if any(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise KgbuildError(
            f"{name}, line {line}: a quoted cell is not closed properly ({error}).\n"
            'Put the whole cell in quotes, and write each quote inside it as "".'
        ) from error
    except UnicodeError as error:
        raise KgbuildError(
            f"{name}, after line {line}: the encoding changes part of the way through.\n"
            "Save the file as UTF-8."
        ) from error
