"""A small network of several layers, in the forms that ORT's tools give it, and builds that get one node wrong."""

from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from epgate.adding.published.download import converted
from support import user_cases
from support.faulty_build import faulty_python

LAYERS, WIDTH = 5, 64


def layers(folder, form=""):
    """Layer N is a product with `wN`, the bias `bN`, a Gelu and a norm."""
    random, body = np.random.default_rng(0), ""
    weights = {"gamma": np.ones(WIDTH), "root": np.sqrt(2), "one": 1, "half": 0.5}
    for n in range(LAYERS):
        weights |= {f"w{n}": random.normal(0, 0.3, (WIDTH, WIDTH)), f"b{n}": random.normal(0, 0.02, WIDTH)}
        body += f"""
            [product{n}] p{n} = MatMul(x{n}, w{n})  s{n} = Add(p{n}, b{n})  d{n} = Div(s{n}, root)  e{n} = Erf(d{n})
            f{n} = Add(e{n}, one)  m{n} = Mul(s{n}, f{n})  g{n} = Mul(m{n}, half)
            x{n + 1} = LayerNormalization(g{n}, gamma)"""
    model = user_cases.model(f"g (float[32,{WIDTH}] x0) => (float[32,{WIDTH}] x{LAYERS}) {{ {body} }}")
    model.opset_import[0].version = 17
    model.graph.initializer.extend(numpy_helper.from_array(np.float32(v), name) for name, v in weights.items())
    onnx.save(model, file := Path(folder, "float.onnx"))
    return converted(file, form, Path(folder, f"{form}.onnx"), []) if form else file


def editing_build(folder, edit):
    """A build that runs another graph than it is given. `edit` sees `graph`, `onnx` and `np`."""
    at_load = f"""
import onnx
proto = onnx.load_from_string(model) if isinstance(model, bytes) else onnx.load(model)
graph = proto.graph
{edit}
model = proto.SerializeToString()
"""
    return faulty_python(Path(folder).absolute(), at_load=at_load)


def without(weight):
    return f"""
for tensor in graph.initializer:
    if tensor.name == {weight!r}:
        tensor.CopyFrom(onnx.numpy_helper.from_array(0 * onnx.numpy_helper.to_array(tensor), tensor.name))
"""


def with_wrong_node(condition, op="Neg"):
    """Puts another op after each node for which `condition` holds."""
    return f"""
for at, node in reversed(list(enumerate(graph.node))):
    if {condition}:
        graph.node.insert(at + 1, onnx.helper.make_node({op!r}, [node.output[0] + " right"], node.output[:1]))
        graph.node[at].output[0] += " right"
"""
