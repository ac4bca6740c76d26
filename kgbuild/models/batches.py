"""Turns passages into the padded arrays that an encoder and its head take."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kgbuild.models import redn
from kgbuild.models.kbert import Row, sentence_tree
from kgbuild.models.passages import Passage, Slot
from kgbuild.models.spec import NetworkSpec

_BRANCH_MARK = 1  # 0 is plain text; each type then has a mark for first and for later tokens


class Input(NamedTuple):
    """A row with the mentions that its head reads. The tagger's has none."""

    row: Row
    slots: Sequence[Slot] = ()


def mark_names(types: Sequence[str]) -> list[str]:
    return ["text", "branch", *(f"{part}-{name}" for name in types for part in "BI")]


def passage_input(spec: NetworkSpec, passage: Passage) -> Input:
    marks = np.zeros(len(passage.tokens) + 2, np.int64)
    if spec.mark_types:
        for slot in passage.slots:
            if slot.type in spec.types:
                mark = 2 + 2 * spec.types.index(slot.type)
                marks[slot.first + 1] = mark
                marks[slot.first + 2 : slot.last + 1] = mark + 1
    branches = [
        ((passage.slots[slot].first + 1, passage.slots[slot].last + 1), words)
        for slot, words in passage.branches
    ]
    tokens = [spec.encoder.start_token, *passage.tokens, spec.encoder.end_token]
    return Input(sentence_tree(tokens, marks, branches, _BRANCH_MARK), passage.slots)


def collate(spec: NetworkSpec, inputs: Sequence[Input]) -> dict[str, np.ndarray]:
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
    positions = (positions + spec.encoder.first_position).clip(max=spec.encoder.positions - 1)
    batch = {"tokens": tokens, "positions": positions, "marks": marks, "visible": visible}
    if spec.head != "tagger":
        batch |= redn.layout(rows, [item.slots for item in inputs])
    return batch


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
