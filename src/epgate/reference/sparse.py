"""Sparse Constants and initializers, which stand for dense tensors but which ONNX's evaluator leaves sparse."""

import onnx
from onnx import helper, numpy_helper

from epgate.model.graph import graphs_in
from epgate.tensors.decode import dense_values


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
    return numpy_helper.from_array(dense_values(sparse), sparse.values.name)
