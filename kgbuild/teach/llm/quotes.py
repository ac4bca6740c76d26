"""Finds in a passage the words that a large model says it copied."""

import re
from collections.abc import Iterable, Iterator

from kgbuild.records.analysis import Span


def found(text: str, words: str | None) -> Iterator[Span]:
    """Whole words, with any spacing and either kind of quotes. Capitals count, if they can."""
    if words and any(map(str.isalnum, words)):
        body = r"\s+".join(map(re.escape, words.split()))
        body = re.sub('["“”]', '["“”]', re.sub("['’]", "['’]", body))
        pattern = rf"(?<![^\W\u2e80-\uffef]){body}(?![^\W\u2e80-\uffef])"
        any_case = words.islower() or not re.search(pattern, text)
        yield from (match.span() for match in re.finditer(pattern, text, re.I * any_case))


def plain(name: str) -> str:
    return " ".join(name.casefold().split())


def touches(span: Span, others: Iterable[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)
