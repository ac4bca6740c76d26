"""From records to documents."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from itertools import chain
from typing import Any

from kgbuild.corpus.field_names import Choice, choose, matching, optional_fields
from kgbuild.corpus.formats.markup import without_markup
from kgbuild.corpus.provenance import described
from kgbuild.corpus.settings import ReadSettings
from kgbuild.english.document_dates import is_day_first
from kgbuild.english.registers import Code, codes_in, register_of
from kgbuild.errors import Unreadable
from kgbuild.records.documents import Document, Skipped

_LONGEST_SUBJECT = 200  # characters
_SAMPLE_ROWS, _SAMPLE_CHARS = 1_000, 1_000_000  # JSON records need not all have every field
_MOST_FIELDS = 200

# Where a record stands, such as "Line 7", and its values or why it cannot be read.
Record = tuple[str, dict[str, Any] | Unreadable]


def documents_of(
    path: str, rows: Iterable[Record], settings: ReadSettings, seen: set[str]
) -> Iterator[Document | Skipped]:
    """A document or a skip for each. Those with no id are numbered. `seen` gains their fields."""
    rows = ((at, _flat(values) if isinstance(values, dict) else values) for at, values in rows)
    sample, failure = _sample(rows)
    records = [values for _, values in sample if isinstance(values, dict)]
    choice, asked = None, optional_fields(settings)
    for number, (place, values) in enumerate(chain(sample, rows), 1):
        name = f"{path}#{number}"
        if isinstance(values, Unreadable):
            yield Skipped(name, values.reason, f"{place}: {values.detail}")
            continue
        if asked:  # keys that are really ids would fill the memory
            seen.update(values if len(seen) < _MOST_FIELDS else matching(asked, tuple(values)))
        if not choice:
            choice = choose(path, records or [values], settings)  # all the sample may be broken
            dates = [_field(field, record) for record in records for field in choice.dates]
            choice = replace(choice, day_first=is_day_first(dates))
        if own := choice.id and _field(choice.id, values):
            name = f"{path}#{own}"
        try:
            yield _document(name, values, choice, settings)
        except Unreadable as problem:
            yield Skipped(name, problem.reason, f"{place} of {path}: {problem.detail}")
    if failure:
        raise failure


def _sample(rows: Iterator[Record]) -> tuple[list[Record], Exception | None]:
    """The first rows, and the failure that cut them short: it must not cost those before it."""
    sample, size = [], 0
    try:
        for row in rows:
            sample.append(row)
            size += len(str(row[1]))
            if len(sample) == _SAMPLE_ROWS or size > _SAMPLE_CHARS:
                break
    except Exception as failure:
        return sample, failure
    return sample, None


def _document(
    name: str, values: dict[str, Any], choice: Choice, settings: ReadSettings
) -> Document:
    kept = {field: value for field in settings.keep_field if (value := _field(field, values))}
    subject = _field(settings.subject_field, values) if settings.subject_field else ""
    subject = " ".join(subject[:_LONGEST_SUBJECT].split())
    text, ids = _text(values, choice.text, settings), _ids(values) if subject else ()
    return described(
        Document(name, text, kept, subject=subject or None, ids=ids),
        (without_markup(_field(field, values), settings) for field in choice.titles),
        (_field(field, values) for field in choice.dates),
        (_field(field, values) for field in choice.urls),
        choice.day_first,
    )


def _ids(values: dict[str, Any]) -> tuple[Code, ...]:
    """A field with several, such as an article's tickers, does not say which is the subject's."""
    registers = {field: register for field in values if (register := register_of(field))}
    found = (codes_in(register, _field(field, values)) for field, register in registers.items())
    return tuple(sorted({codes[0] for codes in found if len(codes) == 1}))


def _text(values: dict[str, Any], names: tuple[str, ...], settings: ReadSettings) -> str:
    bodies = [values[column] for column in matching(names, tuple(values))]
    parts = [part for body in bodies for part in (body if isinstance(body, list) else [body])]
    texts = (without_markup(part, settings) for part in parts if isinstance(part, str))
    if text := "\n\n".join(text for text in texts if text.strip()):
        return text
    named = " or ".join(map(repr, names))
    if any(_string(part) for part in parts if not isinstance(part, str)):
        raise Unreadable("broken line", f"{named} holds something other than text.")
    raise Unreadable("empty", f"It has no text in {named}.")


def _field(name: str, values: dict[str, Any]) -> str:
    columns = [name] if name in values else matching((name,), tuple(values))
    return _string(values[columns[0]]).strip() if columns else ""


def _flat(values: dict[str, Any], prefix: str = "", depth: int = 8) -> dict[str, Any]:
    """Nested fields under dotted names, such as `meta.url`."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        if isinstance(value, dict) and value and depth:
            flat |= _flat(value, f"{prefix}{key}.", depth - 1)
        else:
            flat[prefix + key] = value
    return flat


def _string(value: Any) -> str:
    if value is None or value != value:  # pandas writes NaN for a missing value
        return ""
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, float) and value.is_integer():  # and 7.0 for a 7 beside a missing one
        return str(int(value))
    if isinstance(value, bytes):
        return value.hex()
    return value.isoformat() if isinstance(value, date) else str(value)
