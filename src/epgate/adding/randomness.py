"""Nodes that draw random numbers. A model with one has goldens only where its inputs switch the noise off."""

import math

import onnx
from onnx import numpy_helper

from epgate.model.edits import copy_of
from epgate.model.graph import nodes_of

_RANDOM_OPS = ("Bernoulli", "Multinomial", "RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike")
_VALUE_PRESERVING = ("Cast", "Expand", "Identity", "Reshape", "Squeeze", "Unsqueeze")
_MOST_SETTINGS = 8


def random_ops_in(model: onnx.ModelProto) -> list[str]:
    return sorted({node.op_type for node in nodes_of(model) if node.op_type in _RANDOM_OPS})


def without_seeds(model: onnx.ModelProto) -> onnx.ModelProto:
    """The model with other random numbers on each run. The spec does not say which ones a seed gives."""
    if not random_ops_in(model):
        return model
    copy = copy_of(model)
    for node in (node for node in nodes_of(copy) if node.op_type in _RANDOM_OPS):
        for attribute in [attribute for attribute in node.attribute if attribute.name == "seed"]:
            node.attribute.remove(attribute)
    return copy


def values_without_noise(graph: onnx.GraphProto) -> dict[str, list[float]]:
    """For each short input that scales random numbers, values that are 0 where it does and 1 elsewhere."""
    producers = {name: node for node in graph.node for name in node.output}
    constants = {tensor.name: tensor for tensor in graph.initializer}
    constants |= {node.output[0]: node.attribute[0].t for node in graph.node if node.op_type == "Constant"}
    sizes = {v.name: math.prod(dim.dim_value for dim in v.type.tensor_type.shape.dim) for v in graph.input}
    settings = {name: size for name, size in sizes.items() if 0 < size <= _MOST_SETTINGS and name not in constants}

    def source_of(name: str) -> tuple[str, slice] | None:
        """The input and the elements of it that a factor is made of."""
        elements = slice(None)
        while node := producers.get(name):
            index = constants.get(node.input[1]) if node.op_type == "Gather" else None
            if index is not None and index.data_type and math.prod(index.dims) == 1 and node.input[0] in settings:
                start = int(numpy_helper.to_array(index).item()) % settings[node.input[0]]
                elements = slice(start, start + 1)
            elif node.op_type not in _VALUE_PRESERVING:
                return None
            name = node.input[0]
        return (name, elements) if name in settings else None

    values: dict[str, list[float]] = {}
    noise: set[str] = set()
    for node in graph.node:
        factors = [name for name in node.input if name not in noise]
        if node.op_type == "Mul" and len(factors) == 1 and (source := source_of(factors[0])):
            own = values.setdefault(source[0], [1.0] * settings[source[0]])
            own[source[1]] = [0.0] * len(own[source[1]])
        elif node.op_type in _RANDOM_OPS or (not noise.isdisjoint(node.input) and node.op_type != "Shape"):
            noise.update(filter(None, node.output))
    return values
