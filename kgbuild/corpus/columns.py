"""From records to documents: which field is the text, which the id, and which are kept."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from kgbuild.corpus.settings import ReadSettings
from kgbuild.corpus.unreadable import Unreadable
from kgbuild.errors import UsageError
from kgbuild.records import Document, Skip

# The second group counts only where none of the first is there.
_TEXT_NAMES = (
    "text body content contents fulltext rawtext plaintext bodytext articletext maintext "
    "pagecontent".split(),
    "article document abstract passage paragraph sentence story transcript message description "
    "summary review comment note notes".split(),
)
ID_NAMES = "id docid documentid recordid articleid uid uuid guid pmid".split()
_SAMPLE_ROWS, _SAMPLE_CHARS = 1_000, 1_000_000  # JSON records need not all have every field


class Row(NamedTuple):
    """One record, or why it cannot be read. `place` is such as "Line 7"."""

    place: str
    values: dict[str, Any] | Unreadable


@lru_cache(maxsize=4_096)
def plain_name(column: str) -> str:
    """Equal for "Doc ID", "doc_id" and "docId"."""
    return re.sub(r"[\s_-]", "", column).casefold()


def text_names(settings: ReadSettings) -> list[str]:
    """The plain names that the text column may have."""
    return [plain_name(settings.text_field)] if settings.text_field else [*chain(*_TEXT_NAMES)]


def documents_of(
    path: str, rows: Iterable[Row], settings: ReadSettings
) -> Iterator[Document | Skip]:
    """A document or a skip for each row. Those with no id are numbered from 1."""
    rows = (
        Row(place, _flat(values)) if isinstance(values, dict) else Row(place, values)
        for place, values in rows
    )
    sample, failure = _sample(rows)
    columns = list({key: None for _, row in sample if isinstance(row, dict) for key in row})
    if columns:
        text, identifier = (
            _text_column(path, columns, settings),
            _id_column(path, columns, settings),
        )
    unseen = list(settings.keep_field)
    for number, (place, values) in enumerate(chain(sample, rows), 1):
        name = f"{path}#{number}"
        if isinstance(values, Unreadable):
            yield Skip(name, values.reason, f"{place}: {values.detail}")
            continue
        if not columns:  # the whole sample was broken
            columns = list(values)
            text = _text_column(path, columns, settings)
            identifier = _id_column(path, columns, settings)
        unseen = [field for field in unseen if not _matches(field, values)]
        yield _document(name, Row(place, values), text, identifier, settings.keep_field)
    if failure:
        raise failure
    if unseen and columns:
        raise _absent(path, "--keep-field", unseen[0], columns)


def _sample(rows: Iterator[Row]) -> tuple[list[Row], Exception | None]:
    """The first rows, and the failure that cut them short: it must not cost those before it."""
    sample, size = [], 0
    try:
        for row in rows:
            sample.append(row)
            size += len(str(row.values))
            if len(sample) == _SAMPLE_ROWS or size > _SAMPLE_CHARS:
                break
    except Exception as failure:
        return sample, failure
    return sample, None


def _document(
    name: str, row: Row, text: str, identifier: str | None, kept: Sequence[str]
) -> Document | Skip:
    assert isinstance(row.values, dict)
    path = name.rpartition("#")[0]
    where = f"{row.place} of {path}"
    if own := identifier and _string(_value(identifier, row.values)).strip():
        name = f"{path}#{own}"
    body = _value(text, row.values)
    if isinstance(body, list) and all(isinstance(part, str) for part in body):
        body = "\n\n".join(body)
    if body is None or isinstance(body, str) and not body.strip():
        return Skip(name, "empty", f"{where} has no {text!r}.")
    if not isinstance(body, str):
        return Skip(name, "broken line", f"{where}: {text!r} holds something other than text.")
    fields = {field: _string(_value(field, row.values)).strip() for field in kept}
    return Document(name, body, {field: value for field, value in fields.items() if value})


def _text_column(path: str, columns: list[str], settings: ReadSettings) -> str:
    if settings.text_field:
        return _named(path, "--text-field", settings.text_field, columns)
    for names in _TEXT_NAMES:
        if found := [column for column in columns if plain_name(column) in names]:
            break
    else:  # a lone column is the text, unless its "name" is a sentence with no header above it
        found = columns if len(columns) == 1 and columns[0].isidentifier() else []
    if len(set(map(plain_name, found))) != 1:
        raise UsageError(
            f"{path}: it is unclear which column holds the text. {_listed(columns)} "
            "Name one with --text-field."
        )
    return found[0]


def _id_column(path: str, columns: list[str], settings: ReadSettings) -> str | None:
    if settings.id_field:
        return _named(path, "--id-field", settings.id_field, columns)
    return next((column for name in ID_NAMES for column in _matches(name, columns)), None)


def _named(path: str, flag: str, name: str, columns: list[str]) -> str:
    if not _matches(name, columns):
        raise _absent(path, flag, name, columns)
    return name


def _absent(path: str, flag: str, name: str, columns: list[str]) -> UsageError:
    return UsageError(f"{path} has no column {name!r}. {_listed(columns)} Give one to {flag}.")


def _listed(columns: list[str]) -> str:
    more = f" and {len(columns) - 50:,} more" if len(columns) > 50 else ""
    return f"Its columns are {', '.join(repr(column[:60]) for column in columns[:50])}{more}."


def _matches(name: str, columns: Iterable[str]) -> list[str]:
    return [column for column in columns if plain_name(column) == plain_name(name)]


def _value(name: str, values: dict[str, Any]) -> Any:
    if name in values:
        return values[name]
    return next((values[column] for column in _matches(name, values)), None)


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
