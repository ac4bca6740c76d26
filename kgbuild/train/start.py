"""The network that training starts from: a pretrained encoder, or part of a kgbuild model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer
from torch import Tensor

from kgbuild.models.batches import mark_names
from kgbuild.models.network import Network
from kgbuild.models.spec import NetworkSpec
from kgbuild.models.tagger import tag_names
from kgbuild.models.weights import load_network
from kgbuild.train.pretrained import load_encoder
from kgbuild.train.settings import Schedule

_SPECIAL_TOKENS = 6  # [CLS], [SEP] and R-BERT's four signs


def start_network(
    source: str | Path, schedule: Schedule, **fields: Any
) -> tuple[Network, Tokenizer]:
    """`source` is an encoder's name, or a trained network's folder. `fields` are the spec's."""
    old = None
    if isinstance(source, Path):
        old, tokenizer = load_network(source)
        layers = min(schedule.layers or old.spec.encoder.layers, old.spec.encoder.layers)
        encoder = old.spec.encoder.model_copy(update={"layers": layers})
    else:
        encoder, tokenizer, weights = load_encoder(source, schedule.layers)
    room = encoder.positions - encoder.first_position - _SPECIAL_TOKENS
    fields["window"] = min(fields["window"], room)
    spec = NetworkSpec(encoder=encoder, **fields)
    network = Network(spec, schedule.dropout, schedule.attention_dropout)
    if old:
        _carry_over(old, network)
    else:
        network.encoder.load_state_dict(weights | {"marks.weight": network.encoder.marks.weight})
    return network, tokenizer


def _carry_over(old: Network, new: Network) -> None:
    """Copy every weight that still fits. Where rows stand for labels, match them by name."""
    before = old.state_dict()
    for name, weight in new.state_dict().items():
        if name not in before:
            continue
        if rows := _row_names(name, new.spec):
            _copy_rows(before[name], _row_names(name, old.spec), weight, rows)
        elif before[name].shape == weight.shape:
            weight.copy_(before[name])


def _row_names(weight: str, spec: NetworkSpec) -> Sequence[str]:
    if weight.startswith("head.relation_"):
        return spec.relations
    if weight.startswith("head.tag"):
        return tag_names(spec.types)
    if weight == "encoder.marks.weight" and spec.head != "tagger":
        return mark_names(spec.types)
    return ()


def _copy_rows(old: Tensor, old_names: Sequence[str], new: Tensor, names: Sequence[str]) -> None:
    if old.shape[1:] == new.shape[1:]:
        for row, name in enumerate(names):
            if name in old_names:
                new[row] = old[old_names.index(name)]
