"""Where a name starts and ends, whatever a tagger took along or left off."""

import re
from collections.abc import Sequence

from kgbuild.records.analysis import Kinds, Mention

_JOINING_WORDS = frozenset("the The THE a an of Of OF and And AND in for on at to".split())
_TITLES = frozenset("Mr Mrs Messrs Mmes Mses".split())
_OPEN_END = re.compile(r"\s+(?:of|for|and|at)(?:\s+the)?$")
_GAP = re.compile(r"\s+(?:the\s+)?")
_BEFORE = re.compile(r"(?:[\s\"“‘'(\[,;:*_\-–—]|the\s)*")
_AFTER = re.compile(r"(?:['’][sS]\b|[\s\"”’',;:*_(\[\-–—]|(?<= [IVX])\.|(?<= II)\.)+$")
_PAGE_NUMBER = re.compile(r"(?m)^[A-Z] ?[-–] ?\d*[ \t]*$")
_EXCHANGE = re.compile(r"\b(?:NYSE|NASDAQ|Nasdaq|AMEX|OTC\w*|TSX|LSE|ASX)[\w -]{0,15}: ?\Z")


def is_ticker(text: str, start: int, end: int) -> bool:
    """The symbol in "(NYSE: HMH)" is no second company."""
    is_symbol = end - start <= 6 and text[start:end].isupper()
    return is_symbol and bool(_EXCHANGE.search(text, max(0, start - 30), start))


def is_page_number(text: str, start: int, end: int) -> bool:
    """The letter of "F - 12", on a line of its own, as accounts number their pages."""
    return end - start == 1 and bool(_PAGE_NUMBER.match(text, start))


def can_be_a_name(words: str) -> bool:
    """A tagger sometimes parts "the", "of" or a title from the name that it belongs to."""
    return any(map(str.isalnum, words)) and not (
        words in _JOINING_WORDS or words.rstrip(".") in _TITLES
    )


def mend_open_ends(text: str, mentions: Sequence[Mention]) -> list[Mention]:
    """A name that ends in "of" takes in the name that follows, or else loses that word."""
    mended: list[Mention] = []
    for mention in reversed(mentions):
        start, end = mention.start, mention.end
        if open_end := _OPEN_END.search(text, start, end):
            runs_on = mended and _GAP.fullmatch(text, end, mended[-1].start)
            end = mended.pop().end if runs_on else open_end.start()
        mended.append(Mention(start, end, mention.type))
    return mended[::-1]


def join_people(text: str, mentions: Sequence[Mention], kinds: Kinds) -> list[Mention]:
    """Two people's names never stand side by side with only a space between them."""
    joined: list[Mention] = []
    for mention in mentions:
        last = joined[-1] if joined else None
        is_person = last and last.type == mention.type and kinds.get(mention.type) == "person"
        if last and is_person and text[last.end : mention.start] == " ":
            mention = mention._replace(start=joined.pop().start)
        joined.append(mention)
    return joined


def trim(text: str, start: int, end: int) -> tuple[int, int]:
    """Leave out a leading "the", a possessive and stray punctuation."""
    if before := _BEFORE.match(text, start, end):
        start = before.end()
    end = _before_stray_bracket(text, start, end)
    after = _AFTER.search(text, max(start, end - 8), end)
    return start, after.start() if after else end


def _before_stray_bracket(text: str, start: int, end: int) -> int:
    opening, closing = text.find("(", start, end), text.find(")", start, end)
    if closing >= 0 and not 0 <= opening < closing:
        return closing
    return opening if closing < 0 <= opening else end
