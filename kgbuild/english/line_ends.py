"""Tells a name that is wrapped over two lines from one that ran on into a link or a heading."""

import re
from collections.abc import Iterator

from kgbuild.english.spelling import is_common
from kgbuild.records.analysis import Mention

_BREAK = re.compile(r"[ \t]*[\r\n]\s*")
_LINK = re.compile(
    r"(?:(?:read|learn|see|view|show|load) (?:more|also|all|next)|continue reading|click here"
    r"|(?:contact|about|follow) us|sign (?:in|up)|log ?in|subscribe|advertisement|back to top"
    r"|related (?:posts|articles|stories)|share (?:this|on)|privacy policy|skip to)\b"
    r"|(?:share|tweet|print|e-?mail|menu|next|previous|search|comments|reply|tags|more)[\s>»|:]*$",
    re.IGNORECASE,
)
_PROSE = re.compile(r"[.!?;:,)\"”](?:\s|$)")
_UNFINISHED = re.compile(r"(?:[-,&]|\b(?:of|the|and|for|de|van|von))$")
_REACH = 200  # characters of a line that are looked at
_FULL = 0.6  # wrapped lines are at least this share of each other's length


def within_lines(text: str, mention: Mention) -> Iterator[Mention]:
    """The mention, or those of its pieces that are names."""
    start, end, kind = mention
    alone = text[start - 1 : start] in ("", "\n") and _BREAK.match(text, end)
    if alone and _LINK.fullmatch(text, start, end):
        return
    for gap in _BREAK.finditer(text, start, end):
        head, tail = text[start : gap.start()], text[gap.end() : end]
        before = _BREAK.split(text[max(0, gap.start() - _REACH) : gap.start()])[-1]
        after = _BREAK.split(text[gap.end() : gap.end() + _REACH])[0]
        if _UNFINISHED.search(head) or not tail[:1].isupper():
            continue
        if _LINK.fullmatch(before):
            start = gap.end()
        elif _LINK.match(after):
            end = gap.start()
            break
        elif tail.casefold().startswith(head.casefold()) and " " in head:  # as under a signature
            yield Mention(start, gap.start(), kind)
            start = gap.end()
        elif _stands_apart(before, after, head, tail):
            yield Mention(start, gap.start(), kind)
            if " " not in tail or all(map(is_common, tail.casefold().split())):
                return
            start = gap.end()
    if start < end:
        yield Mention(start, end, kind)


def _stands_apart(before: str, after: str, head: str, tail: str) -> bool:
    """A wrapped line is full, and the next is full too or else ends its sentence."""
    if len(before) < _FULL * len(after):
        return " " in head and " " in tail
    if _PROSE.search(after) or after == tail and " " not in tail:
        return False
    in_a_menu = before == head and not any(word.islower() for word in after.split())
    return len(after) < _FULL * len(before) or (in_a_menu and " " in head and not head.isupper())
