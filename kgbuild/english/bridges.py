"""Whether English words tie a later sentence to a name that stands in an earlier one."""

import re
from collections.abc import Sequence

from kgbuild.english.names import kind_of
from kgbuild.records.analysis import Sentence

_OPENING = 2500  # characters; few of DocRED's documents are longer
_POINTS_BACK = re.compile(
    r"(?i:\b(?:s?he|hi[sm]|her|its?|they|their|i|my|we|our)\b)|(?:^The|, the) [a-z]"
)
_FOR_PERSON = re.compile(r"\b(?:(?i:s?he|hi[sm]|her|they|their|my)|I)\b")
_FOR_THING = re.compile(r"\b(?i:its?|they|their|we|our|the (?:company|firm|group|band))\b")


def opening_end(sentences: Sequence[Sentence]) -> int:
    """Where the first paragraph ends. It is about one subject, so its names need no tie."""
    return min(next((start for start, _, opens in sentences[1:] if opens), _OPENING), _OPENING)


def points_back(later_sentence: str, earlier_type: str) -> bool:
    """By a pronoun or a description. Those seldom stand for a place named in passing."""
    return kind_of(earlier_type) != "place" and bool(_POINTS_BACK.search(later_sentence))


def reference_in(
    text: str, start: int, end: int, entity_type: str, other: tuple[int, int]
) -> tuple[int, int] | None:
    """The first words of a stretch that can stand for such an entity, outside the `other` name."""
    pattern = _FOR_PERSON if kind_of(entity_type) == "person" else _FOR_THING
    spans = (match.span() for match in pattern.finditer(text, start, end))
    return next((span for span in spans if span[1] <= other[0] or span[0] >= other[1]), None)
