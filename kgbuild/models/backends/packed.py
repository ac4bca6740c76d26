"""A head's large matrices on ONNX Runtime, which lays each out for its kernel only once.

NumPy does that anew for every product, and for a passage's few mentions it is most of the work.
The graph is one MatMul. It is encoded here, as importing `onnx` would take each worker 0.5 s.
"""

import numpy as np
import onnxruntime

_FLOAT, _IR_VERSION, _OPSET = 1, 9, 18


class Packed:
    def __init__(self, weight: np.ndarray, options: onnxruntime.SessionOptions) -> None:
        self.shape = weight.shape
        graph = _product(weight.reshape(-1, weight.shape[-1]).T)
        self._session = onnxruntime.InferenceSession(
            graph, options, providers=["CPUExecutionProvider"]
        )

    def __call__(self, states: np.ndarray) -> np.ndarray:
        return self._session.run(None, {"x": states.astype(np.float32, copy=False)})[0]


def _product(matrix: np.ndarray) -> bytes:
    """A ModelProto for y = x @ w. The numbers are those of the fields in onnx.proto."""
    rows, columns = matrix.shape
    values = matrix.astype("<f4").tobytes()
    weight = _message((1, rows), (1, columns), (2, _FLOAT), (8, b"w"), (9, values))
    node = _message((1, b"x"), (1, b"w"), (2, b"y"), (4, b"MatMul"))
    floats = _message((1, _message((1, _FLOAT))))
    given, result = (_message((1, name), (2, floats)) for name in (b"x", b"y"))
    graph = _message((1, node), (2, b"product"), (5, weight), (11, given), (12, result))
    return _message((1, _IR_VERSION), (7, graph), (8, _message((2, _OPSET))))


def _message(*fields: tuple[int, int | bytes]) -> bytes:
    return b"".join(
        _number(field << 3) + _number(value)
        if isinstance(value, int)
        else _number(field << 3 | 2) + _number(len(value)) + value
        for field, value in fields
    )


def _number(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _number(value >> 7)
