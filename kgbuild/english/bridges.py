"""Whether English words tie a later sentence to a name that stands in an earlier one."""

import re
from collections.abc import Sequence

from kgbuild.records.analysis import Kind, Sentence

_OPENING = 2500  # characters; few of DocRED's documents are longer
_POINTS_BACK = re.compile(
    r"(?i:\b(?:s?he|hi[sm]|her|its?|they|their|i|my|we|our)\b)|(?:^The|, the) [a-z]"
)


def opening_end(sentences: Sequence[Sentence]) -> int:
    """Where the first paragraph ends. It is about one subject, so its names need no tie."""
    return min(next((start for start, _, opens in sentences[1:] if opens), _OPENING), _OPENING)


def points_back(later_sentence: str, earlier: Kind) -> bool:
    """By a pronoun or a description. Those seldom stand for a place named in passing."""
    return earlier != "place" and bool(_POINTS_BACK.search(later_sentence))
