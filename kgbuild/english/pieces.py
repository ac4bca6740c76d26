"""When the words around a name show that it is a piece of a longer one."""

import re
from collections.abc import Iterator

from kgbuild.english.countries import ADJECTIVES, STATES
from kgbuild.english.given_names import is_given_name

_REACH = 40  # characters
# "Indo-European", "Native American", "New Mexico"
_PREFIX = re.compile(r"\b(?:[A-Z][a-z]{1,5}o-|(?:Native|New|Old|Middle|Ancient|Holy) )\Z")
# "Warsaw pact", "Serbian empire", "Macaé-class"
_HEAD = re.compile(
    r" (?i:empires?|dynasty|pact|treaty|accords?|syndrome|disease|family)\b|-class\b"
)
_BYNAME = re.compile(r"\b[a-z]+,? ([A-Z][a-z]+) of \Z")  # "by Robert of Chester"
_WATERS = re.compile(r"(?: and [A-Z]\w+)? (?i:rivers?)\b| (?:valley|basin|delta|river)\b")
_NO_NOUN = re.compile(r"[.,;]| (?:at|in|into|near|on|to|with)\b")
_NEXT_NAME = re.compile(r" ([A-Z]\w+)")
_WORDS_BEFORE = re.compile(r"(?:[A-Z][\w.'’]*(?: and | |-)){1,3}\Z")
_CAPITAL = re.compile(r"\b[A-Z]")


def is_piece(text: str, start: int, end: int) -> bool:
    """For the name of a place or of a thing. "American Indian" is two pieces."""
    following = _NEXT_NAME.match(text, end)
    if following and {text[start:end].casefold(), following[1].casefold()} <= ADJECTIVES.keys():
        return True
    bearer = _BYNAME.search(text, max(0, start - _REACH), start)
    if bearer and is_given_name(bearer[1]):
        return True
    return bool(_PREFIX.search(text, max(0, start - _REACH), start) or _HEAD.match(text, end))


def names_a_river(text: str, start: int, end: int) -> bool:
    """As in "the Indus valley", "the Ohio and Wabash Rivers" and "across the Delaware at night"."""
    is_a_states = text[start:end].casefold() in STATES and text.endswith(" the ", 0, start)
    return bool(_WATERS.match(text, end) or (is_a_states and _NO_NOUN.match(text, end)))


def earlier_starts(text: str, start: int) -> Iterator[int]:
    """Where a longer name could start that ends in this one, as "Trinidad and Tobago" does."""
    if before := _WORDS_BEFORE.search(text, max(0, start - _REACH), start):
        yield from (capital.start() for capital in _CAPITAL.finditer(text, before.start(), start))
