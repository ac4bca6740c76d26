"""Dates in a table's cells, as people and spreadsheets write them."""

import re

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
    date = parse_date(_TRIMMINGS.sub("", cell)) if _MAY_BE_A_DATE.search(cell) else None
    return (
        date if date and (date[1] != XSD + "gYear" or re.search(r"\d ?(BC|CE|AD)", cell)) else None
    )


def is_unclear(cell: str) -> bool:
    """Whether this is a date that leaves open its century, or the order of day and month."""
    text = _TRIMMINGS.sub("", cell) if _MAY_BE_A_DATE.search(cell) else ""
    if short := _SHORT_YEAR.fullmatch(text):
        return bool(parse_date(full := f"{short[1]}20{short[2]}")) or is_unclear(full)
    match = _NUMERIC.fullmatch(text)
    return match is not None and 1 <= min(ends := _ends(match)) < max(ends) <= 12


def _ends(match: re.Match[str]) -> tuple[int, int]:
    return int(match[1]), int(match[3])


class DayOrder:
    """Reads 01/02/2024 in the order of day and month that the table's other dates have."""

    def __init__(self) -> None:
        self._day_first: set[bool] = set()

    def learn(self, date: str) -> None:
        match = _MAY_BE_A_DATE.search(date) and _NUMERIC.fullmatch(_TRIMMINGS.sub("", date))
        if match and min(ends := _ends(match)) <= 12 < max(ends):
            self._day_first.add(ends[0] > ends[1])

    def read(self, cell: str, where: str) -> str:
        match = _NUMERIC.fullmatch(_TRIMMINGS.sub("", cell))
        orders = {True} if match and match[2] == "." else self._day_first  # 01.02. is never January
        if not match or len(orders) != 1:
            doubt = "which is the day and which the month" if match else "its century"
            raise KgbuildError(
                f'{where}: the date "{cell}" does not show {doubt}.\n'
                "Write dates as YYYY-MM-DD. In a spreadsheet, give the column that format."
            )
        day, month = match.group(1, 3) if True in orders else match.group(3, 1)
        return f"{match[4]}-{int(month):02}-{int(day):02}"
