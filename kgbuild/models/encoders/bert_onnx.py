"""The encoder as an int8 ONNX graph of fused operators, and its way back to float weights."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from kgbuild.models.architecture import MAY_BE_EMPTY, EncoderShape

# Processors without VNNI add two 8-bit products in 16 bits, which full-range weights overflow.
_WEIGHT_LIMIT = 63
_FUSED = "com.microsoft"


def _quantise(matrix: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """Symmetric, with a scale for each row."""
    scale = (abs(matrix).max(1).clip(min=1e-12) / limit).astype(np.float32)
    return np.round(matrix / scale[:, None]).astype(np.int8), scale


def write_encoder(shape: EncoderShape, weights: Mapping[str, np.ndarray], path: Path) -> None:
    """The graph reads one row: ids, soft positions and marks, and an additive attention mask."""
    stored = {}
    for name, array in weights.items():
        if name == "tokens.weight":
            stored[name], scale = _quantise(array, 127)
            stored["tokens.scale"] = scale[:, None]
        elif name.startswith("layers.") and array.ndim == 2:
            matrix, stored[name.replace(".weight", ".scale")] = _quantise(array, _WEIGHT_LIMIT)
            stored[name] = np.ascontiguousarray(matrix.T)
        else:
            stored[name] = array
    nodes: list[onnx.NodeProto] = []

    def node(operator: str, *inputs: str, **attributes: Any) -> str:
        nodes.append(helper.make_node(operator, inputs, [f"n{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def linear(states: str, name: str) -> str:
        parts = f"{name}.weight", f"{name}.scale", "", f"{name}.bias"
        return node("DynamicQuantizeMatMul", states, *parts, domain=_FUSED)

    def linear_by_token(states: str, name: str) -> str:
        """For GELU's output, where a few tokens' peaks would take all 8 bits from the others."""
        peaks = node("ReduceMax", states, node("Constant", value_ints=[2]))
        sizes = node("Add", peaks, node("Constant", value_float=1.0))  # GELU is above -0.17
        parts = node("Div", states, sizes), f"{name}.weight", f"{name}.scale"
        product = node("DynamicQuantizeMatMul", *parts, domain=_FUSED)
        return node("Add", node("Mul", product, sizes), f"{name}.bias")

    def add_norm(states: str, skip: str, name: str) -> str:
        # ONNX Runtime's fused SkipLayerNormalization took 8 times as long as these two steps.
        parts = node("Add", states, skip), f"{name}.weight", f"{name}.bias"
        return node("LayerNormalization", *parts, epsilon=shape.epsilon)

    def attention(qkv: list[str], name: str) -> str:
        """With no mask, ONNX Runtime takes a faster kernel."""

        def branch(title: str, *inputs: str) -> onnx.GraphProto:
            heads: dict[str, Any] = {"num_heads": shape.attention_heads, "domain": _FUSED}
            only = helper.make_node("MultiHeadAttention", inputs, [title], **heads)
            return helper.make_graph([only], title, [], [value(title, TensorProto.FLOAT, None)])

        masked, plain = branch(f"{name}.masked", *qkv, "", "", "mask"), branch(f"{name}.all", *qkv)
        return node("If", has_mask, then_branch=masked, else_branch=plain)

    value = helper.make_tensor_value_info
    has_mask = node("Cast", node("Size", "mask"), to=TensorProto.BOOL)
    tokens = node("Cast", node("Gather", "tokens.weight", "tokens"), to=TensorProto.FLOAT)
    tokens = node("Mul", tokens, node("Gather", "tokens.scale", "tokens"))
    placed = node("Add", tokens, node("Gather", "positions.weight", "positions"))
    previous = last = add_norm(placed, node("Gather", "marks.weight", "marks"), "norm")
    for layer in (f"layers.{index}" for index in range(shape.layers)):
        qkv = [f"{layer}.{part}" for part in "qkv"]
        nodes.append(
            helper.make_node("Split", [linear(last, f"{layer}.qkv")], qkv, axis=2, num_outputs=3)
        )
        seen = attention(qkv, layer)
        middle = add_norm(linear(seen, f"{layer}.attended"), last, f"{layer}.attended_norm")
        inner = node("Gelu", linear(middle, f"{layer}.up"), domain=_FUSED)
        change = linear_by_token(inner, f"{layer}.down")
        previous, last = last, add_norm(change, middle, f"{layer}.down_norm")
    outputs = {"previous": previous, "last": last}
    nodes += [helper.make_node("Identity", [source], [name]) for name, source in outputs.items()]

    graph = helper.make_graph(
        nodes,
        "encoder",
        [value(name, TensorProto.INT64, [1, "n"]) for name in ("tokens", "positions", "marks")]
        + [value("mask", TensorProto.FLOAT, [1, 1, MAY_BE_EMPTY, MAY_BE_EMPTY])],
        [value(name, TensorProto.FLOAT, [1, "n", shape.hidden]) for name in outputs],
        [numpy_helper.from_array(array, name) for name, array in stored.items()],
    )
    opsets = [helper.make_opsetid("", 18), helper.make_opsetid(_FUSED, 1)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=9), path)


def read_encoder(path: Path) -> dict[str, np.ndarray]:
    """Float weights again, under the names that `write_encoder` was given."""
    stored = {t.name: numpy_helper.to_array(t).copy() for t in onnx.load(path).graph.initializer}
    for name in [name for name in stored if name.endswith(".scale")]:
        weight = name.replace(".scale", ".weight")
        matrix = stored[weight] * stored.pop(name)
        stored[weight] = matrix if name == "tokens.scale" else np.ascontiguousarray(matrix.T)
    return stored
