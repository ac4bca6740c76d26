"""The network that training starts from: a pretrained encoder, or part of a kgbuild model."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor

from kgbuild.errors import UsageError
from kgbuild.models.architecture import Architecture
from kgbuild.models.encoders.bert import BertEncoder
from kgbuild.models.encoders.pretrained import load_encoder
from kgbuild.models.heads import head_of
from kgbuild.models.heads.tagger import tag_names
from kgbuild.models.network import Network
from kgbuild.models.passages import OPENING_TOKENS
from kgbuild.models.taught import pair_parts
from kgbuild.models.weights import load_network
from kgbuild.train.settings import Schedule

_SPECIAL_TOKENS = 6  # [CLS], [SEP] and R-BERT's four signs


def initial_network(
    source: str | Path, schedule: Schedule, **fields: Any
) -> tuple[Network, Tokenizer]:
    """`source` is an encoder's name, or a trained network's folder. `fields` describe it."""
    old = None
    if isinstance(source, Path):
        old, tokenizer = load_network(source)
        encoder = old.architecture.encoder
        if 0 < schedule.layers < encoder.layers and not encoder.config:
            encoder = encoder.model_copy(update={"layers": schedule.layers})
    else:
        encoder, tokenizer, weights = load_encoder(source, schedule.layers)
    if fields.get("knowledge_tokens") and not encoder.carries_knowledge:
        raise UsageError(
            f"{encoder.name}: this encoder cannot carry K-BERT's mask and positions, so it cannot "
            "read with an input graph.\nLeave out --kg, set train.relations.knowledge_tokens = 0, "
            "or start from an encoder built like BERT."
        )
    room = encoder.positions - encoder.first_position - _SPECIAL_TOKENS
    room -= OPENING_TOKENS if fields.get("links") else 0
    fields["window"] = min(fields["window"], room)
    architecture = Architecture(encoder=encoder, **fields)
    network = Network(architecture, schedule.dropout, schedule.attention_dropout)
    if old:
        _carry_over(old, network)
    else:
        network.encoder.load_state_dict(weights | {"marks.weight": network.encoder.marks.weight})
    _freeze(network, schedule.frozen_layers, old is not None and _same_marks(old, network))
    if encoder.config and not old:
        with tempfile.TemporaryDirectory() as trial:  # a failure must come before the training
            network.encoder.export(Path(trial))
    return network, tokenizer


def _same_marks(old: Network, new: Network) -> bool:
    before, now = (head_of(n.architecture).marks(n.architecture) for n in (old, new))
    return set(now) <= set(before)


def _freeze(network: Network, layers: int, marks: bool) -> None:
    """With the marks frozen too, no gradient has to pass through these layers."""
    encoder = network.encoder
    if layers and isinstance(encoder, BertEncoder):
        for module in (encoder.positions, encoder.norm, *encoder.layers[:layers]):
            module.requires_grad_(False)
        encoder.marks.requires_grad_(not marks)


def _carry_over(old: Network, new: Network) -> None:
    """Copy every weight that still fits. Where rows stand for labels, match them by name."""
    before = old.state_dict()
    for name, weight in new.state_dict().items():
        if name not in before:
            continue
        if name.startswith("head.taught_"):
            weight.copy_(_taught(name, before[name], old.architecture, new.architecture))
            new.get_parameter(name).requires_grad_(False)  # the encoder is held to them instead
        elif rows := _row_names(name, new.architecture):
            _copy_rows(before[name], _row_names(name, old.architecture), weight, rows)
        elif before[name].shape == weight.shape:
            weight.copy_(before[name])


def _taught(name: str, weight: Tensor, old: Architecture, new: Architecture) -> Tensor:
    """Outputs that `teach` added read each channel's logit, and give a new channel no weight."""
    weight = weight[..., list(map(old.taught.index, new.taught))]
    if name != "head.taught_pairs":
        return weight
    units, logits, between = weight.split(pair_parts(old))
    ways = [way.new_zeros(len(new.channels), len(new.taught)) for way in logits.chunk(2)]
    for before, now in zip(logits.chunk(2), ways, strict=True):
        _copy_rows(before, old.channels, now, new.channels)
    return torch.cat([units, *ways, between])


def _row_names(weight: str, architecture: Architecture) -> Sequence[str]:
    if weight.startswith("head.relation_"):
        return architecture.channels
    if weight.startswith("head.tag"):
        return tag_names(architecture.types)
    if weight == "encoder.marks.weight":
        return head_of(architecture).marks(architecture)
    return ()


def _copy_rows(old: Tensor, old_names: Sequence[str], new: Tensor, names: Sequence[str]) -> None:
    if old.shape[1:] == new.shape[1:]:
        for row, name in enumerate(names):
            if name in old_names:
                new[row] = old[old_names.index(name)]
