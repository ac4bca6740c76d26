"""Whether a hyphen at the end of a printed line belongs to the word, or to the typesetter."""

import re
from collections.abc import Sequence
from itertools import pairwise

# Where a source wraps inside "Lefèvre-Dupont", but not in "pre- and post-war".
WRAPPED_AT_HYPHEN = re.compile(r"(?<=\w)-\n[ \t]*(?!and |or |to )(?=\w)")
_WORDS = re.compile(r"\w+(?:-\w+)*")
# "Lyon-" then "based" is a compound, where "Oskar-" then "sen" is one word.
_COMPOUND_ENDS = frozenset(
    "based born owned backed listed headquartered registered funded founded speaking known "
    "founder president chairman chairwoman executive elect general term".split()
)
_COMPOUND_STARTS = frozenset("vice self well half quasi".split())
_COMPOUND_LINKS = frozenset("en sur upon on de le of the in to and by".split())
# Korean and Chinese given names are two syllables with a small letter after the hyphen.
_FAMILY_NAMES = frozenset(
    "Ahn An Bae Baek Ban Bong Byun Cha Chae Chan Chang Chen Cheng Cheung Chiang Cho Choe Choi "
    "Chou Chow Chu Chun Chung Go Ha Han Heo Ho Hong Hsieh Hsu Huang Hwang Im Jang Jeon Jeong Jin "
    "Jo Joo Jung Kang Kim Ko Koo Kuo Kwak Kwok Kwon Lai Lam Lau Lee Leung Li Lim Lin Liu Ma Min "
    "Moon Na Nam Ng Noh Oh Pak Park Rhee Ri Roh Ryu Seo Shim Shin Sim Sohn Son Song Su Suh Sun "
    "Sung Tang Tsai Tsang Tung Wang Wong Woo Wu Yang Yeo Yi Yoo Yoon Yu Yun".split()
)
_SYLLABLE = re.compile(
    r"(?:[cs]h|ts|tz|hs|kk|ss|[bcdfghjklmnprstw])?[wy]?[aeiou]{1,3}(?:ng|[hklmnpt])?"
)
# A program that hyphenates does so on about one line in ten.
_LINES_A_HYPHEN = 40


class Hyphens:
    """Judges by how the rest of the document spells its words."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._words = {word for line in lines for word in _WORDS.findall(line.lower())}
        breaks = [_halves(upper, lower) for upper, lower in pairwise(lines) if upper.endswith("-")]
        full_lines = sum(len(line) > 30 for line in lines)
        self._is_hyphenated = len(breaks) * _LINES_A_HYPHEN > full_lines or any(
            head and tail and (head + tail).lower() in self._words for head, tail in breaks
        )

    def splits_word(self, before: str, after: str) -> bool:
        """Whether the hyphen that ends `before` is only the typesetter's."""
        head, tail = _halves(before, after)
        if f"{head}-{tail}".lower() in self._words:
            return False
        if before.endswith("\u00ad") or (head + tail).lower() in self._words:
            return True
        if not (self._is_hyphenated and head[-1:].isalpha() and tail[:1].isalpha()):
            return False
        if tail[0].isupper():
            return head.isupper() and tail.isupper()
        neighbours = [*before.split()[-2:-1], *after.split()[1:2]]
        return not (_is_compound(head, tail) or _is_given_name(head, tail, neighbours))


def _halves(before: str, after: str) -> tuple[str, str]:
    match = _WORDS.match(after)
    return before.rsplit(None, 1)[-1][:-1].lstrip("(“\"'"), match[0] if match else ""


def _is_compound(head: str, tail: str) -> bool:
    return (
        len(head) == 1
        or (head.isupper() and tail.islower())
        or head.lower() in _COMPOUND_STARTS
        or tail in _COMPOUND_ENDS
        or ("-" in tail and tail.partition("-")[0] in _COMPOUND_LINKS)
        or ("-" in head and head.rpartition("-")[2] in _COMPOUND_LINKS)
    )


def _is_given_name(head: str, tail: str, neighbours: list[str]) -> bool:
    return (
        head.istitle()
        and all(_SYLLABLE.fullmatch(half.lower()) for half in (head, tail))
        and any(word.strip("(“\"'.,;:)") in _FAMILY_NAMES for word in neighbours)
    )
