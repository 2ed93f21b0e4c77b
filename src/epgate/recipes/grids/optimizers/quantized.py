"""Rewrites of QDQ graphs, in each type and granularity that they have code for."""

import itertools
from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, floats
from epgate.recipes.grids.draws import steps
from epgate.recipes.grids.kernels._target import numbers
from epgate.recipes.grids.optimizers._small import small
from epgate.recipes.recipe import Recipe

_LEVELS = ("uint8", "int8", "uint16", "int16")


def _pair(y: str, x: str, step: str = "step", zero: str = ", zero") -> str:
    return f"{y}_levels = QuantizeLinear({x}, {step}{zero})  {y} = DequantizeLinear({y}_levels, {step}{zero})"


def _weights_only() -> Iterator[Recipe]:
    """Each block of the input reaches 127/128, so a kernel that rounds it to 8 bits changes nothing."""
    granularities = {
        "tensor": ((), ""),
        "column": ((8,), "<axis = 1>"),
        "block": ((2, 8), "<axis = 0, block_size = 16>"),
    }
    kinds = itertools.product(
        ("int4", "uint4", "int8", "uint8", "int2", "uint2"), granularities, ("float32", "float16"), (True, False)
    )
    for levels, name, floating, has_zero in kinds:
        if floating == "float16" and (has_zero or name == "column"):
            continue
        shape, stated = granularities[name]
        last = "Gemm(x, w, bias)" if has_zero and name == "block" else "MatMul(x, w)"
        yield small(
            f"weights-{levels}-by-{name}-{floating}" + "-zero" * has_zero,
            f"A product of {floating} by {levels} weights with a scale for each {name} is right.",
            f"(x) => (y) {{ w = DequantizeLinear {stated} (levels, scales{', zeros' * has_zero})  y = {last} }}",
            25 if levels.endswith("2") else 21,
            x=(np.resize([127, -64, 3, 90], (3, 32)) / 128).astype(floating),
            levels=numbers(levels, 32, 8),
            scales=np.resize(np.array([2**-4, 2**-5, 2**-4], floating), shape),
            zeros=numbers(levels, *shape, low=0, high=0.25),
            bias=floats(8),
        )


def _in_each_type(levels: str) -> Iterator[Recipe]:
    opset = 21 if "16" in levels else 13
    middle = (np.iinfo(levels).max + 1) // 2 * (levels[0] == "u")
    values: dict[str, Data] = {
        "x": steps(2, 3, 4, 6, most=30, step=2**-4),
        "step": 2.0**-4,
        "half_step": 2.0**-5,
        "sizes": [2, 4],
        "zero": np.array(middle + 2, levels),
        "other_zero": np.array(middle - 2, levels),
        "levels": numbers(levels, 3, 1, 1),
        "table": numbers(levels, 2, 3, 4, 6),
        "pads": [0, 0, 1, 1, 0, 0, 0, 2],
        "steps": [2.0**-4, 2.0**-5, 2.0**-3],
        "zeros": np.full(3, 2, levels),
        "first": [0],
        "count": [2],
    }
    turn, back = "Transpose <perm = [0, 2, 3, 1]>", "Transpose <perm = [0, 3, 1, 2]>"
    graphs = {
        "pairs-in-a-row": f"{_pair('a', 'x')} {_pair('b', 'a', 'step', ', other_zero')}  y = Neg(b)",
        "pairs-fan-out": f"""{_pair("a", "x")}  again = QuantizeLinear(a, step, zero)
            b = DequantizeLinear(again, step, zero)
            c = DequantizeLinear(again, step, zero)  y = Add(b, c)""",
        "pairs-around-transposes": f"""{_pair("a", "x")}  t = {turn} (a) {_pair("b", "t")}
            u = {back} (b) {_pair("c", "u")}  y = Neg(c)""",
        "transposed-sum-with-constant": f"""t = {turn} (x) {_pair("a", "t")}  u = {back} (a) {_pair("b", "u")}
            k = DequantizeLinear(levels, step, zero)  total = Add(b, k) {_pair("c", "total")}  y = {turn} (c)""",
        "transposed-sum-by-axis": f"""t = {turn} (x)  u = Neg(t)  k = DequantizeLinear <axis = 1> (table, steps, zeros)
            v = {back} (u)  total = Add(v, k)  y = {turn} (total)""",
        "unsqueezed-constant-by-axis": f"""t = {back} (x)  k = DequantizeLinear <axis = 0> (levels, steps, zeros)
            u = {turn} (t)  total = Mul(u, k)  y = {back} (total)""",
        "split": f"""{_pair("a", "x")}  b, c = Split <axis = 3> (a, sizes) {_pair("d", "b")} {_pair("e", "c")}
            y = Concat <axis = 3> (e, d)""",
        "through-pad": f"{_pair('a', 'x')}  b = Pad(a, pads)  c = {turn} (b)  y = Neg(c)",
        "back-through-slice": f"a = Neg(x)  b = Slice(a, first, count)  c = {turn} (b) {_pair('d', 'c')}  y = Neg(d)",
        "top": f"{_pair('a', 'x')}  b, at = TopK(a, count) {_pair('c', 'b')}  y = Neg(c)",
        "where-of-constant": f"""{_pair("a", "x")}  is_large = Greater(x, step)  b = Where(is_large, a, half_step)
            {_pair("c", "b", "half_step")}  y = Neg(c)""",
    }
    for name, nodes in graphs.items():
        yield small(
            f"qdq-{name}-{levels}",
            f"QDQ pairs of {levels} are right in the pattern `{name}`.",
            f"(x) => (y) {{ {nodes} }}",
            opset,
            **values,
        ).stating(about=("DequantizeLinear",))


def recipes() -> Iterator[Recipe]:
    yield from _weights_only()
    for levels in _LEVELS:
        yield from _in_each_type(levels)
