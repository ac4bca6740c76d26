"""Finds the input graph's names in a text."""

import re
from collections.abc import Iterator

from kgbuild.english.spelling import (
    SHORT_NAME,
    TOKEN,
    UNSPACED,
    fold,
    is_common,
    is_function_word,
    is_symbol,
    letters,
)
from kgbuild.knowledge.index import KnowledgeIndex, Name

_MOST_TOKENS = 40
_CAPITAL_BEFORE = re.compile(r"\b([A-Z][\w']*)[ -]\Z")
_CAPITAL_AFTER = re.compile(r"[ -]([A-Z]\w*)")
_BREAK = re.compile(r"\n\s*\n|—|\s[-–]\s")


def spot(
    index: KnowledgeIndex, text: str, start: int, end: int, leniently: bool = False
) -> Iterator[tuple[int, int, list[Name]]]:
    """The longest names in `text[start:end]`, left to right, with the nodes that bear them."""
    fits = _may_fit if leniently else _fits
    reached = start
    for token in TOKEN.finditer(text, start, end):
        if token.start() < reached or not any(index.probe(fold(token[0]))):
            continue
        for stop, key in reversed(list(_keys_from(index, text, token, end))):
            names = [n for n in index.names(key) if fits(index, n, key, text, token.start(), stop)]
            if names:
                reached = stop
                yield token.start(), stop, names
                break


def _keys_from(
    index: KnowledgeIndex, text: str, token: re.Match[str], end: int
) -> Iterator[tuple[int, str]]:
    key = fold(token[0])
    for _ in range(_MOST_TOKENS):
        is_name, goes_on = index.probe(key)
        if is_name:
            yield token.end(), key
        if not goes_on or not (following := TOKEN.search(text, token.end(), end)):
            return
        token = following
        key = f"{key} {fold(token[0])}"


def _may_fit(index: KnowledgeIndex, name: Name, key: str, text: str, start: int, end: int) -> bool:
    """Whether a tagger should consider it. Only a capital that the text lacks rules it out."""
    written = text[start:end]
    if not _is_whole(name, key, written) or all(map(is_function_word, key.split())):
        return False
    if written.islower() and index.capitals_matter:
        return _fits(index, name, key, text, start, end)
    return (
        len(key) > SHORT_NAME or written.islower() == name.spelling.islower() or written.istitle()
    )


def _is_whole(name: Name, key: str, written: str) -> bool:
    """Words, which no stop or break parts."""
    has_words = len(key) > 1 and any(map(str.isalpha, key))
    return (
        has_words and not _BREAK.search(written) and written.count(".") <= name.spelling.count(".")
    )


def _fits(index: KnowledgeIndex, name: Name, key: str, text: str, start: int, end: int) -> bool:
    """Whether these characters, which have the name's key, are that name and not plain words."""
    written, words = text[start:end], key.split()
    if not _is_whole(name, key, written):
        return False
    if UNSPACED.search(written):
        return True
    exact = letters(written) == letters(name.spelling)
    before = _CAPITAL_BEFORE.search(text, max(0, start - 30), start)
    beside = [match[1] for match in (before, _CAPITAL_AFTER.match(text, end)) if match]
    if is_symbol(name.spelling):
        shouted = any(word.isupper() and is_common(word.lower()) for word in beside)
        return exact and not (is_common(key) and shouted)
    if len(words) == 1 and (is_common(key) or len(key) < 3):
        return False
    if len(key) <= SHORT_NAME and not exact:  # Myc is not MYC, though flu can open a sentence
        return name.spelling.islower() and written.istitle()
    if all(is_function_word(word) or not word.isalnum() for word in words):
        return False
    profile = index.profile(name.node)
    has_capitals = not name.spelling.islower()
    if index.is_encyclopedia and not has_capitals and len(words) == 1 and not profile.is_term:
        return False  # "film", "autumn": a common noun, though not among the commonest
    if has_capitals and (profile.kind or (index.capitals_matter and not profile.is_term)):
        # Beside another capitalised word it is a piece of some longer name.
        piece = any(not is_function_word(word.lower()) for word in beside)
        return (exact or written.isupper() or written.istitle()) and not piece
    if all(map(is_common, words)) and not exact:
        return not is_function_word(words[0]) and not is_function_word(words[-1])
    return True
