"""From a file to its text, and from text to lines or JSON items that know where they are."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from kgbuild.errors import UsageError
from kgbuild.io import charsets

_GZIP = b"\x1f\x8b"
_SPACE = re.compile(r"\s*")


class NotLabelled(UsageError):
    """The file is not labelled data at all, which in a folder is no fault."""


class Item(NamedTuple):
    value: Any
    where: str
    number: int  # of its place in an array, or else of its line


@dataclass(frozen=True, slots=True)
class File:
    """`name` is the path within the folder given. `text` is less any byte-order mark."""

    path: Path
    name: str
    text: str
    marked: bool

    def lines(self) -> Iterator[tuple[str, str]]:
        """Where each line that is not blank is, and the line."""
        # Not splitlines(), which also breaks at characters that texts hold, such as U+2028.
        for number, line in enumerate(self.text.split("\n" if "\n" in self.text else "\r"), 1):
            if line.strip():
                yield f"{self.path}, line {number}", line.rstrip("\r")

    def items(self) -> Iterator[Item]:
        """The items of a JSON array, or the values of JSON lines."""
        text, decoder = self.text, json.JSONDecoder()
        start = self._skip(0)
        array = text.startswith("[", start)
        start = self._skip(start + array)
        line, counted, number = 1, 0, 0
        while not text.startswith("]", start) if array else start < len(text):
            line, counted, number = line + text.count("\n", counted, start), start, number + 1
            place = f"{self.path}, item {number}" if array else str(self.path)
            try:
                value, end = decoder.raw_decode(text, start)
                start = self._skip(end)
                if array and not text.startswith((",", "]"), start):
                    raise json.JSONDecodeError("Expecting ',' or ']'", text, start)
            except json.JSONDecodeError as error:
                raise _broken(f"{place}, line {line}", error) from None
            yield Item(value, f"{place}, line {line}", number if array else line)
            start = self._skip(start + (array and text[start] == ","))
        if array and (rest := self._skip(start + 1)) < len(text):
            extra = json.JSONDecodeError("More follows the array", text, rest)
            raise _broken(f"{self.path}, line {extra.lineno}", extra)

    def _skip(self, start: int) -> int:
        space = _SPACE.match(self.text, start)
        return space.end() if space else start


def _broken(where: str, error: json.JSONDecodeError) -> UsageError:
    return UsageError(
        f"{where}: broken JSON ({error.msg.removesuffix(' at')} at line {error.lineno}, column"
        f" {error.colno}).\nThe file must be one JSON array, or hold one JSON object a line."
    )


def unzipped(path: Path) -> Path:
    """The path less a final ".gz"."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def open_file(path: Path, name: str) -> File:
    try:
        data = path.read_bytes()
        data = gzip.decompress(data) if data.startswith(_GZIP) else data
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UsageError(f"{path}: the gzip data is damaged ({error}).\nCopy it again.") from None
    except OSError as error:
        raise UsageError(
            f"{path}: {error.strerror}.\nLabelled data is a local file or folder that you can read."
        ) from None
    text = charsets.decode(data)
    if text is None:
        raise NotLabelled(
            f"{path}: this is not text.\nUnpack it if it is an archive, or save it as UTF-8."
        )
    return File(path, name, text, data.startswith(tuple(charsets.MARKS)))
