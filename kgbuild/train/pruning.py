"""Cuts a trained network down to a smaller student's shape, keeping what weighs most."""

import torch
from torch import Tensor

from kgbuild.models.architecture import Architecture, EncoderShape
from kgbuild.train.settings import Schedule


def smaller_encoder(shape: EncoderShape, schedule: Schedule) -> EncoderShape:
    """Only our own BERT can be cut."""
    if shape.config:
        return shape
    layers = min(schedule.layers or shape.layers, shape.layers)
    heads = min(schedule.attention_heads or shape.attention_heads, shape.attention_heads)
    width = (shape.attention or shape.hidden) // shape.attention_heads * heads
    cut = {"layers": layers, "attention_heads": heads, "attention": width % shape.hidden}
    return shape.model_copy(update=cut)


def pruned(weights: dict[str, Tensor], old: Architecture, new: Architecture) -> dict[str, Tensor]:
    weights = dict(weights)
    heads = old.encoder.attention_heads, new.encoder.attention_heads
    if heads[1] < heads[0]:
        for layer in range(new.encoder.layers):
            _keep_heads(weights, f"encoder.layers.{layer}", *heads)
    if 0 < new.width < old.width and "head.relation_heads" in weights:
        _narrow_kernel(weights, old.width, new.width)
    return weights


def _keep_heads(weights: dict[str, Tensor], layer: str, before: int, now: int) -> None:
    """Those whose values move the layer's output furthest."""
    qkv = weights[f"{layer}.qkv.weight"].unflatten(0, (3, before, -1))
    attended = weights[f"{layer}.attended.weight"].unflatten(1, (before, -1))
    kept = (attended.transpose(0, 1) @ qkv[2]).norm(dim=(1, 2)).topk(now).indices.sort().values
    weights[f"{layer}.qkv.weight"] = qkv[:, kept].flatten(0, 2)
    weights[f"{layer}.attended.weight"] = attended[:, kept].flatten(1)
    bias = weights[f"{layer}.qkv.bias"].unflatten(0, (3, before, -1))
    weights[f"{layer}.qkv.bias"] = bias[:, kept].flatten()


def _narrow_kernel(weights: dict[str, Tensor], before: int, now: int) -> None:
    """Each relation's bilinear form, at its nearest of a lower rank."""
    (left, one), (right, other) = (
        torch.linalg.qr(weights[f"head.relation_{side}"].mT) for side in ("heads", "tails")
    )
    u, sizes, v = torch.linalg.svd(one @ other.mT)
    scale = (sizes[:, :now, None] * (now / before) ** 0.5).sqrt()
    weights["head.relation_heads"] = scale * (left @ u).mT[:, :now]
    weights["head.relation_tails"] = scale * (v @ right.mT)[:, :now]
