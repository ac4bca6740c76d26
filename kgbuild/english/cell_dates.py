"""Dates in a table's cells, as people and spreadsheets write them."""

import re
from collections.abc import Iterable

from kgbuild.english.document_dates import is_day_first
from kgbuild.english.literals import Literal, parse_date
from kgbuild.errors import KgbuildError
from kgbuild.records.facts import XSD

_TRIMMINGS = re.compile(
    r"^\+|^(?:mon|tue|wed|thu|fri|sat|sun),? "
    r"|(?:T|,? )\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?"
    r"(?: ?(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?))?$",
    re.IGNORECASE,
)
_MAY_BE_A_DATE = re.compile(  # most cells are not, and this passes over them quickly
    r"\d(?:[-/.]\d| ?(?:bc|ce|ad))|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec).*\d",
    re.IGNORECASE,
)
_NUMERIC = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})")
_SHORT_YEAR = re.compile(r"(\d\d?/\d\d?/|\d\d\.\d\d\.|\d\d?[- ][A-Za-z]{3,9}[- ])(\d\d)")


def date_in(cell: str) -> Literal | None:
    """None for a date that can be read in two ways, and for a bare year, which may be an id."""
    date = parse_date(text) if (text := _bare(cell)) else None
    is_bare_year = date and date[1] == XSD + "gYear" and not re.search(r"\d ?(BC|CE|AD)", cell)
    return None if is_bare_year else date


def is_unclear(cell: str) -> bool:
    """Whether this is a date that leaves open its century, or the order of day and month."""
    text = _bare(cell)
    if short := _SHORT_YEAR.fullmatch(text):
        return bool(parse_date(full := f"{short[1]}20{short[2]}")) or is_unclear(full)
    match = _NUMERIC.fullmatch(text)
    ends = sorted(map(int, match.group(1, 3))) if match else None
    return ends is not None and 1 <= ends[0] < ends[1] <= 12


def day_comes_first(cells: Iterable[str]) -> bool | None:
    """The order that a table's clear dates show, if they agree."""
    return is_day_first(_bare(cell) for cell in cells if date_in(cell))


def settled(cell: str, day_first: bool | None, where: str) -> str:
    """An unclear date as YYYY-MM-DD."""
    match = _NUMERIC.fullmatch(_bare(cell))
    if match and match[2] == ".":  # 01.02. is never January
        day_first = True
    if not match or day_first is None:
        doubt = "which is the day and which the month" if match else "its century"
        raise KgbuildError(
            f'{where}: the date "{cell}" does not show {doubt}.\n'
            "Write dates as YYYY-MM-DD. In a spreadsheet, give the column that format."
        )
    day, month = match.group(1, 3) if day_first else match.group(3, 1)
    return f"{match[4]}-{int(month):02}-{int(day):02}"


def _bare(cell: str) -> str:
    """Less the weekday and the time. Empty for a cell that is plainly no date."""
    return _TRIMMINGS.sub("", cell) if _MAY_BE_A_DATE.search(cell) else ""
