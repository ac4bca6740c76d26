"""Dates and numbers as typed literals, at the precision written."""

import datetime
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache

from kgbuild.records.analysis import LITERAL_KINDS, Kinds, Mention, Span
from kgbuild.records.facts import XSD

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
MONTH = (
    r"(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4}|[1-9]\d\d(?!\s*bce?\b)|\d{1,3}(?=\s*(?:bce?|ad|ce)\b))"
_FULL_DATES = [
    rf"{DAY}(?:\s+(?:day\s+)?of\s+|\s+|-){MONTH}(?:\s*,\s*|\s+|-){_YEAR}",
    rf"{MONTH}\s+{DAY}(?:\s*,\s*|\s+){_YEAR}",
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    r"(?P<either>\d\d?)[-/.](?P<other>\d\d?)[-/.](?P<year>\d{4})",
]
_DATES = [
    re.compile(
        r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day,?\s+|(?:early|late|mid)[ -]|ad\s+"
        r"|(?:spring|summer|autumn|fall|winter)\s+(?:of\s+)?)?"
        rf"{form}(?:\s*(?P<era>bce?|ad|ce))?",
        re.IGNORECASE,
    )
    for form in (*_FULL_DATES, rf"{MONTH},?\s+(?:of\s+)?{_YEAR}", _YEAR, r"(?<=ad )(?P<year>\d+)")
]
FULL_DATE = re.compile(
    r"\b(?=[\dadfjmnos])(?:"
    + "|".join(re.sub(r"\?P<\w+>", "?:", form) for form in _FULL_DATES)
    + r")\b",
    re.IGNORECASE,
)
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "bn": 9, "trillion": 12}
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve".split()
_NUMBER = re.compile(
    r"(?P<money>[a-z]{0,3}[$£€¥]\s?)?(?P<digits>[-−]?(?:\d{1,3}(?:,\d{3})+|\d{1,30})(?:\.\d+)?"
    rf"|(?:{'|'.join(_SMALL)})\b)\s?(?:(?P<scale>{'|'.join(_SCALES)}|[mk])\b)?(?P<unit>[^\d]*)",
)

Literal = tuple[str, str]  # the value and its datatype


@lru_cache(maxsize=4096)
def parse_date(text: str) -> Literal | None:
    """None for a date with no year, one that does not exist, or one like 01/02/2024."""
    match = next(filter(None, (form.fullmatch(text.rstrip(".")) for form in _DATES)), None)
    if not match:
        return None
    parts = match.groupdict()
    year = int(parts["year"])
    month = _MONTHS.index(parts["name"][:3].lower()) + 1 if "name" in parts else parts.get("month")
    day = parts.get("day")
    if "either" in parts:
        month, day = sorted((int(parts["either"]), int(parts["other"])))
        if month != day and day <= 12:
            return None
    try:
        date = datetime.date(year, int(month or 1), int(day or 1))
    except ValueError:
        return None
    # XML Schema 1.1 has a year 0, which is 1 BC.
    before = (parts["era"] or "").lower().startswith("b")
    written = f"{'-' * (year > 1)}{year - 1:04}" if before else f"{year:04}"
    if day:
        return f"{written}-{date:%m-%d}", f"{XSD}date"
    return (f"{written}-{date:%m}", f"{XSD}gYearMonth") if month else (written, f"{XSD}gYear")


def parse_number(text: str) -> Literal | None:
    """The amount without its unit, which stays in the label."""
    match = _NUMBER.fullmatch(text.lower())
    if not match or re.match(r"\s*(hundred|dozen|-?\s?(third|half|quarter))", match["unit"]):
        return None
    digits = match["digits"].replace(",", "").replace("−", "-")
    value = Decimal(_SMALL.index(digits) if digits in _SMALL else digits)
    scales = _SCALES | ({"m": 6, "k": 3} if match["money"] else {})  # "5 m" is otherwise a length
    written = f"{value.scaleb(scales.get(match['scale'], 0)):f}"
    return written, f"{XSD}{'decimal' if '.' in written else 'integer'}"


def add_values(
    text: str,
    mentions: Sequence[Mention],
    kinds: Kinds,
    pattern: re.Pattern[str],
    type_: str,
    within: Sequence[Span] | None = None,
) -> list[Mention]:
    """What is plain to a pattern replaces the dates and numbers that a detector made of it."""
    starts, ends = [m.start for m in mentions], [m.end for m in mentions]
    found = set(mentions)
    stretches = [(0, len(text))] if within is None else within
    for match in (match for span in stretches for match in pattern.finditer(text, *span)):
        touched = mentions[bisect_right(ends, match.start()) : bisect_left(starts, match.end())]
        if all(kinds.get(mention.type) in LITERAL_KINDS for mention in touched):
            found.difference_update(touched)
            found.add(Mention(*match.span(), type_))
    return sorted(found)
