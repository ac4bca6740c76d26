"""JSON lines, a JSON array or values printed one after another, read a value at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from kgbuild.errors import Unreadable, past_limit
from kgbuild.io.text import NO_LIMIT, Line

DECODER = json.JSONDecoder(strict=False)  # a raw tab in a string can mean only one thing
_NEXT_TOKEN = re.compile(r"[^\s,\x1a]|\Z")
_CHUNK = 1 << 16


class JsonValue(NamedTuple):
    value: Any
    line: int
    item: int  # its place in a top-level array, from 1; 0 outside one


class BrokenJson(Unreadable):
    """`line` and `item` are those of the value that is broken."""

    def __init__(self, cause: str, line: int, item: int) -> None:
        super().__init__("damaged", f"Line {line}: {cause}. It must be valid JSON.")
        self.cause, self.line, self.item = cause, line, item


def scan_json(
    lines: Iterator[Line], most: int = NO_LIMIT, one_array: bool = False
) -> Iterator[JsonValue]:
    """Each top-level value, or each item if that is an array.

    With `one_array`, an array must be the whole text.
    """
    text, at, counted, line, item = "", 0, 0, 1, 0
    closed = has_values = False
    while True:
        at = next(_NEXT_TOKEN.finditer(text, at)).start()
        line, counted = line + text.count("\n", counted, at), at
        cause = "The array is not closed" if item else ""
        if at < len(text) and closed and one_array:
            raise BrokenJson("More follows the array", line, 0)
        may_open = not (one_array and has_values)
        if (item or may_open) and text.startswith("]" if item else "[", at):
            at, item, closed = at + 1, int(not item), bool(item)
            continue
        if at < len(text):
            try:
                value, at = DECODER.raw_decode(text, at)
                yield JsonValue(value, line, item)
                item, has_values = item + bool(item), True
                continue
            except (ValueError, RecursionError) as error:
                stop = getattr(error, "pos", at)
                below = text.count("\n", at, stop)
                cause = cause_of(error) + f" of line {line + below}" * bool(below)
                # No token spans lines, so only an error at the very end can be for want of more.
                if stop < len(text.rstrip()) and "Unterminated" not in cause:
                    raise BrokenJson(cause, line, item) from None
        if len(text) - at > most:
            raise past_limit("max_source_bytes", most)
        more = _take(lines, max(_CHUNK, len(text) - at))
        if not more and cause:
            item -= bool(item) and at == len(text)  # no further item was begun
            raise BrokenJson(f"{cause}; the file seems cut short", line, item)
        if not more:
            return
        text, at, counted = text[at:] + more, 0, 0


def cause_of(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{error.msg.removesuffix(' at')} at column {error.colno}"
    return "Too deep a nesting" if isinstance(error, RecursionError) else "Too long a number"


def _take(lines: Iterator[Line], size: int) -> str:
    taken = []
    for line in lines:
        if isinstance(line, Unreadable):
            raise line
        taken.append(line)
        if (size := size - len(line)) <= 0:
            break
    return "".join(taken)
