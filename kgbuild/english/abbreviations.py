"""The abbreviations that a text defines, as in "Parkinson's disease (PD)"."""

import re
from collections.abc import Iterator

from kgbuild.records.analysis import Span

_BRACKETED = re.compile(r" \(([A-Za-z][\w-]{1,9})[);,]")
_PREPOSITION = re.compile(r"\b(?:of|for|in|on|at|to)\b", re.IGNORECASE)
_ROOM = 12  # characters of the long form for each letter


def defined_in(text: str) -> Iterator[tuple[str, Span]]:
    """Each with its long form: the fewest words before it that have its letters, in order."""
    for found in _BRACKETED.finditer(text):
        short, end = found[1], found.start()
        letters = [letter for letter in short.lower() if letter.isalnum()]
        start, least = end, max(0, end - _ROOM * (len(letters) + 1))
        for place, letter in reversed(list(enumerate(letters))):
            fitting = (
                at
                for at in range(start - 1, least - 1, -1)
                if text[at].lower() == letter and (place or not text[at - 1 : at].isalnum())
            )
            start = next(fitting, -1)
        if start >= 0 and end - start > len(short) and not short.islower():
            yield short, (start, end)


def is_kind_of(text: str, whole: Span, part: Span) -> bool:
    """A "renal cell carcinoma" is a carcinoma, but the "University of Oslo" is no city."""
    return part[1] == whole[1] and not _PREPOSITION.search(text, whole[0], part[0])
