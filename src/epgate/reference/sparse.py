"""Sparse Constants and initializers, which stand for dense tensors but which ONNX's evaluator leaves sparse."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

from epgate.model.graph import graphs_in


def densified(model: onnx.ModelProto) -> onnx.ModelProto:
    """Replaces each sparse tensor of the model, in place, with the dense one that it stands for."""
    for graph in graphs_in(model.graph):
        graph.initializer.extend(map(_dense, graph.sparse_initializer))
        del graph.sparse_initializer[:]
        for attribute in (a for node in graph.node if node.op_type == "Constant" for a in node.attribute):
            if attribute.name == "sparse_value":
                attribute.CopyFrom(helper.make_attribute("value", _dense(attribute.sparse_tensor)))
    return model


def _dense(sparse: onnx.SparseTensorProto) -> onnx.TensorProto:
    """An index is a place in row-major order, or a row of coordinates. The rest is zero, or the empty string."""
    values = numpy_helper.to_array(sparse.values)
    dense = np.full(tuple(sparse.dims), "" if values.dtype == object else 0, values.dtype)
    if values.size:
        indices = numpy_helper.to_array(sparse.indices)
        dense.flat[indices if indices.ndim == 1 else np.ravel_multi_index(tuple(indices.T), dense.shape)] = values
    return numpy_helper.from_array(dense, sparse.values.name)
