"""What a place mention stands for: its country, or the town that the place after it picks out."""

import re
from collections.abc import Sequence

from kgbuild.english.countries import ADJECTIVES, COUNTRIES, STATES
from kgbuild.english.names import tidy
from kgbuild.records.analysis import Mention

_COMMA = re.compile(r"\s?,\s+")
_DISTRICT = re.compile(r"D\.? ?C\.?|District of Columbia")
_LIST_END = re.compile(r",?\s+(?:and|or)\s+(?:the\s+)?", re.IGNORECASE)


def place_label(name: str) -> str:
    """A country's usual name for its others ("U.S."), and the town alone for "Paris, Texas"."""
    return COUNTRIES.get(name.casefold()) or name.partition(", ")[0]


def surroundings(text: str, places: Sequence[Mention]) -> list[str]:
    """For each place mention, the place written after it to tell it from its namesakes, or ""."""
    names = [tidy(text[start:end]) for start, end, _ in places]
    gaps = [text[a.end : b.start] for a, b in zip(places, places[1:], strict=False)] + [""]
    commas = [bool(_COMMA.fullmatch(gap)) for gap in gaps]
    found = []
    for index, name in enumerate(names):
        town, _, written = name.partition(", ")
        if not written and commas[index]:
            written = names[index + 1]
            last = next((n for n in range(index, index + 3) if not commas[n]), None)
            listed = last is None or _LIST_END.fullmatch(gaps[last])
            if (listed and not is_region(written)) or (index and commas[index - 1] and listed):
                written = written if is_region(names[index - 1]) and is_region(written) else ""
        own_name = is_region(town) or town.casefold() in ADJECTIVES
        if _DISTRICT.fullmatch(written):
            written, own_name = "DC", False
        elif town != written and {town.casefold(), written.casefold()} <= STATES:
            # Two states alone are a town and its state, as in "Washington, Kentucky".
            after = gaps[index + (", " not in name)]
            around = (gaps[index - 1] if index else "", after)
            own_name = any(_COMMA.fullmatch(gap) or _LIST_END.fullmatch(gap) for gap in around)
        found.append("" if own_name or written.casefold() in ADJECTIVES else place_label(written))
    return found


def is_region(name: str) -> bool:
    return name.casefold() in COUNTRIES or name.casefold() in STATES
