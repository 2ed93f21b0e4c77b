"""The corpus holds each layout of the erf and the tanh Gelu exactly once."""

import itertools
from collections import Counter

import numpy as np
import onnx
from onnx import numpy_helper

from epgate.common import bundled

# The literals that onnx-mlir matches to the bit.
HALF, ONE, THREE, ROOT2, BETA, KAPPA = (float(np.float32(v)) for v in (0.5, 1, 3, 1.41421354, 0.797884583, 0.044715))


def commuted(op, lefts, rights):
    return [(op, *pair) for a, b in itertools.product(lefts, rights) for pair in ((a, b), (b, a))]


def products(gates):
    x, half, t = ["x"], [HALF], commuted("Add", gates, [ONE])
    groupings = ((x, half, t), (x, t, half), (t, half, x))
    return [layout for a, b, c in groupings for layout in commuted("Mul", commuted("Mul", a, b), c)]


def layouts_in(path):
    """What each output's Neg reads, as an expression of `x`."""
    graph = onnx.load(path).graph
    values = {tensor.name: numpy_helper.to_array(tensor).item() for tensor in graph.initializer}
    values |= {declared.name: "x" for declared in graph.input}
    sources = {declared.name: {declared.name} for declared in graph.input}
    for node in graph.node:
        values[node.output[0]] = (node.op_type, *(values[name] for name in node.input))
        sources[node.output[0]] = set().union(*(sources.get(name, ()) for name in node.input))
    assert [sources[output.name] for output in graph.output] == [{declared.name} for declared in graph.input]
    return [values[output.name][1] for output in graph.output]


def test_all_216_layouts_are_there_once_each_and_on_an_input_of_their_own():
    erf = products([("Erf", ("Div", "x", ROOT2))])
    cubics = commuted("Add", ["x"], commuted("Mul", [KAPPA], [("Pow", "x", THREE)]))
    tanh = products([("Tanh", argument) for argument in commuted("Mul", [BETA], cubics)])
    assert (len(set(erf)), len(set(tanh))) == (24, 192)
    found = [layout for path in bundled.CORPUS.glob("gelu/layouts-*/model.onnx") for layout in layouts_in(path)]
    assert Counter(found) == Counter(erf + tanh)
