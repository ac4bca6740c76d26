"""BERT and RoBERTa in our own torch code, which exports to a fused int8 graph: the fast path."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from kgbuild.models.architecture import ENCODER_FILE, EncoderShape
from kgbuild.models.encoders import bert_onnx

_BERT = {
    "layer": "encoder.layer",
    "qkv": "attention.self.query attention.self.key attention.self.value",
    "attended": "attention.output.dense",
    "attended_norm": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "down_norm": "output.LayerNorm",
}
_DISTILBERT = {
    "layer": "transformer.layer",
    "qkv": "attention.q_lin attention.k_lin attention.v_lin",
    "attended": "attention.out_lin",
    "attended_norm": "sa_layer_norm",
    "up": "ffn.lin1",
    "down": "ffn.lin2",
    "down_norm": "output_layer_norm",
}
_ROBERTAS = ("roberta", "xlm-roberta", "camembert")
_FAMILIES = {"distilbert": _DISTILBERT} | dict.fromkeys(("bert", "electra", *_ROBERTAS), _BERT)


class Layer(nn.Module):
    def __init__(self, shape: EncoderShape, dropout: float, attention_dropout: float) -> None:
        super().__init__()
        self.attention_heads = shape.attention_heads
        self.attention_dropout = attention_dropout
        width = shape.attention or shape.hidden
        self.qkv = nn.Linear(shape.hidden, 3 * width)
        self.attended = nn.Linear(width, shape.hidden)
        self.attended_norm = nn.LayerNorm(shape.hidden, shape.epsilon)
        self.up = nn.Linear(shape.hidden, shape.inner)
        self.down = nn.Linear(shape.inner, shape.hidden)
        self.down_norm = nn.LayerNorm(shape.hidden, shape.epsilon)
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
            seen = functional.dropout(scores.add_(hidden).softmax(-1), dropped) @ value
        else:
            seen = functional.scaled_dot_product_attention(
                query, key, value, visible[:, None], dropped
            )
        seen = self.attended(seen.transpose(1, 2).flatten(2))
        states = self.attended_norm(states + self.dropout(seen))
        change = self.down(functional.gelu(self.up(states)))
        return self.down_norm(states + self.dropout(change))


class BertEncoder(nn.Module):
    """BERT's encoder with K-BERT's inputs, and one more embedding for marks, which starts at 0."""

    needs_float_weights = False

    def __init__(
        self, shape: EncoderShape, marks: int, dropout: float, attention_dropout: float
    ) -> None:
        super().__init__()
        self._shape = shape
        self.tokens = nn.Embedding(shape.vocabulary, shape.hidden)
        self.positions = nn.Embedding(shape.positions, shape.hidden)
        self.marks = nn.Embedding(marks, shape.hidden)
        nn.init.zeros_(self.marks.weight)
        self.norm = nn.LayerNorm(shape.hidden, shape.epsilon)
        self.dropout = nn.Dropout(dropout)
        self.layers = nn.ModuleList(
            Layer(shape, dropout, attention_dropout) for _ in range(shape.layers)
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

    def export(self, folder: Path) -> None:
        weights = {name: weight.cpu().numpy() for name, weight in self.state_dict().items()}
        bert_onnx.write_encoder(self._shape, weights, folder / ENCODER_FILE)


def is_bert(config: Any) -> bool:
    return (
        config.model_type in _FAMILIES
        and getattr(config, "hidden_act", getattr(config, "activation", None)) == "gelu"
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
        and getattr(config, "embedding_size", config.hidden_size) == config.hidden_size
    )


def converted(model: Any, shape: EncoderShape) -> tuple[EncoderShape, dict[str, Tensor]]:
    """A model of transformers, as the shape and the weights of a `BertEncoder`."""
    source, config = model.state_dict(), model.config
    weights = {
        "tokens.weight": source["embeddings.word_embeddings.weight"],
        "positions.weight": source["embeddings.position_embeddings.weight"],
        "norm.weight": source["embeddings.LayerNorm.weight"],
        "norm.bias": source["embeddings.LayerNorm.bias"],
    }
    if (segments := source.get("embeddings.token_type_embeddings.weight")) is not None:
        weights["positions.weight"] = weights["positions.weight"] + segments[0]
    names = dict(_FAMILIES[config.model_type])
    prefix = names.pop("layer")
    for layer in range(shape.layers):
        for ours, theirs in names.items():
            for kind in ("weight", "bias"):
                weights[f"layers.{layer}.{ours}.{kind}"] = torch.cat(
                    [source[f"{prefix}.{layer}.{part}.{kind}"] for part in theirs.split()]
                )
    own = {
        "inner": len(weights["layers.0.up.weight"]),
        "attention_heads": config.num_attention_heads,
        "first_position": config.pad_token_id + 1 if config.model_type in _ROBERTAS else 0,
        "epsilon": getattr(config, "layer_norm_eps", 1e-12),
        "positions": len(weights["positions.weight"]),
    }
    return shape.model_copy(update=own), weights
