"""Where a text says that a person or an organisation has changed names."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from kgbuild.english.alike import Spelling
from kgbuild.english.families import NEE

_OPENING = (
    r"\.?\s*(?:\([^()]{0,40}\)\s*)?(?:, an? [A-Z][\w ]{1,30} (?:corporation|company))?[,(]?\s*"
)
_CLOSING = r"\s+(?:the\s+)?[\"“]?"
_WAS = re.compile(
    rf"{_OPENING}(?:(?:(?:which |who )?was\s+)?(?:formerly|previously|originally|then)\s+"
    rf"(?:known\s+as|called|named)|(?P<terse>formerly)|f/?k/?a|f\.k\.a\.){_CLOSING}"
)
_IS_NOW = re.compile(
    rf"{_OPENING}(?:(?:now|later)\s+(?:known\s+as|called)"
    r"|(?:(?:which )?was\s+)?(?:later\s+)?renamed"
    rf"|(?:which |who )?(?:has )?changed\s+(?:its|his|her)\s+name\s+to){_CLOSING}"
)
_BORN = re.compile(r"(?:\s*[,(]\s*|\s+was\s+)(?:born|birth name)\s+(?:as\s+)?")
_ENDS = re.compile(r"(?<=\.)|\s*(?:[,.;)]|$)")
_POSSESSIVE = re.compile(r"['’]s?\s")
# In "Arden, a unit of Tern, formerly known as Brill", either may have been Brill.
_IN_AN_ASIDE = re.compile(r", an? [^,.;]{1,40} (?:of|by|in) (?:the )?\Z")


def renamed(text: str, spellings: Sequence[Spelling]) -> Iterator[tuple[Spelling, Spelling]]:
    """Each earlier name with the later one, unless a name has passed from one holder to another."""
    pairs = list(dict.fromkeys(_changes(text, spellings)))
    earlier, later = Counter(old for old, _ in pairs), {new for _, new in pairs}
    return (
        (old, new)
        for old, new in pairs
        if earlier[old] == 1 and old not in later and new not in earlier
    )


def _changes(text: str, spellings: Sequence[Spelling]) -> Iterator[tuple[Spelling, Spelling]]:
    owners = {m: s for s in spellings if s.kind in ("person", "other") for m in s.mentions}
    for first, second in pairwise(sorted(owners)):
        one, other, gap = owners[first], owners[second], text[first.end : second.start]
        if one is other or one.kind != other.kind or len(gap) > 120:
            continue
        in_an_aside = _IN_AN_ASIDE.search(text, max(0, first.start - 60), first.start)
        if _POSSESSIVE.match(text, second.end) or (in_an_aside and "(" not in gap):
            continue
        was = _WAS.fullmatch(gap)
        if was and (not was["terse"] or _ENDS.match(text, second.end)):
            yield other, one
        elif one.kind == "person" and (NEE.fullmatch(gap) or _BORN.fullmatch(gap)):
            yield (other, one) if len(one.words) > 1 else (one, other)
        elif _IS_NOW.fullmatch(gap):
            yield one, other
