"""Turns passages into the padded arrays that an encoder and its head take."""

from collections.abc import Iterator, Sequence

import numpy as np

from kgbuild.models import taught
from kgbuild.models.architecture import Architecture
from kgbuild.models.heads import Input, head_of
from kgbuild.models.kbert import sentence_tree
from kgbuild.records.analysis import Passage

_BRANCH_MARK = 1  # 0 is plain text; each type then has a mark for first and for later tokens


def passage_input(architecture: Architecture, passage: Passage) -> Input:
    marks = np.zeros(len(passage.tokens) + 2, np.int64)
    if architecture.mark_types:
        for slot in passage.slots:
            if slot.type in architecture.types:
                mark = 2 + 2 * architecture.types.index(slot.type)
                marks[slot.first + 1] = mark
                marks[slot.first + 2 : slot.last + 1] = mark + 1
    branches = [
        ((passage.slots[slot].first + 1, passage.slots[slot].last + 1), words)
        for slot, words in passage.branches
    ]
    tokens = [architecture.encoder.start_token, *passage.tokens, architecture.encoder.end_token]
    return Input(sentence_tree(tokens, marks, branches, _BRANCH_MARK), passage.slots)


def collate(architecture: Architecture, inputs: Sequence[Input]) -> dict[str, np.ndarray]:
    """`tokens`, `positions`, `marks`: (batch, tokens). `visible`: (batch, tokens, tokens)."""
    rows = [item.row for item in inputs]
    longest = max(len(row.tokens) for row in rows)
    tokens, positions, marks = (np.zeros((len(rows), longest), np.int64) for _ in range(3))
    visible = np.zeros((len(rows), longest, longest), bool)
    for index, row in enumerate(rows):
        size = len(row.tokens)
        tokens[index, :size] = row.tokens
        positions[index, :size] = row.positions
        marks[index, :size] = row.marks
        visible[index, :size, :size] = True if row.visible is None else row.visible
        visible[index, size:, 0] = True  # padding must see something, or its softmax is undefined
    positions = (positions + architecture.encoder.first_position).clip(
        max=architecture.encoder.positions - 1
    )
    batch = {"tokens": tokens, "positions": positions, "marks": marks, "visible": visible}
    if architecture.taught:
        batch |= taught.layout(architecture, inputs)
    return batch | head_of(architecture).layout(inputs)


def by_token_budget(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Indexes, longest first, in batches whose padded size stays within the budget."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lambda i: -lengths[i]):
        if batch and (len(batch) + 1) * lengths[batch[0]] > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
