"""When a fact held. Words such as "last Tuesday" take the rest from the document's date."""

import datetime
import re

from kgbuild.english.literals import DAY, FULL_DATE, MONTH, parse_date
from kgbuild.records.analysis import Span

_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_STEPS = {"last": -1, "this": 0, "next": 1, "yesterday": -1, "today": 0, "tomorrow": 1}
_STEP = r"(?P<step>last|this|next)\s+"
_RELATIVE = [
    rf"(?:{_STEP})?(?P<weekday>{'|'.join(_WEEKDAYS)})",
    r"(?P<near>yesterday|today|tomorrow)",
    rf"{_STEP}(?P<unit>year|month|week)",
    rf"{MONTH}\s+{DAY}(?![,.]\d)",
    rf"{DAY}\s+(?:of\s+)?{MONTH}",
    rf"(?:{_STEP})?(?-i:(?=[A-Z])){MONTH}",
]
_RELATIVE_FORMS = [re.compile(form, re.IGNORECASE) for form in _RELATIVE]
_YEAR = r"(?<![$£€.,/#\d])(?:1\d|20)\d\d(?![,./]?\d|%|\s*BC)"
_SHORT_YEAR = r"(?<=\b\d{4}[-–—/])\d\d(?![-/.]?\d)"
_FORMS = [FULL_DATE.pattern, rf"{MONTH},?\s+(?:of\s+)?\d{{4}}", *_RELATIVE, _YEAR, _SHORT_YEAR]
TIME = re.compile(
    r"\b(?=[\dadfjlmnostwy])(?:"
    + "|".join(re.sub(r"\?P<\w+>", "?:", form) for form in _FORMS)
    + r")\b(?<!\.)",
    re.IGNORECASE,
)
# In "from August to November 2007", the first month takes the year of the second.
_UP_TO_A_YEAR = re.compile(
    rf"\s*(?:to|through|until|and|[-–—])\s*(?:\d\d? )?{MONTH}(?: \d\d?)?,? (?P<year>\d{{4}})\b",
    re.I,
)
_AHEAD = re.compile(r"\b(?:will|is to|to take|takes|effective)\b")
_MOST_DAYS_AHEAD = {False: 14, True: 200}  # by whether the sentence speaks of the future


def time_at(text: str, span: Span, today: str | None) -> str | None:
    """As 2019, 2019-03 or 2019-03-04. `today` is the document's date, in one of those forms."""
    start, end = span
    words = text[start:end]
    if re.fullmatch(r"\d{4}[-–—/]\d\d", written := text[max(0, start - 5) : end]):
        year = int(written[:2] + words)
        return str(year if year > int(written[:4]) else year + 100)
    if literal := parse_date(words):
        return None if literal[0].startswith("-") else literal[0]  # targets have no dates BC
    if (later := _UP_TO_A_YEAR.match(text, end)) and (
        literal := parse_date(f"{words} {later['year']}")
    ):
        return literal[0]
    match = next(filter(None, (form.fullmatch(words) for form in _RELATIVE_FORMS)), None)
    if not (match and today):
        return None
    parts = {name: value.lower() for name, value in match.groupdict().items() if value}
    if len(today) < len("2019-03-04"):
        return str(int(today[:4]) + _STEPS[parts["step"]]) if parts.get("unit") == "year" else None
    sentence = text[max(0, start - 120) : end + 60]
    return _relative(parts, datetime.date.fromisoformat(today), bool(_AHEAD.search(sentence)))


def _relative(parts: dict[str, str], today: datetime.date, ahead: bool) -> str | None:
    step = _STEPS.get(parts.get("step") or parts.get("near", ""))
    match parts.get("unit"), step:
        case "year", int(years):
            return str(today.year + years)
        case "month", int(months):
            year, month = divmod(12 * today.year + today.month - 1 + months, 12)
            return f"{year}-{month + 1:02}"
        case "week", int(weeks):
            monday = today + datetime.timedelta(7 * weeks - today.weekday())
            sunday = monday + datetime.timedelta(6)
            return f"{monday:%Y-%m}" if monday.month == sunday.month else None
    if "near" in parts:
        return str(today + datetime.timedelta(step or 0))
    if "weekday" in parts:
        back = (today.weekday() - _WEEKDAYS.index(parts["weekday"])) % 7
        forward = step == 1 or (ahead and step != -1 and back > 1)
        return str(today - datetime.timedelta(back - 7 if forward else back or 7 * (step == -1)))
    written = f"{parts.get('day', '')} {parts['name']}".strip()
    options = [parse_date(f"{written} {today.year + years}") for years in (-1, 0, 1)]
    dates = [option[0] for option in options if option]
    now = str(today)[: len(dates[0])] if dates else ""
    if step == 1:
        return next((date for date in dates if date > now), None)
    limit = today + datetime.timedelta(_MOST_DAYS_AHEAD[ahead])
    fitting = [date for date in dates if (date < now if step == -1 else date <= str(limit))]
    return max(fitting, default=None)
