"""A head's large matrices on ONNX Runtime, which lays each out for its kernel only once.

NumPy does that anew for every product, and for a passage's few mentions it is most of the work.
"""

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper


class Packed:
    def __init__(self, weight: np.ndarray, options: onnxruntime.SessionOptions) -> None:
        self.shape = weight.shape
        given, result = (helper.make_tensor_value_info(n, TensorProto.FLOAT, None) for n in "xy")
        matrix = numpy_helper.from_array(weight.reshape(-1, weight.shape[-1]).T, "w")
        product = helper.make_node("MatMul", ["x", "w"], ["y"])
        graph = helper.make_graph([product], "product", [given], [result], [matrix])
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
        self._session = onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )

    def __call__(self, states: np.ndarray) -> np.ndarray:
        return self._session.run(None, {"x": states.astype(np.float32, copy=False)})[0]
