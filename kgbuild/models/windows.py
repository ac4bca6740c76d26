"""Cuts a text into the rows that the tagger reads, with the input graph's terms hung on them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from tokenizers import Tokenizer

from kgbuild.models.architecture import Architecture
from kgbuild.models.heads import Input
from kgbuild.models.kbert import sentence_tree
from kgbuild.models.tokens import MARKS, tokenize, tokenize_spans
from kgbuild.records.analysis import Analysis, Term

_IN_TERM = [f"{mark}, {place} a term" for place in ("opening", "within") for mark in MARKS]
_BRANCH = len(MARKS) + len(_IN_TERM)
_LOWER = MARKS.index("lower")


@dataclass(frozen=True, slots=True)
class Window:
    input: Input
    words: np.ndarray  # each word's first token in the row
    spans: np.ndarray  # (words, 2): each word's place in the text
    openers: np.ndarray  # whether each opens the window or a paragraph, which no mention runs into


def mark_names(architecture: Architecture) -> list[str]:
    return [*MARKS, *_IN_TERM, "branch"] if architecture.knowledge_tokens else MARKS


def plain_mark(name: str) -> str:
    """The same mark outside any term."""
    return name.partition(",")[0]


def windows(architecture: Architecture, tokenizer: Tokenizer, analysis: Analysis) -> list[Window]:
    plain = _packed(architecture, tokenizer, analysis)
    if not (architecture.knowledge_tokens and analysis.terms):
        return list(plain)
    branches = {text for term in analysis.terms for text in term.branches}
    tokens = {text: tokenize(tokenizer, text) for text in branches}
    return [_with_terms(w, analysis.terms, tokens, architecture.knowledge_tokens) for w in plain]


def term_tokens(window: Window) -> list[np.ndarray]:
    """The places in its row of each term's own tokens."""
    parts = window.input.row.marks // len(MARKS)  # 1 opens a term, and 2 goes on with it
    inside = np.flatnonzero((parts == 1) | (parts == 2))
    return np.split(inside, np.flatnonzero(parts[inside] == 1))[1:]


def sentences_at(offsets: Sequence[int] | np.ndarray, analysis: Analysis) -> np.ndarray:
    starts = [sentence.start for sentence in analysis.sentences]
    return np.searchsorted(starts, offsets, "right") - 1


def sentence_of_words(some: Sequence[Window], analysis: Analysis) -> np.ndarray:
    return sentences_at(np.concatenate([[], *(w.spans[:, 0] for w in some)]), analysis)


def _packed(
    architecture: Architecture, tokenizer: Tokenizer, analysis: Analysis
) -> Iterator[Window]:
    rows, edges = tokenize_spans(tokenizer, analysis.text, analysis.sentences)
    shown = np.flatnonzero(rows["mark"] >= 0)
    rows, edges = rows[shown], np.searchsorted(shown, edges).tolist()
    cuts = [0, *_cuts(rows, edges, architecture.window)]
    opens = np.zeros(len(rows) + 1, bool)
    opens[cuts] = True
    opens[[e for e, s in zip(edges, analysis.sentences, strict=False) if s.opens_paragraph]] = True
    words = np.flatnonzero(rows["opens_word"] | opens[:-1])
    spans = np.stack([rows["start"][words], rows["end"][np.roll(words, -1) - 1]], 1)
    tokens, marks = rows["id"], rows["mark"]
    start, end = [architecture.encoder.start_token], [architecture.encoder.end_token]
    ranges = pairwise(np.searchsorted(words, cuts).tolist())
    for (first, last), (a, b) in zip(pairwise(cuts), ranges, strict=True):
        row = sentence_tree(
            np.concatenate([start, tokens[first:last], end]),
            np.concatenate([[0], marks[first:last], [0]]),
        )
        yield Window(Input(row), words[a:b] - (first - 1), spans[a:b], opens[words[a:b]])


def _cuts(rows: np.ndarray, edges: Sequence[int], size: int) -> Iterator[int]:
    """Where each window ends: with a sentence, or in a longer one before a word with no capital."""
    first = 0
    for start, end in pairwise(edges):
        if start > first and end - first > size:
            yield (first := start)
        while end - first > size:
            words = first + np.flatnonzero(rows["opens_word"][first : first + size])
            late = words[len(words) // 2 + 1 :]
            first = int(max(late[rows["mark"][late] == _LOWER], default=first + size))
            yield first
    if first < len(rows):
        yield len(rows)


def _with_terms(
    window: Window, terms: Sequence[Term], tokens: dict[str, list[int]], budget: int
) -> Window:
    """K-BERT's sentence tree. Marks also show how far each term reaches, which the paper's lack."""
    row, (starts, ends) = window.input.row, window.spans.T.tolist()
    marks, edges = row.marks.copy(), [*window.words.tolist(), len(row.tokens) - 1]
    first = bisect_left(terms, starts[0], key=lambda term: term.start)
    branches = []
    for term in terms[first : bisect_right(terms, ends[-1], key=lambda term: term.end)]:
        span = edges[bisect_right(ends, term.start)], edges[bisect_left(starts, term.end)]
        if span[0] < span[1] and marks[span[0]] < len(MARKS):
            marks[span[0]] += len(MARKS)
            marks[span[0] + 1 : span[1]] += 2 * len(MARKS)
            left = budget
            for words in map(tokens.__getitem__, term.branches):
                if 0 < len(words) <= left:
                    branches.append((span, words))
                    left -= len(words)
    tree = sentence_tree(row.tokens.tolist(), marks, branches, _BRANCH)
    return replace(window, input=Input(tree), words=tree.trunk[window.words])
