"""Runs a network with int8 ONNX Runtime and NumPy: the CPU scorer."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from safetensors.numpy import load_file
from threadpoolctl import ThreadpoolController

from kgbuild.models.architecture import ENCODER_FILE, HEAD_FILE, MAY_BE_EMPTY, Architecture
from kgbuild.models.backends.packed import Packed
from kgbuild.models.batches import collate
from kgbuild.models.heads import Input, States, head_of

_HIDDEN = np.float32(-1e4)
_AT_ONCE = 64  # bounds the results that wait in memory


class CpuBackend:
    """One row a call, on one thread, with no padding.

    Dynamic int8 scales depend on everything in a call, so a row's result stays the same in any
    order, batch size or number of workers only if it goes in alone. Threads take a row each.
    """

    def __init__(self, folder: Path, architecture: Architecture, threads: int = 1) -> None:
        onnxruntime.disable_telemetry_events()  # in case the caller loaded it before kgbuild
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # The graph is already fused where that pays, and the higher levels would undo that choice.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            str(folder / ENCODER_FILE), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = {value.name: value.shape for value in self._session.get_inputs()}
        weights = {k: w.astype(np.float32) for k, w in load_file(folder / HEAD_FILE).items()}
        large = weights.keys() & head_of(architecture).matrices
        self._head = weights | {name: Packed(weights[name], options) for name in large}
        self._architecture = architecture
        self._blas = ThreadpoolController()
        self._map: Callable[..., Iterator[np.ndarray]] = map
        if threads > 1:
            self._map = ThreadPoolExecutor(threads).map

    def __call__(self, inputs: Sequence[Input]) -> Iterator[np.ndarray]:
        for start in range(0, len(inputs), _AT_ONCE):
            with self._blas.limit(limits=1, user_api="blas"):
                outputs = list(self._map(self._run, inputs[start : start + _AT_ONCE]))
            yield from outputs

    def encode(self, batch: dict[str, np.ndarray]) -> list[np.ndarray]:
        """The last layer but one and the last, for a batch of one row."""
        feed = {name: batch[name] for name in ("tokens", "positions", "marks")}
        visible = batch["visible"][:, None]
        is_plain = MAY_BE_EMPTY in self._inputs.get("mask", ()) and visible.all()
        size = 0 if is_plain else visible.shape[3]
        feed["mask"] = ~visible[..., :size, :size] * np.full((size, size), _HIDDEN)
        return self._session.run(None, {name: feed[name] for name in self._inputs})

    def _run(self, item: Input) -> np.ndarray:
        batch = collate(self._architecture, [item], (1, len(item.row.tokens)))
        architecture, states = self._architecture, States(*self.encode(batch))
        head = head_of(architecture)
        logits = head.logits(np, architecture, self._head, states, batch, lambda kept: kept)
        return head.result(architecture, logits[0], item)
