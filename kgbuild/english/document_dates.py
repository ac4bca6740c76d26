"""A document's date, however it is written, as 2019, 2019-03 or 2019-03-04."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime

from dateutil import parser

_YEAR_FIRST = re.compile(
    r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?)(?:[T ,Z+-].*)?)?|(\d\d)(\d\d)(?:T.*|\d{6}(?:\D.*)?)?)?"
)
_YEAR_LAST = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4})(?!\d)")
_UNIX_TIME = re.compile(r"([12]\d{9}|\d{9})(?:\d{3}|\.\d+)?")
_IN_WORDS = re.compile(r"(?=.*\b\d{4}\b).*(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)", re.I)
_LONGEST = 80


def iso_date(written: str, day_first: bool | None = None) -> str | None:
    """None if it is no date, or if it is one such as 01/02/2024 and `day_first` is not known."""
    try:
        parts = _parts(written.strip(), day_first) if len(written) <= _LONGEST else []
        if not parts or not 1000 <= parts[0] < 2200:  # databases fill gaps with 0001 and 9999
            return None
        return date(*[*parts, 1, 1][:3]).isoformat()[: 1 + 3 * len(parts)]
    except (ValueError, OverflowError):
        return None


def is_day_first(column: Iterable[str]) -> bool | None:
    """The order that a column's other dates show, such as 25/02/2024, if they agree."""
    matches = filter(None, (_YEAR_LAST.match(written.strip()) for written in column))
    orders = {int(match[1]) > 12 for match in matches if max(int(match[1]), int(match[2])) > 12}
    return orders.pop() if len(orders) == 1 else None


def _parts(written: str, day_first: bool | None) -> list[int]:
    if match := _YEAR_FIRST.fullmatch(written):
        return [int(part) for part in match.groups() if part]
    if match := _YEAR_LAST.match(written):
        first, second, year = map(int, match.groups())
        if max(first, second) > 12 or first == second:
            return [year, min(first, second), max(first, second)]
        if day_first is None:
            return []
        return [year, second, first] if day_first else [year, first, second]
    if match := _UNIX_TIME.fullmatch(written):
        return list(datetime.fromtimestamp(int(match[1]), UTC).timetuple()[:3])
    if not _IN_WORDS.match(written):
        return []
    # The parser fills in what is not written, so only what survives two defaults is real.
    one, other = (
        parser.parse(written, default=datetime(2000, n, n), ignoretz=True) for n in (1, 3)
    )
    return [one.year, one.month, one.day][: 3 if one == other else 2]
