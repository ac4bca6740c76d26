"""Records from JSON lines, from an array, or from objects printed one after another."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from kgbuild.corpus.field_names import may_hold_text, plain_name
from kgbuild.corpus.records import Record
from kgbuild.corpus.settings import ReadSettings
from kgbuild.english.headings import ANNEX_FIELDS, REMARK_FIELDS
from kgbuild.errors import Unreadable
from kgbuild.io.json_values import DECODER, cause_of, scan_json
from kgbuild.io.text import Line

_OPENS_LAYOUT = re.compile(r"\s*(?:\[\s*(?:\{|\"|$)|\{\s*$)")


def json_records(lines: Iterator[Line], settings: ReadSettings, by_line: bool) -> Iterator[Record]:
    """`by_line` is what the extension says; either is often given to the other layout."""
    numbered = (pair for pair in enumerate(lines, 1) if _has_content(pair[1]))
    start = dict(islice(numbered, 2))
    head = list(start.values())
    if not head:
        return
    lines = chain((start.get(number, "\n") for number in range(1, max(start) + 1)), lines)
    # A whole object on a line shows JSON lines, unless it is alone: it may then wrap the records.
    whole = [str(line).lstrip()[:1] == "{" and isinstance(_parsed(line), dict) for line in head]
    opens = isinstance(head[0], str) and _OPENS_LAYOUT.match(head[0])
    if len(head) > 1 if whole[0] else not opens and (by_line or whole[-1]):
        for number, line in enumerate(lines, 1):
            if _has_content(line):
                yield f"Line {number}", _parsed(line)
        return
    for value, number, item in scan_json(lines, settings.max_source_bytes):
        records = [value] if item else _unwrapped(value, settings)
        for within, record in enumerate(records, 1):
            yield f"Line {number}, record {item or within}", _record(record)


def _has_content(line: Line) -> bool:
    return isinstance(line, Unreadable) or bool(line.strip(" \t\r\n\x1a"))


def _parsed(line: Line) -> dict[str, Any] | Unreadable:
    try:
        return _record(DECODER.decode(line.rstrip(", \t\r\n"))) if isinstance(line, str) else line
    except (ValueError, RecursionError) as error:
        return Unreadable("broken line", f"{cause_of(error)}. Each line must be one JSON object.")


def _record(value: Any) -> dict[str, Any] | Unreadable:
    if isinstance(value, str):
        return {"text": value}
    if isinstance(value, dict) and value:
        return value
    return Unreadable("broken line", 'It is not a record such as {"text": "…"}.')


def _unwrapped(value: Any, settings: ReadSettings) -> list[Any]:
    """The records of an API's answer, such as {"count": 2, "articles": [...]}."""
    if not isinstance(value, dict):
        return [value]
    lists = {k: v for k, v in value.items() if isinstance(v, list) and v and isinstance(v[0], dict)}
    with_text = [key for key, records in lists.items() if _text_fields(records[0], settings)]
    found = with_text or list(lists)
    if len(found) != 1:
        return [value]
    own = set(map(plain_name, _text_fields(value, settings))) - set(map(plain_name, lists))
    if with_text and not settings.text_field and plain_name(found[0]) not in ANNEX_FIELDS:
        own -= REMARK_FIELDS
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
