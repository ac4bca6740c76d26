"""Turns text into an encoder's tokens. Most words recur, so each is cut up only once."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

# An uncased encoder cannot see capitals or spaces, so each token is marked with them.
_CASES = ("other", "lower", "capital", "upper", "digit")
MARKS = [f"{case}{joint}" for case in _CASES for joint in ("", " joined")]
_LINE_BREAKS = re.compile("[\r\n\t\f\v\xa0]")
_FIRST_IDEOGRAPH = "\u2e80"  # from here on, scripts put no space between words
_REMEMBERED = 150_000  # words, in about 30 MB
_LONGEST = 40  # characters, of a word that is worth remembering
_TOKEN = np.dtype(
    [
        ("id", np.int32),
        ("start", np.int32),
        ("end", np.int32),
        ("mark", np.int8),  # a place in `MARKS`; -1 for a token that stands for no character
        ("opens_word", np.bool_),
    ]
)


class Tokens(NamedTuple):
    rows: np.ndarray  # of `_TOKEN`, with offsets in the whole text
    edges: list[int]  # each span's first row, and then their number


def tokenize(tokenizer: Tokenizer, text: str) -> list[int]:
    return tokenize_spans(tokenizer, text, [(0, len(text))]).rows["id"].tolist()


def tokenize_spans(tokenizer: Tokenizer, text: str, spans: Sequence[tuple[int, ...]]) -> Tokens:
    """No token reaches from one span into another, or across a space."""
    text = _LINE_BREAKS.sub(" ", text)
    by_span = [text[span[0] : span[1]].split(" ") for span in spans]
    words = list(chain.from_iterable(by_span))
    packed = _looked_up(tokenizer, words)
    rows = np.frombuffer(bytearray().join(packed), _TOKEN)
    sizes = np.fromiter(map(len, packed), int, len(words)) // _TOKEN.itemsize
    places = _totals(np.fromiter(map(len, words), int, len(words)) + 1)
    firsts = _totals(np.fromiter(map(len, by_span), int, len(spans)))
    shifts = np.array([span[0] for span in spans], int) - places[firsts[:-1]]
    offsets = (places[:-1] + shifts.repeat(np.diff(firsts))).repeat(sizes)
    rows["start"] += offsets
    rows["end"] += offsets
    return Tokens(rows, _totals(sizes)[firsts].tolist())


def _totals(sizes: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], sizes.cumsum()])


@lru_cache(4)
def _memory(tokenizer: Tokenizer) -> dict[str, bytes]:
    return {"": b""}


def _looked_up(tokenizer: Tokenizer, words: Sequence[str]) -> list[bytes]:
    known = _memory(tokenizer)
    if len(known) > _REMEMBERED:
        _memory.cache_clear()
    new = _cut_up(tokenizer, list(set(words).difference(known)))
    known.update((word, rows) for word, rows in new.items() if len(word) <= _LONGEST)
    return list(map(new.get, words, map(known.get, words)))  # type: ignore[arg-type]


def _cut_up(tokenizer: Tokenizer, words: Sequence[str]) -> dict[str, bytes]:
    """The space before each makes RoBERTa see the start of a word."""
    if not words:
        return {}
    encoding = tokenizer.encode(" " + " ".join(words), add_special_tokens=False)
    spaces = _totals(np.fromiter(map(len, words), int, len(words)) + 1)
    offsets = np.array(encoding.offsets, int).reshape(-1, 2)
    owners = np.searchsorted(spaces, offsets[:, 0], "right") - 1
    starts, ends = (offsets.T - spaces[owners] - 1).clip(min=0).tolist()
    rows, last_owner, reached = [], -1, -1
    for token, owner, start, end in zip(encoding.ids, owners.tolist(), starts, ends, strict=True):
        word = words[owner]
        if not (piece := word[start:end].strip()):
            rows.append((token, start, end, -1, False))
            continue
        joined = owner == last_owner and start <= reached
        meeting = word[start - 1] + piece[0]
        within = joined and meeting.isalnum() and max(meeting) < _FIRST_IDEOGRAPH
        rows.append((token, start, end, 2 * _case(piece) + joined, not within))
        last_owner, reached = owner, end
    packed = np.array(rows, _TOKEN).tobytes()
    edges = (np.searchsorted(owners, np.arange(len(words) + 1)) * _TOKEN.itemsize).tolist()
    return {word: packed[a:b] for word, a, b in zip(words, edges, edges[1:], strict=False)}


def _case(piece: str) -> int:
    if piece.islower():
        return 1
    if piece[0].isupper():
        return 3 if len(piece) > 1 and piece.isupper() else 2
    return 4 if piece[0].isdigit() else 0
