"""The span of dates that chooses a run's documents."""

from calendar import monthrange
from dataclasses import dataclass

OUTSIDE = "documents from outside the period"
UNDATED = "documents with no date, which no period holds"
VAGUE = "documents whose year or month is only partly in the period"


@dataclass(frozen=True, slots=True)
class Period:
    """Each end is a year, a month or a day, and all of it is included. With no end, all is."""

    since: str | None = None
    until: str | None = None

    def __bool__(self) -> bool:
        return bool(self.since or self.until)

    def why_not(self, date: str | None) -> str | None:
        """Why a document of this date is left out, if it is."""
        if not self:
            return None
        if not date:
            return UNDATED
        first, last = _days(date)
        opens, closes = _days(self.since or "0000")[0], _days(self.until or "9999")[1]
        if last < opens or closes < first:
            return OUTSIDE
        return VAGUE if first < opens or closes < last else None

    @property
    def is_backwards(self) -> bool:
        return bool(self.since and self.until and _days(self.until)[1] < _days(self.since)[0])


def _days(date: str) -> tuple[str, str]:
    """The first and the last day of a year, a month or a day."""
    if len(date) == len("2019-03"):
        return f"{date}-01", f"{date}-{monthrange(*map(int, date.split('-')))[1]}"
    return f"{date}-01-01"[:10], f"{date}-12-31"[:10]
