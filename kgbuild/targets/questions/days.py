"""What held on a day."""

import re
from contextlib import suppress
from datetime import date

from kgbuild.errors import UsageError
from kgbuild.graph.spells import is_before
from kgbuild.targets.questions.graph_file import Json

HELD, UNSURE, UNDATED = "held", "may have held", "no dates"


def checked_day(text: str) -> str:
    if re.fullmatch(r"\d{4}(-\d\d){0,2}", text):
        with suppress(ValueError):
            date.fromisoformat(f"{text}-01-01"[:10])
            return text
    raise UsageError(f'"{text}" is not a date.\nWrite it as 2020-06-01, 2020-06 or 2020.')


def as_on(fact: Json, day: str) -> Json | None:
    """The fact with the spells that may have held then, and `on` to say how sure that is."""
    judged = [(spell, _judge(spell, fact, day)) for spell in fact["qualifiers"] or [{}]]
    best = next((mark for mark in (HELD, UNSURE, UNDATED) if mark in (m for _, m in judged)), None)
    spells = [spell for spell, mark in judged if spell and mark]
    return fact | {"qualifiers": spells, "on": best} if best else None


def _judge(spell: Json, fact: Json, day: str) -> str | None:
    start, end = spell.get("start") or spell.get("date"), spell.get("end")
    if is_before(day, start) or is_before(end, day):
        return None
    if spell.get("ended") and not end:
        if any(is_before(e.get("date"), day) and _ends(e, spell) for e in fact["evidence"]):
            return None
        return UNSURE if start else UNDATED
    if not start:
        return UNSURE if end else UNDATED
    # A post that began in 2019 may have begun after a day of that year.
    return (
        UNSURE
        if any(edge and edge != day and day.startswith(edge) for edge in (start, end))
        else HELD
    )


def _ends(evidence: Json, spell: Json) -> bool:
    """Whether this text says that the spell is over."""
    role = spell.get("role", "").casefold()
    return any(
        said.get("ended") and said.get("role", role).casefold() == role
        for said in evidence["qualifiers"]
    )
