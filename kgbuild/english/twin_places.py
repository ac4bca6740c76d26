"""Names of two places, such as "New York", which is a state and a city."""

import re
from collections import Counter

from kgbuild.english.countries import STATES
from kgbuild.records.analysis import Entity

_CITIES = {"New York": "New York City", "Washington": "Washington, D.C."}
_REACH, _AROUND = 30, 200  # characters
_JOINT = "(?:,|,? and|,? or) "
_STATE = f"(?:{'|'.join(map(str.title, sorted(STATES)))})"
_STATE_BEFORE = re.compile(
    r"\b(?:(?i:states?|governor|senator|colony|province|upstate) (?:of |from )?"
    rf"|[A-Z][a-z]+, |{_STATE}{_JOINT})\Z"
)
_STATE_AFTER = re.compile(
    rf"(?:['’]s)? (?i:state|governor|senator|legislature|law|corporation|limited)|{_JOINT}{_STATE}"
)
_OF_STATES = re.compile(rf"\b(?:states?|(?i:colon(?:y|ies)|provinces?)|{_STATE})\b")


def place_meant(text: str, place: Entity) -> str | None:
    """The name under which to look for it, or None if the text leaves that open."""
    label = place.label
    if label == "Great Britain":  # an island, a former kingdom and today's state
        return None
    if label not in _CITIES or place.within:
        return label
    if re.search(rf"\b(?:George|General|President|Mrs?\.?) {label}\b", text):
        return None
    sense, count = Counter(_sense(text, *span, label) for span in place.mentions).most_common(1)[0]
    return sense if 2 * count > len(place.mentions) else None


def _sense(text: str, start: int, end: int, label: str) -> str | None:
    if _STATE_BEFORE.search(text, max(0, start - _REACH), start) or _STATE_AFTER.match(text, end):
        return label
    around = f"{text[max(0, start - _AROUND) : start]} {text[end : end + _AROUND]}"
    is_where = text.endswith((" in ", " at ", " to ", " from "), 0, start)
    return _CITIES[label] if is_where and not _OF_STATES.search(around.replace(label, "")) else None
