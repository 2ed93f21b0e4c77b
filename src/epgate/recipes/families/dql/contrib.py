"""The two ops that ONNX Runtime fuses a quantized linear layer into, as a saved, optimized model has them."""

from collections.abc import Iterator, Mapping

import numpy as np

from epgate.recipes.data import Data, floats
from epgate.recipes.families.dql._inputs import quantized, runs, scales, zero_points
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import constant, in_type

_M, _K, _N = 3, 7, 5


def _node(name: str, purpose: str, op: str, *feeds: Mapping[str, Data | None]) -> Recipe:
    """The keys of a feed are the node's inputs, in order. None is an omitted one."""
    given = [{key: value for key, value in feed.items() if value is not None} for feed in feeds]
    operands = ", ".join(key if key in given[0] else "" for key in feeds[0])
    graph = f"({', '.join(given[0])}) => (y) {{ y = com.microsoft.{op}({operands}) }}"
    return recipe(name, f"{op} {purpose}.", graph, *given, about=[op])


def _dynamic() -> Iterator[Recipe]:
    def case(name: str, purpose: str, **weights: Data | None) -> Recipe:
        feeds = ({**run, **weights} for run in runs(2, _M, _K))
        return _node(f"dynamic-matmul-{name}", purpose, "DynamicQuantizeMatMul", *feeds)

    signed = quantized(_K, _N, dtype=np.int8)
    yield case("int8", "needs no zero point", w=signed, w_scale=scales())
    yield case("bias", "takes a bias after an omitted zero point", w=signed, w_scale=scales(), _=None, bias=floats(_N))
    per_column = case(
        "per-column",
        "takes a scale, a zero point and a bias for each column",
        w=quantized(_K, _N),
        w_scale=scales(_N),
        w_zero=zero_points(_N),
        bias=floats(_N),
    )
    yield per_column
    yield per_column.vary(constant("w", "w_scale", "w_zero"))
    yield case(
        "batched",
        "quantizes a whole batch with one range, though each matrix has its own weights",
        w=quantized(2, _K, _N, dtype=np.int8),
        w_scale=scales(),
        w_zero=zero_points(dtype=np.int8),
    )


def _to_float() -> Iterator[Recipe]:
    def case(name: str, purpose: str, **feed: Data | None) -> Recipe:
        return _node(f"to-float-{name}", purpose, "MatMulIntegerToFloat", feed, feed)

    a, signed = quantized(2, _M, _K), quantized(_K, _N, dtype=np.int8)
    yield case("scales-only", "needs no zero points", a=a, b=signed, a_scale=scales(), b_scale=scales())
    per_column = case(
        "per-column",
        "takes a scale, a zero point and a bias for each column",
        a=a,
        b=quantized(_K, _N),
        a_scale=scales(),
        b_scale=scales(_N),
        a_zero=zero_points(),
        b_zero=zero_points(_N),
        bias=floats(_N),
    )
    yield per_column
    yield per_column.vary(in_type(np.float16))
    yield case(
        "s8s8",
        "takes int8 on both sides",
        a=quantized(_M, _K, dtype=np.int8),
        b=signed,
        a_scale=scales(1),
        b_scale=scales(1),
        a_zero=zero_points(1, dtype=np.int8),
        b_zero=zero_points(1, dtype=np.int8),
    ).vary(constant("b"))


def recipes() -> Iterator[Recipe]:
    yield from _dynamic()
    yield from _to_float()
