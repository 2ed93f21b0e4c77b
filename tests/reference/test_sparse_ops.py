"""Sparse tensors, which the reference reads as dense ones."""

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from epgate.reference.evaluator import Reference


@pytest.mark.parametrize("indices", [[1, 3], [[0, 1], [1, 0]]])
@pytest.mark.parametrize("as_initializer", [False, True])
def test_values_land_at_their_indices_and_the_model_is_left_alone(indices, as_initializer):
    model = onnx.parser.parse_model('<opset_import: ["" : 13]> main () => (y) { y = Neg(w) }')
    values = numpy_helper.from_array(np.array([5, 7]), "w")
    sparse = helper.make_sparse_tensor(values, numpy_helper.from_array(np.array(indices)), [2, 3])
    if as_initializer:
        model.graph.sparse_initializer.append(sparse)
    else:
        model.graph.node.insert(0, helper.make_node("Constant", [], ["w"], sparse_value=sparse))
    before = model.SerializeToString()
    assert Reference(model).outputs({})["y"].tolist() == [[0, -5, 0], [-7, 0, 0]]
    assert model.SerializeToString() == before
