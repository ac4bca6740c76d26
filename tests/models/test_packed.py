import numpy as np
import onnx
import onnxruntime

from kgbuild.models.backends.packed import Packed, _product


def test_a_packed_matrix_multiplies_as_numpy_does_and_its_graph_is_what_onnx_reads():
    random = np.random.default_rng(0)
    weight, states = random.random((50, 4, 130), np.float32), random.random((2, 3, 130), np.float32)
    product = Packed(weight, onnxruntime.SessionOptions())(states)
    np.testing.assert_allclose(product, states @ weight.reshape(200, 130).T, rtol=1e-5)
    [stored] = onnx.load_from_string(_product(weight[0])).graph.initializer
    np.testing.assert_array_equal(onnx.numpy_helper.to_array(stored), weight[0])
