"""K-BERT (arXiv 1909.07606): facts of the input graph enter the encoder as branches of text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from kgbuild.models.tokens import tokenize
from kgbuild.records.analysis import Entity, Passage

BRANCHES_AN_ENTITY = 2  # as in the paper
_LONGEST_BRANCH = 16


@dataclass(frozen=True, slots=True)
class SentenceTree:
    """One input of the encoder: a sentence tree, flattened. Without branches it is plain text."""

    tokens: NDArray[np.int64]  # (tokens,)
    positions: NDArray[np.int64]  # (tokens,), soft positions counted from 0
    marks: NDArray[np.int64]  # (tokens,), an entity type or a letter case
    visible: NDArray[np.bool_] | None  # (tokens, tokens); None where all see all
    trunk: NDArray[np.int64]  # where the text's own tokens stand in the row


def query(
    passage: Passage,
    entities: Sequence[Entity],
    tokenizer: Tokenizer,
    budget: int,
    hide_own_edges: bool,
) -> Passage:
    """Hang each entity's best branches on its first mention, within a budget of extra tokens.

    Every entity gets its first branch before any gets a second. Edges between the passage's own
    entities are hidden, or the model would copy them instead of reading.
    """
    first_slots: dict[int, int] = {}
    for index, slot in enumerate(passage.slots):
        first_slots.setdefault(slot.entity, index)
    ranked = []
    for entity, index in first_slots.items():
        branches = entities[entity].branches
        if hide_own_edges:
            branches = tuple(b for b in branches if b.target not in first_slots)
        ranked += [(rank, index, b.text) for rank, b in enumerate(branches[:BRANCHES_AN_ENTITY])]
    chosen = []
    for _, index, text in sorted(ranked):
        tokens = tokenize(tokenizer, text)
        if 0 < len(tokens) <= min(budget, _LONGEST_BRANCH):
            budget -= len(tokens)
            chosen.append((index, tokens))
    return replace(passage, branches=chosen) if chosen else passage


def sentence_tree(
    tokens: Sequence[int] | NDArray[np.int64],
    marks: Sequence[int] | NDArray[np.int64],
    branches: Sequence[tuple[tuple[int, int], Sequence[int]]] = (),
    branch_mark: int = 0,
) -> SentenceTree:
    """Inject each branch, given as (its entity's token span, its tokens), after its entity.

    The text keeps its own positions, and a branch counts on from its entity. Text sees text; a
    branch sees itself and its entity, and only that entity sees the branch.
    """
    text = np.asarray(tokens, np.int64)
    order = np.arange(len(text))
    if not branches:
        return SentenceTree(text, order, np.asarray(marks, np.int64), None, order)
    branches = sorted(branches, key=lambda branch: branch[0][1])
    at = [end for (_, end), words in branches for _ in words]
    owner = np.insert(
        np.zeros_like(text), at, [n for n, (_, words) in enumerate(branches, 1) for _ in words]
    )
    trunk = np.flatnonzero(owner == 0)
    visible = owner[:, None] == owner[None, :]
    for number, ((start, end), _) in enumerate(branches, 1):
        block = np.ix_(trunk[start:end], np.flatnonzero(owner == number))
        visible[block] = visible.T[block] = True
    soft = [end + step for (_, end), words in branches for step in range(len(words))]
    return SentenceTree(
        np.insert(text, at, [token for _, words in branches for token in words]),
        np.insert(order, at, soft),
        np.insert(np.asarray(marks, np.int64), at, branch_mark),
        visible,
        trunk,
    )
