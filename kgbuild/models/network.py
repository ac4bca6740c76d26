"""The networks in torch, for training and for GPUs. A CPU run never imports this."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from kgbuild.models import rbert, redn, tagger
from kgbuild.models.batches import mark_names
from kgbuild.models.spec import EncoderSpec, NetworkSpec

_RARE = -6.0  # the logit that every relation starts from: most pairs have none


class Layer(nn.Module):
    def __init__(self, spec: EncoderSpec, dropout: float, attention_dropout: float) -> None:
        super().__init__()
        self.attention_heads = spec.attention_heads
        self.attention_dropout = attention_dropout
        self.qkv = nn.Linear(spec.hidden, 3 * spec.hidden)
        self.attended = nn.Linear(spec.hidden, spec.hidden)
        self.attended_norm = nn.LayerNorm(spec.hidden, spec.epsilon)
        self.up = nn.Linear(spec.hidden, spec.inner)
        self.down = nn.Linear(spec.inner, spec.hidden)
        self.down_norm = nn.LayerNorm(spec.hidden, spec.epsilon)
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
        self, spec: EncoderSpec, marks: int, dropout: float, attention_dropout: float
    ) -> None:
        super().__init__()
        self.tokens = nn.Embedding(spec.vocabulary, spec.hidden)
        self.positions = nn.Embedding(spec.positions, spec.hidden)
        self.marks = nn.Embedding(marks, spec.hidden)
        nn.init.zeros_(self.marks.weight)
        self.norm = nn.LayerNorm(spec.hidden, spec.epsilon)
        self.dropout = nn.Dropout(dropout)
        self.layers = nn.ModuleList(
            Layer(spec, dropout, attention_dropout) for _ in range(spec.layers)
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
        self, spec: NetworkSpec, dropout: float = 0.0, attention_dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.spec = spec
        self.head_dropout = dropout
        marks = tagger.CASE_MARKS if spec.head == "tagger" else mark_names(spec.types)
        self.encoder = Encoder(spec.encoder, len(marks), dropout, attention_dropout)
        self.head = nn.ParameterDict(
            {name: _initial(name, shape) for name, shape in _head_shapes(spec).items()}
        )

    def tensor(self, array: np.ndarray) -> Tensor:
        """On the network's device. A blocking copy would wait for all the work that a GPU has."""
        return torch.from_numpy(array).to(self.encoder.norm.weight.device, non_blocking=True)

    def tensors(self, batch: Mapping[str, np.ndarray]) -> dict[str, Tensor]:
        return {name: self.tensor(array) for name, array in batch.items()}

    def forward(self, batch: Mapping[str, Tensor]) -> Tensor:
        """The head's logits; each head's module gives their shape."""
        previous, last = self.encoder(batch)
        weights = dict(self.head.items())
        if self.spec.head == "tagger":
            return tagger.logits(weights, last)
        if self.spec.head == "rbert":
            dropout = partial(functional.dropout, p=self.head_dropout, training=self.training)
            return rbert.logits(torch, weights, last, batch["pool"], dropout)
        # Sums over hundreds of tokens, and their differences, need more than half precision.
        with torch.autocast(last.device.type, enabled=False):
            return redn.logits(
                torch, weights, previous.float(), last.float(), batch, self.spec.pooled
            )


def _head_shapes(spec: NetworkSpec) -> dict[str, tuple[int, ...]]:
    hidden = spec.encoder.hidden
    if spec.head == "tagger":
        return tagger.shapes(hidden, len(spec.types))
    if spec.head == "rbert":
        return rbert.shapes(hidden, len(spec.relations))
    return redn.shapes(hidden, len(spec.relations), spec.width, spec.pair_width)


def _initial(name: str, shape: tuple[int, ...]) -> nn.Parameter:
    if name == "relation_bias":
        return nn.Parameter(torch.full(shape, max(_RARE, -1 - float(np.log(shape[0])))))
    if name.endswith(("bias", "gap")):
        return nn.Parameter(torch.zeros(shape))
    return nn.Parameter(torch.randn(shape) * 0.02)
