"""Turns passages into the padded arrays that an encoder and its head take."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import ceil

import numpy as np

from kgbuild.models import taught
from kgbuild.models.architecture import Architecture
from kgbuild.models.heads import Input, head_of
from kgbuild.models.kbert import sentence_tree
from kgbuild.records.analysis import Passage

Shape = tuple[int, int]  # of a batch: its rows, and the tokens of each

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


def collate(
    architecture: Architecture, inputs: Sequence[Input], shape: Shape | None = None
) -> dict[str, np.ndarray]:
    """`tokens`, `positions`, `marks`: (batch, tokens). `visible`: (batch, tokens, tokens).

    With a `shape`, these four are padded to it, and `visible` is (batch, 1, tokens) if it hides
    nothing but padding.
    """
    rows = [item.row for item in inputs]
    count, longest = shape or (len(rows), max(len(row.tokens) for row in rows))
    tokens, positions, marks = (np.zeros((count, longest), np.int64) for _ in range(3))
    is_plain = shape and all(row.visible is None for row in rows)
    visible = np.zeros((count, 1 if is_plain else longest, longest), bool)
    visible[:, :, 0] = True  # padding must see something, or its softmax is undefined
    for index, row in enumerate(rows):
        size = len(row.tokens)
        tokens[index, :size] = row.tokens
        positions[index, :size] = row.positions
        marks[index, :size] = row.marks
        visible[index, :size, :size] = True if row.visible is None else row.visible
    encoder = architecture.encoder
    positions = np.minimum(positions + encoder.first_position, encoder.positions - 1)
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


def in_few_shapes(
    lengths: Mapping[int, int], budget: int, window: int
) -> Iterator[tuple[list[int], Shape]]:
    """The keys, longest first, in batches within the budget, each with the shape to pad it to.

    cuDNN's attention builds a plan for each new shape, which takes longer than many batches do.
    So there are about five lengths, and the rows are a power of two or all that the budget holds.
    Shorter rows fill the gap, so only the last batch has empty ones.
    """
    order = sorted(lengths, key=lambda key: -lengths[key])
    sizes = [_rounded(lengths[key], window) for key in order]
    left, start = Counter(sizes), 0
    while start < len(order):
        size = sizes[start]
        rows = min(1 << (left[size] - 1).bit_length(), max(budget // size, 1))
        yield order[start : start + rows], (rows, size)
        left.subtract(sizes[start : start + rows])
        start += rows


def _rounded(length: int, window: int) -> int:
    """To an eighth of a full row, or to quarters of it. Only knowledge makes a row longer."""
    full = ceil((window + 2) / 8) * 8  # kernels want multiples of 8
    eighth = ceil(full / 64) * 8
    size = eighth if length <= eighth else ceil(length / (2 * eighth)) * 2 * eighth
    return full if length <= full < size else size
