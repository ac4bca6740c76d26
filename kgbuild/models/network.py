"""The networks in torch, for training and for GPUs. A CPU run never imports this."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from kgbuild.models.architecture import Architecture
from kgbuild.models.encoders import encoder_for
from kgbuild.models.heads import States, Targets, head_of

_RARE = -6.0  # the logit that every relation starts from: most pairs have none


class Network(nn.Module):
    def __init__(
        self, architecture: Architecture, dropout: float = 0.0, attention_dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.architecture = architecture
        self.head_dropout = dropout
        self._head = head_of(architecture)
        marks = len(self._head.marks(architecture))
        self.encoder = encoder_for(architecture.encoder, marks, dropout, attention_dropout)
        shapes = self._head.shapes(architecture)
        self.head = nn.ParameterDict({name: _initial(name, shapes[name]) for name in shapes})

    def tensor(self, array: np.ndarray) -> Tensor:
        """On the network's device. A blocking copy would wait for all the work that a GPU has."""
        return torch.from_numpy(array).to(self.encoder.marks.weight.device, non_blocking=True)

    def tensors(self, batch: Mapping[str, np.ndarray]) -> dict[str, Tensor]:
        return {name: self.tensor(array) for name, array in batch.items()}

    def forward(self, batch: Mapping[str, Tensor], targets: Sequence[Targets] = ()) -> Tensor:
        """The head's logits, or with `targets` its loss."""
        return self.read(self.states(batch), batch, targets)

    def states(self, batch: Mapping[str, Tensor]) -> States:
        return States(*(layer.float() for layer in self.encoder(batch)))

    def read(
        self, states: States, batch: Mapping[str, Tensor], targets: Sequence[Targets] = ()
    ) -> Tensor:
        dropout = partial(functional.dropout, p=self.head_dropout, training=self.training)
        given = torch, self.architecture, dict(self.head.items()), states, batch, dropout
        # Sums over hundreds of tokens, and their differences, need more than half precision.
        with torch.autocast(states.last.device.type, enabled=False):
            return self._head.loss(*given, targets) if targets else self._head.logits(*given)


def _initial(name: str, shape: tuple[int, ...]) -> nn.Parameter:
    if name == "relation_bias":
        return nn.Parameter(torch.full(shape, max(_RARE, -1 - float(np.log(shape[0])))))
    if name.endswith(("bias", "gap")):
        return nn.Parameter(torch.zeros(shape))
    return nn.Parameter(torch.randn(shape) * 0.02)
