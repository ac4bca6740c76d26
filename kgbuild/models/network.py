"""The networks in torch, for training and for GPUs. A CPU run never imports this."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from kgbuild.models.architecture import Architecture, EncoderShape
from kgbuild.models.heads import States, Targets, head_of

_RARE = -6.0  # the logit that every relation starts from: most pairs have none


class Layer(nn.Module):
    def __init__(
        self, architecture: EncoderShape, dropout: float, attention_dropout: float
    ) -> None:
        super().__init__()
        self.attention_heads = architecture.attention_heads
        self.attention_dropout = attention_dropout
        self.qkv = nn.Linear(architecture.hidden, 3 * architecture.hidden)
        self.attended = nn.Linear(architecture.hidden, architecture.hidden)
        self.attended_norm = nn.LayerNorm(architecture.hidden, architecture.epsilon)
        self.up = nn.Linear(architecture.hidden, architecture.inner)
        self.down = nn.Linear(architecture.inner, architecture.hidden)
        self.down_norm = nn.LayerNorm(architecture.hidden, architecture.epsilon)
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, visible: Tensor) -> Tensor:
        """states: (batch, tokens, hidden). visible: (batch, tokens, tokens)."""
        parts = self.qkv(states).unflatten(2, (3, self.attention_heads, -1))
        query, key, value = parts.permute(2, 0, 3, 1, 4)
        dropped = self.attention_dropout if self.training else 0.0
        if query.requires_grad and query.device.type == "cpu":
            # On a CPU, the fused kernel's backward pass is 2 to 6 times slower than these lines.
            scores = (query * query.shape[-1] ** -0.5) @ key.transpose(2, 3)
            hidden = torch.where(visible[:, None], 0.0, -torch.inf).to(scores.dtype)
            seen = functional.dropout((scores + hidden).softmax(-1), dropped) @ value
        else:
            seen = functional.scaled_dot_product_attention(
                query, key, value, visible[:, None], dropped
            )
        seen = self.attended(seen.transpose(1, 2).flatten(2))
        states = self.attended_norm(states + self.dropout(seen))
        change = self.down(functional.gelu(self.up(states)))
        return self.down_norm(states + self.dropout(change))


class Encoder(nn.Module):
    """BERT's encoder with K-BERT's inputs, and one more embedding for marks, which starts at 0."""

    def __init__(
        self, architecture: EncoderShape, marks: int, dropout: float, attention_dropout: float
    ) -> None:
        super().__init__()
        self.tokens = nn.Embedding(architecture.vocabulary, architecture.hidden)
        self.positions = nn.Embedding(architecture.positions, architecture.hidden)
        self.marks = nn.Embedding(marks, architecture.hidden)
        nn.init.zeros_(self.marks.weight)
        self.norm = nn.LayerNorm(architecture.hidden, architecture.epsilon)
        self.dropout = nn.Dropout(dropout)
        self.layers = nn.ModuleList(
            Layer(architecture, dropout, attention_dropout) for _ in range(architecture.layers)
        )

    def forward(self, batch: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        """The states of the last layer but one, and of the last: (batch, tokens, hidden)."""
        embedded = (
            self.tokens(batch["tokens"])
            + self.positions(batch["positions"])
            + self.marks(batch["marks"])
        )
        previous = last = self.dropout(self.norm(embedded))
        for layer in self.layers:
            previous, last = last, layer(last, batch["visible"])
        return previous, last


class Network(nn.Module):
    def __init__(
        self, architecture: Architecture, dropout: float = 0.0, attention_dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.architecture = architecture
        self.head_dropout = dropout
        self._head = head_of(architecture)
        marks = len(self._head.marks(architecture))
        self.encoder = Encoder(architecture.encoder, marks, dropout, attention_dropout)
        shapes = self._head.shapes(architecture)
        self.head = nn.ParameterDict({name: _initial(name, shapes[name]) for name in shapes})

    def tensor(self, array: np.ndarray) -> Tensor:
        """On the network's device. A blocking copy would wait for all the work that a GPU has."""
        return torch.from_numpy(array).to(self.encoder.norm.weight.device, non_blocking=True)

    def tensors(self, batch: Mapping[str, np.ndarray]) -> dict[str, Tensor]:
        return {name: self.tensor(array) for name, array in batch.items()}

    def forward(self, batch: Mapping[str, Tensor], targets: Sequence[Targets] = ()) -> Tensor:
        """The head's logits, or with `targets` its loss."""
        states = States(*(layer.float() for layer in self.encoder(batch)))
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
