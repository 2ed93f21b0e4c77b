"""Shape tensors of 128 bytes or more. ONNX Runtime stores those apart, and shape inference must still read them."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, integers
from epgate.recipes.families.shape.forms import ISSUES, fixed, graph, sized
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import in_branch

_FUSED = "product = Gemm(x, weights)  active = Relu(product)"


def _after_fusion(name: str, purpose: str, nodes: str, about: str, **constants: Data) -> Recipe:
    """A Gemm is fused with a Relu, so that shapes are inferred again. `nodes` make `y` from `active`, of [2, 20]."""
    constants["weights"] = integers(2, 20, low=-4, high=4, dtype=np.float32)
    text = f"(x) => (y) {{ {_FUSED}  {nodes} }}"
    return graph(f"long-{name}", purpose, text, about, constants=constants, x=fixed(2, 2, times=2))


def _split_into(count: int) -> Recipe:
    parts = [f"part{number}" for number in range(count)]
    return _after_fusion(
        f"split-{count}-sizes",
        f"The {8 * count} bytes of a Split's sizes are still readable after a fusion elsewhere in the graph.",
        f"{', '.join(parts)} = Split <axis = 1> (active, sizes)  y = Concat <axis = 1> ({', '.join(parts[::-1])})",
        "Split",
        sizes=[21 - count] + [1] * (count - 1),
    )


def recipes() -> Iterator[Recipe]:
    yield _split_into(15)
    split = _split_into(16).stating(upstream=(f"{ISSUES}/26261",), fixed_by=(26263,))
    yield split
    yield split.vary(in_branch())
    yield split.vary(in_branch(own_constants=True))
    yield _after_fusion(
        "pad-rank-8",
        "The 16 counts of a Pad at rank 8 are still readable after a fusion.",
        "deep = Reshape(active, [1, 1, 1, 1, 1, 2, 4, 5])  y = Pad(deep, pads)",
        "Pad",
        pads=[0] * 7 + [1] + [0] * 6 + [1, 0],
    )
    yield _after_fusion(
        "reshape-rank-16",
        "The 16 entries of a Reshape's shape are still readable after a fusion.",
        "y = Reshape(active, shape)",
        "Reshape",
        shape=[4, *[1] * 14, 10],
    )
    yield graph(
        "long-folded-shape",
        "A shape of 16 entries that constant folding has made is readable by the inference that follows.",
        "(x) => (y) { dims = Shape(x)  shape = Concat <axis = 0> (ones, dims)  y = Expand(x, shape) }",
        "Expand",
        constants={"ones": [2, *[1] * 13]},
        x=fixed(2, 3, times=2),
    )
    yield graph(
        "long-indices-into-shape",
        "Shape inference reads 16 indices into a Shape, as it reads one.",
        "(x) => (y) { dims = Shape(x)  pads = Gather(dims, indices)  y = Pad(x, pads) }",
        "Pad",
        constants={"indices": [7, *[0] * 14, 6]},
        x=sized((0, 1, 1, 1, 1, 1, 1, 2)),
    )
