"""Runs a network with torch: on a GPU, and for held-out text in training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from kgbuild.models.batches import Shape, collate, in_few_shapes
from kgbuild.models.heads import Input, States, head_of
from kgbuild.models.network import Network
from kgbuild.models.scorer import Cells, Floor, cells_in, passing

_AT_ONCE = 1024  # bounds the results that wait in memory


def gpus() -> list[str]:
    return [f"cuda:{number}" for number in range(torch.cuda.device_count())]


class _Batch(NamedTuple):
    indexes: list[int]
    inputs: list[Input]
    arrays: dict[str, Tensor]  # on the host


@dataclass
class TorchBackend:
    """Batches by length within a token budget, which halves whenever memory runs out."""

    network: Network
    batch_tokens: int
    half_on: str = "cuda"  # the kind of device where the encoder runs in float16

    def __call__(self, inputs: Sequence[Input]) -> Iterator[np.ndarray]:
        return self._outputs(inputs, None)

    def above(self, inputs: Sequence[Input], floor: Floor) -> Iterator[Cells]:
        """Few of a passage's logits pass the floor, and only those leave the device."""
        architecture = self.network.architecture
        if head_of(architecture).reads_one_pair:
            return (cells_in(architecture, logits, floor) for logits in self(inputs))
        return self._outputs(inputs, floor)

    @torch.inference_mode()
    def encode(self, batch: dict[str, np.ndarray]) -> list[np.ndarray]:
        """The last layer but one, and the last."""
        layers = self.network.encoder(self.network.tensors(batch))
        return [layer.float().cpu().numpy() for layer in layers]

    @property
    def _weight(self) -> Tensor:
        return self.network.encoder.marks.weight

    def _outputs(self, inputs: Sequence[Input], floor: Floor | None) -> Iterator[Any]:
        for start in range(0, len(inputs), _AT_ONCE):
            left = dict(enumerate(inputs[start : start + _AT_ONCE]))
            outputs: dict[int, object] = {}
            with torch.inference_mode(), torch.cuda.device_of(self._weight):
                while left := {index: item for index, item in left.items() if index not in outputs}:
                    outputs |= self._until_memory_ends(self._batches(left), floor)
            yield from map(outputs.pop, range(len(outputs)))

    def _batches(self, inputs: dict[int, Input]) -> Iterator[_Batch]:
        lengths = {index: len(item.row.tokens) for index, item in inputs.items()}
        window = self.network.architecture.window
        for indexes, shape in in_few_shapes(lengths, self.batch_tokens, window):
            some = [inputs[index] for index in indexes]
            yield _Batch(indexes, some, self._collated(some, shape))

    def _collated(self, inputs: Sequence[Input], shape: Shape) -> dict[str, Tensor]:
        arrays = collate(self.network.architecture, inputs, shape)
        arrays["mentions"] = np.array([len(item.slots) for item in inputs])
        tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
        if self._weight.is_cuda:  # a copy from other memory makes the host wait
            return {name: tensor.pin_memory() for name, tensor in tensors.items()}
        return tensors

    def _until_memory_ends(
        self, batches: Iterator[_Batch], floor: Floor | None
    ) -> dict[int, object]:
        outputs: dict[int, object] = {}
        batch = next(batches, None)
        while batch:
            try:
                logits, mentions = self._start(batch)
                following = next(batches, None)  # collated while the GPU works
                if floor is None:
                    results: Sequence[object] = self._whole(logits, batch.inputs)
                else:
                    results = self._sifted(logits, mentions, floor)
            except torch.OutOfMemoryError:
                if len(batch.inputs) == 1:
                    raise
                self.batch_tokens = batch.arrays["tokens"].numel() // 2
                break
            outputs.update(zip(batch.indexes, results, strict=True))
            batch = following
        return outputs

    def _start(self, batch: _Batch) -> tuple[Tensor, Tensor]:
        """The logits, and each row's number of mentions. Nothing here waits for a GPU."""
        device = self._weight.device
        arrays = {name: array.to(device, non_blocking=True) for name, array in batch.arrays.items()}
        with torch.autocast(device.type, torch.float16, enabled=device.type == self.half_on):
            padded = self.network.states(arrays)
        rows, tokens = len(batch.inputs), max(len(item.row.tokens) for item in batch.inputs)
        states = States(*(layer[:rows, :tokens] for layer in padded))
        return self.network.read(states, arrays), arrays["mentions"]

    def _whole(self, logits: Tensor, inputs: Sequence[Input]) -> list[np.ndarray]:
        architecture = self.network.architecture
        head, rows = head_of(architecture), zip(logits.cpu().numpy(), inputs, strict=True)
        return [head.result(architecture, row, item).copy() for row, item in rows]

    def _sifted(self, logits: Tensor, mentions: Tensor, floor: Floor) -> list[Cells]:
        """logits: (batch, channels, mentions, mentions)"""
        real = torch.arange(logits.shape[3], device=logits.device) < mentions[:, None]
        above = passing(self.network.architecture, logits, logits.new_tensor(floor))
        places = (above & real[:, None, :, None] & real[:, None, None, :]).nonzero()
        # One table, for one copy back. A float32 holds such small whole numbers exactly.
        table = torch.column_stack([places.float(), logits[places.unbind(1)]]).cpu().numpy()
        rows = np.split(table, np.searchsorted(table[:, 0], range(1, len(logits))))
        return [Cells(row[:, 1:4].astype(np.int64), row[:, 4]) for row in rows]
