"""The two ops that ONNX Runtime fuses a quantized linear layer into, as a saved, optimized model has them."""

from collections.abc import Iterator, Mapping

import numpy as np

from epgate.recipes.data import Data, floats
from epgate.recipes.families.dql._inputs import K, M, N, quantized, runs, scales, zero_points
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import constant, empty, in_type, overridable


def _node(name: str, purpose: str, op: str, *feeds: Mapping[str, Data | None]) -> Recipe:
    """The keys of a feed are the node's inputs, in order. None is an omitted one."""
    given = [{key: value for key, value in feed.items() if value is not None} for feed in feeds]
    operands = ", ".join(key if key in given[0] else "" for key in feeds[0])
    graph = f"({', '.join(given[0])}) => (y) {{ y = com.microsoft.{op}({operands}) }}"
    return recipe(name, f"{op} {purpose}.", graph, *given, about=[op])


def _dynamic() -> Iterator[Recipe]:
    def case(name: str, purpose: str, **weights: Data | None) -> Recipe:
        feeds = ({**run, **weights} for run in runs(2, M, K))
        return _node(f"dynamic-matmul-{name}", purpose, "DynamicQuantizeMatMul", *feeds)

    signed = quantized(K, N, dtype=np.int8)
    yield case("int8", "needs no zero point", w=signed, w_scale=scales())
    yield case("bias", "takes a bias after an omitted zero point", w=signed, w_scale=scales(), _=None, bias=floats(N))
    per_column = case(
        "per-column",
        "takes a scale, a zero point and a bias for each column",
        w=quantized(K, N),
        w_scale=scales(N),
        w_zero=zero_points(N),
        bias=floats(N),
    )
    yield per_column
    yield per_column.vary(constant("w", "w_scale", "w_zero"))
    yield per_column.vary(constant("w", "w_scale", "w_zero"), overridable("bias"))
    yield per_column.vary(empty("x", axis=1))
    symmetric = case(
        "int8-per-column", "takes symmetric weights with a scale for each column", w=signed, w_scale=scales(N)
    )
    yield symmetric.vary(constant("w", "w_scale"))
    yield symmetric.vary(constant("w"), overridable("w_scale"))
    yield (
        case(
            "int8-zero-point",
            "subtracts a zero point of int8",
            w=signed,
            w_scale=scales(),
            w_zero=zero_points(dtype=np.int8),
        )
        .vary(constant("w", "w_scale"))
        .stating(upstream=("https://github.com/microsoft/onnxruntime/pull/25544",))
    )
    yield case("vector-weights", "drops the axis of a vector B", w=quantized(K, dtype=np.int8), w_scale=scales()).vary(
        constant("w", "w_scale")
    )
    yield case(
        "batched-per-column-bias",
        "adds the bias after a row of scales that a batch of weights shares",
        w=quantized(2, K, N, dtype=np.int8),
        w_scale=scales(N),
        _=None,
        bias=floats(N),
    )
    yield case(
        "batched",
        "quantizes a whole batch with one range, though each matrix has its own weights",
        w=quantized(2, K, N, dtype=np.int8),
        w_scale=scales(),
        w_zero=zero_points(dtype=np.int8),
    )


def _to_float() -> Iterator[Recipe]:
    def case(name: str, purpose: str, **feed: Data | None) -> Recipe:
        return _node(f"to-float-{name}", purpose, "MatMulIntegerToFloat", feed, feed)

    a, signed = quantized(2, M, K), quantized(K, N, dtype=np.int8)
    yield case("scales-only", "needs no zero points", a=a, b=signed, a_scale=scales(), b_scale=scales())
    per_column = case(
        "per-column",
        "takes a scale, a zero point and a bias for each column",
        a=a,
        b=quantized(K, N),
        a_scale=scales(),
        b_scale=scales(N),
        a_zero=zero_points(),
        b_zero=zero_points(N),
        bias=floats(N),
    )
    yield per_column
    yield per_column.vary(in_type(np.float16))
    yield per_column.vary(constant("b", "b_scale", "b_zero", "bias"))
    yield per_column.vary(empty("a"))
    plain = {"a": a, "b": quantized(K, N), "a_scale": scales(), "b_scale": scales()}
    yield case(
        "only-b-zero-point", "takes a zero point of B after an omitted one", **plain, _=None, b_zero=zero_points()
    )
    yield case("only-bias", "takes a bias after two omitted zero points", **plain, _=None, __=None, bias=floats(N))
    yield case(
        "s8u8",
        "takes an A of int8 and a B of uint8",
        **plain | {"a": quantized(M, K, dtype=np.int8)},
        a_zero=zero_points(dtype=np.int8),
        b_zero=zero_points(),
    )
    yield case(
        "s8s8",
        "takes int8 on both sides",
        a=quantized(M, K, dtype=np.int8),
        b=signed,
        a_scale=scales(1),
        b_scale=scales(1),
        a_zero=zero_points(1, dtype=np.int8),
        b_zero=zero_points(1, dtype=np.int8),
    ).vary(constant("b"))


def recipes() -> Iterator[Recipe]:
    yield from _dynamic()
    yield from _to_float()
