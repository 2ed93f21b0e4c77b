"""AttentionFusion on MobileCLIP, whose tokens are the pixels of a feature map."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, floats
from epgate.recipes.grids.optimizers._small import small
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import fed, in_type, second_reader, swapped, tapped, with_attribute, with_value

_NODES = """
    pixels = Reshape(x, by_pixel)  tokens = Transpose <perm = [0, 2, 1]> (pixels)  qkv = MatMul(tokens, qkv_w)
    parts = Reshape(qkv, by_head)  q5, k5, v5 = Split <axis = 2> (parts, ones)
    q_first = Transpose <perm = [2, 0, 3, 1, 4]> (q5)  q = Squeeze(q_first, zero)
    k4 = Squeeze(k5, two)  k = Transpose <perm = [0, 2, 3, 1]> (k4)
    v_first = Transpose <perm = [2, 0, 3, 1, 4]> (v5)  v = Squeeze(v_first, zero)
    scaled = Mul(q, scale)  scores = MatMul(scaled, k)  odds = Softmax <axis = -1> (scores)  seen = MatMul(odds, v)
    by_token = Transpose <perm = [0, 2, 1, 3]> (seen)"""
_PROJECTIONS = {
    "matmul": "joined = Reshape(by_token, wide)  dense = MatMul(joined, out_w)  out = Add(dense, out_b)",
    "gemm": "joined = Reshape(by_token, rows)  out = Gemm(joined, out_w, out_b)",
}


def recipes() -> Iterator[Recipe]:
    values: dict[str, Data] = {"x": floats(1, 8, 2, 3), "qkv_w": floats(8, 24, low=-0.5, high=0.5), "scale": 0.375}
    values |= {
        "out_w": floats(8, 8, low=-0.5, high=0.5),
        "out_b": floats(8),
        "ones": [1, 1, 1],
        "zero": [0],
        "two": [2],
    }
    values |= {"by_pixel": [1, 8, 6], "by_head": [1, 6, 3, 2, 4], "wide": [1, 6, 8], "rows": [6, 8]}
    for name, projection in _PROJECTIONS.items():
        graph = f"(x) => (y) {{ {_NODES} {projection}  y = Neg(out) }}"
        purpose = f"MobileCLIP's attention is right with its projection as a {name}."
        case = small(f"mobileclip-{name}", purpose, graph, 14, **values).stating(about=("Softmax",))
        yield case.rewritten({"MultiHeadAttention": 1}, since="extended") if name == "matmul" else case
        yield from (case.vary(each) for each in (swapped("scaled"), tapped("odds"), tapped("k"), fed("out_w")))
        if name == "gemm":
            yield from (case.vary(each) for each in (second_reader("k"), in_type(np.float64)))
            yield case.vary(with_value("scale", "is 0", np.zeros_like))
        yield case.vary(with_attribute("odds", "axis", 2)).rewritten({"Softmax": 1})
