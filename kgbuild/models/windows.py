"""Cuts a text into the rows that the tagger reads, with the input graph's terms hung on them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from tokenizers import Tokenizer

from kgbuild.models.architecture import Architecture
from kgbuild.models.heads import Input
from kgbuild.models.kbert import sentence_tree
from kgbuild.models.passages import tokenize
from kgbuild.records.analysis import Analysis, Span, Term

# An uncased encoder cannot see capitals or spaces, so each token is marked with them.
_CASES = ("other", "lower", "capital", "upper", "digit")
_PLAIN = [f"{case}{joint}" for case in _CASES for joint in ("", " joined")]
_IN_TERM = [f"{mark}, {place} a term" for place in ("opening", "within") for mark in _PLAIN]
_BRANCH = len(_PLAIN) + len(_IN_TERM)
_FIRST_IDEOGRAPH = "\u2e80"  # from here on, scripts put no space between words


@dataclass(frozen=True, slots=True)
class Window:
    input: Input
    words: list[int]  # each word's first token in the row
    spans: list[Span]  # each word's place in the text
    openers: list[int]  # the words that open a paragraph, which no mention runs into


def mark_names(architecture: Architecture) -> list[str]:
    return [*_PLAIN, *_IN_TERM, "branch"] if architecture.knowledge_tokens else _PLAIN


def plain_mark(name: str) -> str:
    """The same mark outside any term."""
    return name.partition(",")[0]


def windows(architecture: Architecture, tokenizer: Tokenizer, analysis: Analysis) -> list[Window]:
    plain = _packed(architecture, tokenizer, analysis)
    if not (architecture.knowledge_tokens and analysis.terms):
        return list(plain)
    branches = {text for term in analysis.terms for text in term.branches}
    tokens = {text: tokenize(tokenizer, text)[0] for text in branches}
    return [_with_terms(w, analysis.terms, tokens, architecture.knowledge_tokens) for w in plain]


def sentences_at(offsets: Sequence[int], analysis: Analysis) -> np.ndarray:
    starts = [sentence.start for sentence in analysis.sentences]
    return np.searchsorted(starts, offsets, "right") - 1


def sentence_of_words(some: Sequence[Window], analysis: Analysis) -> np.ndarray:
    return sentences_at([start for window in some for start, _ in window.spans], analysis)


def _packed(
    architecture: Architecture, tokenizer: Tokenizer, analysis: Analysis
) -> Iterator[Window]:
    """Pack whole sentences into windows. A longer one is cut before a word with no capital."""
    tokens: list[int] = []
    marks: list[int] = []
    words: list[int] = []
    spans: list[Span] = []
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

    for start, end, opens in analysis.sentences:
        sentence = analysis.text[start:end]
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
            if within and words and max(piece[0], sentence[first - 1]) < _FIRST_IDEOGRAPH:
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


def _with_terms(
    window: Window, terms: Sequence[Term], tokens: dict[str, list[int]], budget: int
) -> Window:
    """K-BERT's sentence tree. Marks also show how far each term reaches, which the paper's lack."""
    row, spans = window.input.row, window.spans
    marks, edges = row.marks.copy(), [*window.words, len(row.tokens) - 1]
    starts, ends = zip(*spans, strict=True)
    first = bisect_left(terms, starts[0], key=lambda term: term.start)
    branches = []
    for term in terms[first : bisect_right(terms, ends[-1], key=lambda term: term.end)]:
        span = edges[bisect_right(ends, term.start)], edges[bisect_left(starts, term.end)]
        if span[0] < span[1] and marks[span[0]] < len(_PLAIN):
            marks[span[0]] += len(_PLAIN)
            marks[span[0] + 1 : span[1]] += 2 * len(_PLAIN)
            left = budget
            for words in map(tokens.__getitem__, term.branches):
                if 0 < len(words) <= left:
                    branches.append((span, words))
                    left -= len(words)
    tree = sentence_tree(row.tokens.tolist(), marks, branches, _BRANCH)
    return replace(window, input=Input(tree), words=tree.trunk[window.words].tolist())
