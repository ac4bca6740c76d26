"""From a file to its text, and from text to lines or JSON items that know where they are."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from kgbuild.errors import Unreadable, UsageError
from kgbuild.io import charsets, compression
from kgbuild.io.json_values import BrokenJson, scan_json
from kgbuild.io.text import decode


class NotLabelled(UsageError):
    """The file is not labelled data at all, which in a folder is no fault."""


class Item(NamedTuple):
    value: Any
    where: str
    name: str  # for a document that has no id: its file, and its place in the array or its line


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
        try:
            for value, line, item in scan_json(iter([self.text]), one_array=True):
                yield Item(value, self._place(line, item), f"{self.name}:{item or line}")
        except BrokenJson as error:
            raise UsageError(
                f"{self._place(error.line, error.item)}: broken JSON ({error.cause}).\n"
                "The file must be one JSON array, or hold one JSON object a line."
            ) from None

    def _place(self, line: int, item: int) -> str:
        return f"{self.path}, item {item}, line {line}" if item else f"{self.path}, line {line}"


def unzipped(path: Path) -> Path:
    """The path less a final ".gz"."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def open_file(path: Path, name: str = "") -> File:
    try:
        with path.open("rb") as file, compression.unzipped(file) as content:
            data = content.read()
        return File(path, name or path.name, decode(data), bool(charsets.marked_as(data)))
    except Unreadable as error:
        if error.reason != "binary":
            raise UsageError(f"{path}: {error.detail}") from None
        raise NotLabelled(
            f"{path}: this is not text.\nUnpack it if it is an archive, or save it as UTF-8."
        ) from None
    except OSError as error:
        raise UsageError(
            f"{path}: {error.strerror}.\nGive a local path that you can read."
        ) from None
