"""The entity tagger: BIO tags on each word's first token, from a shallow encoder."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from tokenizers import Tokenizer

from kgbuild.models.architecture import Architecture
from kgbuild.models.heads import Array, Arrays, Head, Input, States
from kgbuild.models.kbert import sentence_tree
from kgbuild.models.passages import tokenize
from kgbuild.records.analysis import Mention, Sentence

# An uncased encoder cannot see capitals or spaces, so each token is marked with them.
_CASES = ("other", "lower", "capital", "upper", "digit")
_FIRST_IDEOGRAPH = "\u2e80"  # from here on, scripts put no space between words


@dataclass(frozen=True, slots=True)
class Window:
    input: Input
    words: list[int]  # each word's first token in the row
    spans: list[tuple[int, int]]  # each word's place in the text
    openers: list[int]  # the words that open a paragraph, which no mention runs into


def tag_names(types: Sequence[str]) -> list[str]:
    return ["O", *(f"{part}-{name}" for name in types for part in "BI")]


class Tagger:
    def marks(self, architecture: Architecture) -> list[str]:
        return [f"{case}{joint}" for case in _CASES for joint in ("", " joined")]

    def shapes(self, architecture: Architecture) -> dict[str, tuple[int, ...]]:
        tags = len(tag_names(architecture.types))
        return {"tag": (tags, architecture.encoder.hidden), "tag_bias": (tags,)}

    def layout(self, inputs: Sequence[Input]) -> dict[str, np.ndarray]:
        return {}

    def logits(
        self,
        xp: object,
        architecture: object,
        weights: Arrays,
        states: States,
        *_: object,
        **__: object,
    ) -> Array:
        """(batch, tokens, tags)."""
        return states.last @ weights["tag"].T + weights["tag_bias"]

    def result(self, architecture: Architecture, logits: np.ndarray, item: Input) -> np.ndarray:
        return logits[: len(item.row.tokens)]


HEAD: Head = Tagger()


def windows(
    architecture: Architecture, tokenizer: Tokenizer, text: str, sentences: Sequence[Sentence]
) -> Iterator[Window]:
    """Pack whole sentences into windows. A longer one is cut before a word with no capital."""
    tokens: list[int] = []
    marks: list[int] = []
    words: list[int] = []
    spans: list[tuple[int, int]] = []
    openers: list[int] = []

    def take(count: int) -> Window:
        """Remove the first `count` words from the lists above."""
        size = words[count] if count < len(words) else len(tokens)
        ends = architecture.encoder.start_token, architecture.encoder.end_token
        row = sentence_tree([ends[0], *tokens[:size], ends[1]], [0, *marks[:size], 0])
        window = Window(Input(row), [w + 1 for w in words[:count]], spans[:count], openers[:])
        words[:] = [w - size for w in words[count:]]
        del tokens[:size], marks[:size], spans[:count], openers[:]
        return window

    for start, end, opens in sentences:
        sentence = text[start:end]
        ids, starts, ends = tokenize(tokenizer, sentence)
        if words and len(tokens) + len(ids) > architecture.window:
            yield take(len(words))
        if opens:
            openers.append(len(words))
        previous = -1
        for token, first, last in zip(ids, starts, ends, strict=True):
            piece = sentence[first:last]
            if not piece or piece.isspace():
                continue
            joined = first <= previous
            within = joined and piece[0].isalnum() and sentence[first - 1].isalnum()
            if len(tokens) == architecture.window:
                plain = (n for n in range(len(words) - 1, 0, -1) if marks[words[n]] == 2)
                yield take(next((n for n in plain if n > len(words) // 2), len(words)))
            if within and words and piece < _FIRST_IDEOGRAPH:
                spans[-1] = (spans[-1][0], start + last)
            else:
                words.append(len(tokens))
                spans.append((start + first, start + last))
            tokens.append(token)
            marks.append(2 * _case(piece) + joined)
            previous = last
    if words:
        yield take(len(words))


def _case(piece: str) -> int:
    if piece.islower():
        return 1
    if piece[0].isupper():
        return 3 if len(piece) > 1 and piece.isupper() else 2
    return 4 if piece[0].isdigit() else 0


def allowed_tags(
    window: Window, mentions: Sequence[Mention], types: Sequence[str], complete: Sequence[str]
) -> np.ndarray:
    """The tags that agree with the labels: (words, tags).

    A word outside every mention may still be of a type that its data set does not label.
    """
    allowed = np.zeros((len(window.words), 1 + 2 * len(types)), bool)
    allowed[:] = [True, *(name not in complete for name in types for _ in "BI")]
    ends = [end for _, end in window.spans]
    for mention in sorted(mentions, key=lambda m: m.end - m.start):  # the longest wins
        first = word = bisect_right(ends, mention.start)
        while word < len(ends) and window.spans[word][0] < mention.end:
            allowed[word] = False
            allowed[word, 1 + 2 * types.index(mention.type) + (word > first)] = True
            word += 1
    return allowed


@cache
def _transitions(tags: int) -> np.ndarray:
    """0 where the column's tag may follow the row's: an I tag only continues its own type."""
    table = np.zeros((tags, tags), np.float32)
    for inside in range(2, tags, 2):
        table[:, inside] = -np.inf
        table[inside - 1 : inside + 1, inside] = 0
    return table


def decode(window: Window, token_logits: np.ndarray, types: Sequence[str]) -> list[Mention]:
    """The mentions on the best valid path of tags."""
    scores = token_logits[window.words]
    scores[[0, *(w for w in window.openers if w < len(scores))], 2::2] = -np.inf
    path = scores.argmax(1)
    table = _transitions(scores.shape[1])
    if table[path[:-1], path[1:]].any():
        # A word that is surely outside every mention parts the search into short stretches.
        sure = scores[:, 0] > scores[:, 1:].max(1) + 6
        edges = np.flatnonzero(np.diff(np.concatenate([[True], sure, [True]])))
        for start, end in edges.reshape(-1, 2):
            path[start:end] = _viterbi(scores[start:end], table)
    mentions: list[Mention] = []
    for word in np.flatnonzero(path).tolist():
        start, end = window.spans[word]
        if path[word] % 2:
            mentions.append(Mention(start, end, types[path[word] // 2]))
        else:
            mentions[-1] = mentions[-1]._replace(end=end)
    return mentions


def _viterbi(scores: np.ndarray, table: np.ndarray) -> list[int]:
    best = scores[0] + table[0]
    back = []
    for step in scores[1:]:
        options = best[:, None] + table
        back.append(options.argmax(0))
        best = options.max(0) + step
    path = [int(best.argmax())]
    for pointers in reversed(back):
        path.append(int(pointers[path[-1]]))
    return path[::-1]
