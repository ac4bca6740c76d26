"""The network that training starts from: a pretrained encoder, or part of a kgbuild model."""

import tempfile
from collections.abc import Collection, Sequence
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
from kgbuild.models.weights import load_network
from kgbuild.models.windows import plain_mark
from kgbuild.train.pruning import pruned, smaller_encoder
from kgbuild.train.settings import Schedule

_SPECIAL_TOKENS = 6  # [CLS], [SEP] and R-BERT's four signs


def initial_network(
    source: str | Path, schedule: Schedule, **fields: Any
) -> tuple[Network, Tokenizer]:
    """`source` is an encoder's name, or a trained network's folder. `fields` describe it."""
    old = None
    if isinstance(source, Path):
        old, tokenizer = load_network(source)
        encoder = smaller_encoder(old.architecture.encoder, schedule)
    else:
        encoder, tokenizer, weights = load_encoder(source, schedule.layers)
    if fields.get("knowledge_tokens") and not encoder.carries_knowledge:
        raise UsageError(
            f"{encoder.name}: this encoder cannot carry K-BERT's mask and positions, so it cannot "
            "read with an input graph.\nLeave out --kg, give both networks knowledge_tokens = 0, "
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
    if schedule.frozen_layers and isinstance(bert := network.encoder, BertEncoder):
        for module in (bert.positions, bert.norm, *bert.layers[: schedule.frozen_layers]):
            module.requires_grad_(False)
    if encoder.config and not old:
        with tempfile.TemporaryDirectory() as trial:  # a failure must come before the training
            network.encoder.export(Path(trial))
    return network, tokenizer


def hold_still(network: Network, old: Architecture, labelled: Collection[str]) -> None:
    """Of the head and the marks, only the rows of new types and of labelled channels may change.

    They learn at a rate at which the old ones would only drift.
    """
    now = network.architecture
    for name, weight in network.named_parameters():
        if name.startswith("head.") or name == "encoder.marks.weight":
            before = _row_names(name, old)
            moves = [row not in before or row in labelled for row in _row_names(name, now)]
            if any(moves):
                mask = torch.tensor(moves).reshape(-1, *[1] * (weight.ndim - 1))
                weight.register_hook(lambda change, mask=mask: change * mask.to(change.device))
            else:
                weight.requires_grad_(False)


def _carry_over(old: Network, new: Network) -> None:
    """Copy every weight that still fits. Where rows stand for labels, match them by name."""
    before = pruned(old.state_dict(), old.architecture, new.architecture)
    taught = list(map(old.architecture.taught.index, new.architecture.taught))
    for name, weight in new.state_dict().items():
        if name not in before:
            continue
        if name.startswith("head.taught_"):
            weight.copy_(before[name][..., taught])
        elif rows := _row_names(name, new.architecture):
            if name == "encoder.marks.weight":  # a mark within a term starts as the plain one
                plain = list(map(plain_mark, rows))
                _copy_rows(before[name], _row_names(name, old.architecture), weight, plain)
            _copy_rows(before[name], _row_names(name, old.architecture), weight, rows)
        elif before[name].shape == weight.shape:
            weight.copy_(before[name])


def _row_names(weight: str, architecture: Architecture) -> Sequence[str]:
    if weight.startswith("head.relation_"):
        return architecture.channels
    if weight.startswith("head.tag"):
        return tag_names(architecture.types)
    if weight.startswith("head.gate"):
        return architecture.gates
    if weight == "encoder.marks.weight":
        return head_of(architecture).marks(architecture)
    return ()


def _copy_rows(old: Tensor, old_names: Sequence[str], new: Tensor, names: Sequence[str]) -> None:
    if old.shape[1:] == new.shape[1:]:
        for row, name in enumerate(names):
            if name in old_names:
                new[row] = old[old_names.index(name)]
