"""Writes a trained network to a folder, and reads it back into torch."""

from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file, save
from tokenizers import Tokenizer

from kgbuild.models.architecture import (
    ARCHITECTURE_FILE,
    ENCODER_FILE,
    FLOAT_FILE,
    HEAD_FILE,
    TOKENIZER_FILE,
    read_network,
)
from kgbuild.models.encoders import bert_onnx
from kgbuild.models.network import Network


def save_network(network: Network, tokenizer: Tokenizer, folder: Path, keep_float: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    encoder = {name: w.cpu().numpy() for name, w in network.encoder.state_dict().items()}
    head = {name: w.cpu().numpy() for name, w in network.head.state_dict().items()}
    network.encoder.export(folder)
    # safetensors' own `save_file` makes files that only their owner can read.
    if keep_float or network.encoder.needs_float_weights:
        (folder / FLOAT_FILE).write_bytes(save(encoder))
    else:
        head = {name: array.astype(np.float16) for name, array in head.items()}
    (folder / HEAD_FILE).write_bytes(save(head))
    tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
    (folder / ARCHITECTURE_FILE).write_text(
        network.architecture.model_dump_json(indent=1), encoding="utf-8"
    )


def load_network(folder: Path) -> tuple[Network, Tokenizer]:
    """With its float weights if it kept them, or else its int8 ones dequantised."""
    architecture, tokenizer = read_network(folder)
    network = Network(architecture)
    if (folder / FLOAT_FILE).exists():
        encoder = load_file(folder / FLOAT_FILE)
    else:
        encoder = bert_onnx.read_encoder(folder / ENCODER_FILE)
    for module, arrays in (
        (network.encoder, encoder),
        (network.head, load_file(folder / HEAD_FILE)),
    ):
        module.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
    return network.eval(), tokenizer
