"""Records from JSON lines, from an array, or from objects printed one after another."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from kgbuild.corpus.field_names import may_hold_text, plain_name
from kgbuild.corpus.records import Row
from kgbuild.corpus.settings import ReadSettings
from kgbuild.corpus.unreadable import Unreadable, past_limit

_DECODER = json.JSONDecoder(strict=False)  # a raw tab in a string can mean only one thing
_BETWEEN = re.compile(r"[\s,]*")
_OPENS_LAYOUT = re.compile(r"\s*(?:\[\s*(?:\{|\"|$)|\{\s*$)")
_CHUNK = 1 << 16
# Beside a list of records, these fields speak of the list, unless that is a mere annex.
_REMARKS = frozenset("message description summary comment note notes".split())
_ANNEXES = frozenset("comments replies responses reactions annotations references links".split())


def json_rows(
    lines: Iterator[str | Unreadable], settings: ReadSettings, by_line: bool
) -> Iterator[Row]:
    """`by_line` is what the extension says; either is often given to the other layout."""
    numbered = (
        (number, line)
        for number, line in enumerate(lines, 1)
        if isinstance(line, Unreadable) or line.strip(" \t\r\n\x1a")
    )
    head = list(islice(numbered, 2))
    if not head:
        return
    first, rest = head[0][1], chain(head, numbered)
    # A whole object on a line shows JSON lines, unless it is alone: it may then wrap the records.
    whole = [_is_object(line) for _, line in head]
    opens = isinstance(first, str) and _OPENS_LAYOUT.match(first)
    if len(head) > 1 if whole[0] else not opens and (by_line or whole[-1]):
        yield from _by_line(rest)
    else:
        values = _values((line for _, line in rest), settings)
        records = (record for value in values for record in _unwrapped(*value, settings))
        for number, record in enumerate(records, 1):
            yield Row(f"Record {number}", _record(record))


def _is_object(line: str | Unreadable) -> bool:
    return isinstance(line, str) and line.lstrip()[:1] == "{" and isinstance(_parsed(line), dict)


def _by_line(lines: Iterable[tuple[int, str | Unreadable]]) -> Iterator[Row]:
    for number, line in lines:
        yield Row(f"Line {number}", _parsed(line) if isinstance(line, str) else line)


def _parsed(line: str) -> dict[str, Any] | Unreadable:
    try:
        return _record(_DECODER.decode(line.rstrip(", \t\r\n")))
    except (ValueError, RecursionError) as error:
        return Unreadable("broken line", f"{_cause(error)}. Each line must be one JSON object.")


def _record(value: Any) -> dict[str, Any] | Unreadable:
    if isinstance(value, str):
        return {"text": value}
    if isinstance(value, dict) and value:
        return value
    return Unreadable("broken line", 'It is not a record such as {"text": "…"}.')


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{error.msg.removesuffix(' at')} at column {error.colno}"
    return "It is nested too deep" if isinstance(error, RecursionError) else "A number is too long"


def _values(
    lines: Iterator[str | Unreadable], settings: ReadSettings
) -> Iterator[tuple[Any, bool]]:
    """Each top-level value, or each item if that is an array, and whether it is such an item."""
    text, at, in_array = "", 0, False
    while True:
        gap = _BETWEEN.match(text, at)
        assert gap  # it matches the empty string
        at, cause = gap.end(), "The array is not closed" if in_array else ""
        if text.startswith("]" if in_array else "[", at):
            at, in_array = at + 1, not in_array
            continue
        if at < len(text):
            try:
                value, at = _DECODER.raw_decode(text, at)
                yield value, in_array
                continue
            except (ValueError, RecursionError) as error:
                cause = _cause(error)
                # No token spans lines, so only an error at the very end can be for want of more.
                if getattr(error, "pos", 0) < len(text.rstrip()) and "Unterminated" not in cause:
                    raise Unreadable("damaged", f"{cause}. It must be valid JSON.") from None
        if len(text) - at > settings.max_source_bytes:
            raise past_limit(settings, "max_source_bytes")
        more = _take(lines, max(_CHUNK, len(text) - at))
        if not more and cause:
            raise Unreadable("damaged", f"{cause}. The file seems cut short.")
        if not more:
            return
        text, at = text[at:] + more, 0


def _take(lines: Iterator[str | Unreadable], size: int) -> str:
    taken = []
    for line in lines:
        if isinstance(line, Unreadable):
            raise line
        taken.append(line)
        if (size := size - len(line)) <= 0:
            break
    return "".join(taken)


def _unwrapped(value: Any, is_item: bool, settings: ReadSettings) -> list[Any]:
    """The records of an API's answer, such as {"count": 2, "articles": [...]}."""
    if is_item or not isinstance(value, dict):
        return [value]
    lists = {k: v for k, v in value.items() if isinstance(v, list) and v and isinstance(v[0], dict)}
    with_text = [key for key, records in lists.items() if _text_fields(records[0], settings)]
    found = with_text or list(lists)
    if len(found) != 1:
        return [value]
    own = set(map(plain_name, _text_fields(value, settings))) - set(map(plain_name, lists))
    if with_text and not settings.text_field and plain_name(found[0]) not in _ANNEXES:
        own -= _REMARKS
    return [value] if own else lists[found[0]]


def _text_fields(record: dict[str, Any], settings: ReadSettings) -> list[str]:
    return [
        key
        for key, value in record.items()
        if may_hold_text(key, settings)
        if settings.text_field
        or not isinstance(value, dict)
        or any(may_hold_text(inner, settings) for inner in value)
    ]
