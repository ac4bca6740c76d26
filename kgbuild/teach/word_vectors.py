"""The encoder's table of word vectors, which say what a token means in any passage."""

import numpy as np

from kgbuild.models.architecture import ENCODER_FILE
from kgbuild.models.folder import RELATIONS, Model


def word_vectors(model: Model) -> np.ndarray:
    """(vocabulary, width), centred and of length 1, which also undoes the scales of int8."""
    import onnx

    stored = onnx.load(model.folder / RELATIONS / ENCODER_FILE).graph.initializer
    tables = (one for one in stored if one.dims[:1] == [model.architecture.encoder.vocabulary])
    table = onnx.numpy_helper.to_array(max(tables, key=lambda one: np.prod(one.dims)))
    vectors = table - table.mean(0, np.float32)
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)
