"""Whether two names of one sentence merely stand in a list."""

import re
from collections.abc import Iterable

from kgbuild.records.analysis import Span

_NAME = "\0"
_SEPARATOR = re.compile(
    r"[,;|•·、，；\n\t]| [-–—/&+] |\b(?:and|n?or|as well as|plus|versus|vs)\b", re.IGNORECASE
)
_BRACKETS = re.compile(r"\([^()]*\)|\[[^][]*]")
_WORD = re.compile(r"[^\W\d_]+")
_ITEM_WORDS = 2  # beside its name, as in "serum insulin" or "insulin blood levels"


def are_listed(text: str, one: Span, other: Span, names: Iterable[Span]) -> bool:
    """As A and C are in "A, B and C", but not in "A causes B and C". A doubt counts as a list."""
    (_, start), (end, _) = sorted([one, other])
    between = list(text[start:end])
    for first, last in names:
        if start <= first and last <= end:
            between[first - start : last - start] = _NAME * (last - first)
    items = _SEPARATOR.split(_BRACKETS.sub("", "".join(between)))
    if len(items) == 1:
        return not _WORD.search(items[0])
    return all(
        len(_WORD.findall(item)) <= (0 if _NAME in item else _ITEM_WORDS)
        for item in (items[0], items[-1])
    )
