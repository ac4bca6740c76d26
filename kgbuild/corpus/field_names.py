"""Which fields of a record hold its text, id, title, date and URL."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

from kgbuild.corpus.settings import ReadSettings
from kgbuild.english import headings
from kgbuild.english.registers import register_of
from kgbuild.errors import UsageError

_NUMBERED = re.compile(r"([^\W\d_]+[ _.-]?)\d")
_FEWEST_WORDS = 20  # in a record's numbered fields; `address_1` and `address_2` hold fewer
_USUAL = headings.ID_FIELDS + headings.TITLE_FIELDS + headings.DATE_FIELDS + headings.URL_FIELDS


@dataclass(frozen=True, slots=True)
class Choice:
    """`text` holds names or patterns. Of the others' columns, the first with a value counts."""

    text: tuple[str, ...]
    id: str | None
    titles: list[str]
    dates: list[str]
    urls: list[str]
    day_first: bool | None = None  # the order that the sample's dates show


@lru_cache(maxsize=4_096)
def plain_name(column: str) -> str:
    """Equal for "Doc ID", "doc_id" and "docId"."""
    return re.sub(r"[\s_-]", "", column).casefold()


@lru_cache(maxsize=256)
def matching(names: tuple[str, ...], columns: tuple[str, ...]) -> list[str]:
    """The columns that these names or patterns mean, in that order, each once."""
    found = []
    for name in names:
        same = [c for c in columns if c == name] or _called([plain_name(name)], columns)[:1]
        found += same or [column for column in columns if _fits(column, name)]
    return list(dict.fromkeys(found))


def may_hold_text(column: str, settings: ReadSettings) -> bool:
    """Also true of a field that a named one is nested in."""
    if not settings.text_field:
        return any(plain_name(column) in names for names in headings.TEXT_FIELDS)
    outer = (name.partition(".")[0] for name in settings.text_field)
    return bool(matching((*settings.text_field, *outer), (column,)))


def may_be_needed(column: str, settings: ReadSettings) -> bool:
    asked = [settings.id_field, settings.title_field, settings.date_field, settings.url_field]
    named = [*filter(None, [*asked, settings.subject_field]), *settings.keep_field]
    names = [*named, *(name.partition(".")[0] for name in named), "meta", "metadata", *_USUAL]
    return bool(
        may_hold_text(column, settings)
        or plain_name(column) in map(plain_name, names)
        or headings.OWN_LINK_FIELD.fullmatch(plain_name(column))
        or (settings.subject_field and register_of(column))
        or (not settings.text_field and _NUMBERED.match(column))
    )


def optional_fields(settings: ReadSettings) -> tuple[str, ...]:
    """The fields that the user named, and that a file may lack without being refused."""
    several = settings.text_field if len(settings.text_field) > 1 else []
    return (*several, *settings.keep_field)


def absent_fields(columns: Iterable[str], settings: ReadSettings) -> list[str]:
    """A warning for the optional fields that are not among those of the whole run, if any."""
    columns = tuple(sorted(columns))
    absent = [repr(name) for name in optional_fields(settings) if not matching((name,), columns)]
    others = f"The fields are {_listed(columns)}." if columns else "No file holds records."
    return [f"No record has the field {' or '.join(absent)}. {others}"] if absent else []


def choose(path: str, sample: Sequence[dict[str, Any]], settings: ReadSettings) -> Choice:
    """Raises UsageError if the text's field is unclear, or one that it needs is absent."""
    columns = tuple({column: None for record in sample for column in record})
    text = tuple(settings.text_field) or _text_by_name(columns) or _numbered_prose(sample)
    if not text:
        raise UsageError(
            f"{path}: it is unclear which column holds the text. "
            f"Its columns are {_listed(columns)}. Name one with --text-field."
        )
    single = {"id": settings.id_field, "subject": settings.subject_field}
    for flag, names in (("text", text), *((f, (name,)) for f, name in single.items() if name)):
        if not matching(names, columns):
            raise UsageError(
                f"{path} has no column {' or '.join(map(repr, names))}. "
                f"Its columns are {_listed(columns)}. Give one to --{flag}-field."
            )

    def candidates(asked: str | None, names: list[str]) -> list[str]:
        inner = {headings.METADATA_PREFIX.sub("", column): column for column in reversed(columns)}
        usual = [*_called(names, columns), *(inner[name] for name in _called(names, inner))]
        return [asked] if asked and matching((asked,), columns) else list(dict.fromkeys(usual))

    links = [name for name in map(plain_name, columns) if headings.OWN_LINK_FIELD.fullmatch(name)]
    return Choice(
        text,
        settings.id_field or next(iter(_called(headings.ID_FIELDS, columns)), None),
        candidates(settings.title_field, headings.TITLE_FIELDS),
        candidates(settings.date_field, headings.DATE_FIELDS),
        candidates(settings.url_field, headings.URL_FIELDS + links),
    )


def _called(names: Iterable[str], columns: Iterable[str]) -> list[str]:
    return [column for name in names for column in columns if plain_name(column) == name]


def _fits(column: str, pattern: str) -> bool:
    spellings = (column, re.sub(r"[\s-]", "_", column))
    return any(fnmatchcase(spelling.casefold(), pattern.casefold()) for spelling in spellings)


def _text_by_name(columns: tuple[str, ...]) -> tuple[str, ...]:
    nested = [
        f"{outer}.{name}" for outer in headings.TEXT_FIELDS[1] for name in headings.TEXT_FIELDS[0]
    ]
    for names in (*headings.TEXT_FIELDS, nested):
        if found := _called(names, columns):
            return (found[0],) if len(set(map(plain_name, found))) == 1 else ()
    # A lone column is the text, unless its "name" is a sentence with no header above it.
    return columns if len(columns) == 1 and columns[0].isidentifier() else ()


def _numbered_prose(sample: Sequence[dict[str, Any]]) -> tuple[str, ...]:
    """A pattern for fields such as `item_1` and `item_1A`, if they hold most of the words."""
    words: Counter[str] = Counter()
    for record in sample:
        for column, value in record.items():
            if isinstance(value, str):
                numbered = _NUMBERED.match(column)
                words[numbered[1] if numbered else ""] += len(value.split())
    prefix, count = (words.most_common(1) or [("", 0)])[0]
    is_prose = count >= max(_FEWEST_WORDS * len(sample), 0.75 * words.total())
    return (f"{prefix}[0-9]*",) if prefix and is_prose else ()


def _listed(columns: Sequence[str]) -> str:
    more = f" and {len(columns) - 50:,} more" if len(columns) > 50 else ""
    return ", ".join(repr(column[:60]) for column in columns[:50]) + more
