"""Runs a network with torch: the GPU scorer, and the scorer of held-out text in training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch

from kgbuild.models.batches import by_token_budget, collate
from kgbuild.models.heads import Input, head_of
from kgbuild.models.network import Network

_AT_ONCE = 1024  # bounds the results that wait in memory


@dataclass
class TorchBackend:
    """Batches by length within a token budget, which halves whenever memory runs out."""

    network: Network
    batch_tokens: int

    def __call__(self, inputs: Sequence[Input]) -> Iterator[np.ndarray]:
        for start in range(0, len(inputs), _AT_ONCE):
            yield from self._in_batches(inputs[start : start + _AT_ONCE])

    @torch.inference_mode()
    def encode(self, batch: dict[str, np.ndarray]) -> list[np.ndarray]:
        """The last layer but one, and the last."""
        layers = self.network.encoder(self.network.tensors(batch))
        return [layer.float().cpu().numpy() for layer in layers]

    def _in_batches(self, inputs: Sequence[Input]) -> Iterator[np.ndarray]:
        outputs: dict[int, np.ndarray] = {}
        while left := [index for index in range(len(inputs)) if index not in outputs]:
            lengths = [len(inputs[index].row.tokens) for index in left]
            for batch in by_token_budget(lengths, self.batch_tokens):
                indexes = [left[place] for place in batch]
                try:
                    logits = self._run([inputs[index] for index in indexes])
                except torch.OutOfMemoryError:
                    if len(batch) == 1:
                        raise
                    self.batch_tokens = len(batch) * lengths[batch[0]] // 2
                    break
                outputs.update(zip(indexes, logits, strict=True))
        return (outputs.pop(index) for index in range(len(inputs)))

    @torch.inference_mode()
    def _run(self, inputs: Sequence[Input]) -> list[np.ndarray]:
        network = self.network
        batch = network.tensors(collate(network.architecture, inputs))
        device = batch["tokens"].device.type
        with torch.autocast(device, torch.float16, enabled=device == "cuda"):
            logits = network(batch).float()
        result = partial(head_of(network.architecture).result, network.architecture)
        return [row.copy() for row in map(result, logits.cpu().numpy(), inputs)]
