"""Loads a model's networks for the device that will run them."""

import importlib.util
import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from kgbuild.errors import UsageError
from kgbuild.models.architecture import read_architecture, read_network
from kgbuild.models.folder import RELATIONS, Model
from kgbuild.models.heads import TypePairs, head_of
from kgbuild.models.scorer import MAX_MENTIONS, Scorer, referable
from kgbuild.records.analysis import LITERAL_KINDS

if TYPE_CHECKING:
    from kgbuild.models.backends.onnx import CpuBackend
    from kgbuild.models.backends.torch import TorchBackend


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def has_cuda() -> bool:
    """Importing torch takes seconds, so it is asked only where NVIDIA's driver is installed."""
    if not (shutil.which("nvidia-smi") and importlib.util.find_spec("torch")):
        return False
    import torch

    return torch.cuda.is_available()


def choose_device(device: str) -> str:
    """`cpu` is int8 ONNX Runtime, `cuda` torch on a GPU, and `torch-cpu` the same on the CPU."""
    if device == "auto":
        return "cuda" if has_cuda() else "cpu"
    if device != "cpu" and not importlib.util.find_spec("torch"):
        raise UsageError(f"device {device}: needs torch.\nInstall kgbuild's `gpu` extra.")
    if device == "cuda" and not has_cuda():
        raise UsageError(
            "device cuda: torch finds no NVIDIA GPU that it can use.\nInstall a build of torch "
            "that suits the driver, or use --device cpu."
        )
    return device


def type_pairs(model: Model) -> TypePairs | None:
    """For a head that reads one pair at a time, the types between which a relation is allowed."""
    architecture = model.architecture
    if architecture.links or not head_of(architecture).reads_one_pair:
        return None
    return frozenset((rule.subject_type, rule.object_type) for rule in model.rules().rules)


def fitting_types(model: Model) -> np.ndarray | None:
    """A relation that was added to an older model never met the other types, and guesses there."""
    outputs, types = model.architecture.outputs, model.architecture.types
    if not (added := model.manifest.thresholds.keys() & set(outputs)):
        return None
    allowed = {rule[:3] for rule in model.rules().rules}
    values = [name for name in types if model.kinds.get(name) in LITERAL_KINDS]
    fitting = np.ones((len(outputs), len(types) + 1, len(types) + 1), bool)
    for name in added:
        table = fitting[outputs.index(name)]
        table[:-1, :-1] = [[(name, one, other) in allowed for other in types] for one in types]
        table[-1, :-1], table[:-1, -1] = table[:-1, :-1].any(0), table[:-1, :-1].any(1)
        if model.properties[name].qualifiers:  # a value scores its fact's relation with both ends
            table[[*(types.index(kind) for kind in values), -1]] = True
    return fitting


def load_scorer(model: Model, max_mentions: int = MAX_MENTIONS) -> Scorer:
    network = read_network(model.folder / RELATIONS)
    carried = referable(model.kinds)
    return Scorer(*network, max_mentions, type_pairs(model), carried, fitting_types(model))


def load_backend(
    model: Model, device: str, threads: int, batch_tokens: int = 32_768
) -> "CpuBackend | TorchBackend":
    """Of the relation network."""
    return load_network_backend(model.folder / RELATIONS, device, threads, batch_tokens)


def load_network_backend(
    folder: Path, device: str, threads: int, batch_tokens: int
) -> "CpuBackend | TorchBackend":
    if device == "cpu":
        from kgbuild.models.backends.onnx import CpuBackend

        return CpuBackend(folder, read_architecture(folder), threads)
    from kgbuild.models.backends.torch import TorchBackend
    from kgbuild.models.weights import load_network

    return TorchBackend(load_network(folder)[0].to(device.removeprefix("torch-")), batch_tokens)
