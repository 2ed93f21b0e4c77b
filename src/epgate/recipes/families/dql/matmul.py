"""MatMulInteger alone: its types, its zero points and its shapes."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data
from epgate.recipes.families.dql._inputs import quantized, zero_points
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import constant

_M, _K, _N = 3, 7, 5


def _product(name: str, purpose: str, **feed: Data) -> Recipe:
    operands = ", ".join(key if key in feed else "" for key in ("a", "b", "a_zero", "b_zero")).rstrip(", ")
    graph = f"({', '.join(feed)}) => (y) {{ y = MatMulInteger({operands}) }}"
    feeds = [feed] * (1 if any(isinstance(value, np.ndarray) for value in feed.values()) else 2)
    return recipe(f"matmul-{name}", f"MatMulInteger {purpose}.", graph, *feeds, opset=10, about=["MatMulInteger"])


def _types() -> Iterator[Recipe]:
    for name, left, right in (
        ("u8u8", np.uint8, np.uint8),
        ("u8s8", np.uint8, np.int8),
        ("s8s8", np.int8, np.int8),
        ("s8u8", np.int8, np.uint8),
    ):
        yield _product(
            name,
            f"multiplies {left.__name__} by {right.__name__}, each less its zero point",
            a=quantized(_M, _K, dtype=left),
            b=quantized(_K, _N, dtype=right),
            a_zero=zero_points(dtype=left),
            b_zero=zero_points(dtype=right),
        )
    yield _product(
        "u8u8-beyond-float",
        "sums in 32-bit integers, past 2^24, where float32 has no odd numbers",
        a=np.full((1, 301), 255, np.uint8),
        b=np.tile(np.array([255, 253], np.uint8), (301, 1)),
    )
    yield _product(
        "u8s8-full-range",
        "is exact where two neighbouring products add up to more than 16 bits",
        a=np.array([[255, 255, 250, 240], [201, 230, 3, 255]], np.uint8),
        b=np.array([[127, -128, 5], [126, -127, -9], [99, -90, 2], [113, -128, 7]], np.int8),
    ).stating(upstream=("https://github.com/microsoft/onnxruntime/issues/7524",))


def _zero_points() -> Iterator[Recipe]:
    a, b = quantized(_M, _K), quantized(_K, _N)
    yield _product("only-b-zero-point", "takes a zero point of B after an omitted one", a=a, b=b, b_zero=zero_points())
    per_column = _product(
        "per-column", "takes a zero point for each column of B", a=a, b=b, a_zero=zero_points(), b_zero=zero_points(_N)
    )
    yield per_column
    yield per_column.vary(constant("b"))
    yield _product("per-row", "takes a zero point for each row of A", a=a, b=b, a_zero=zero_points(_M)).stating(
        upstream=("https://github.com/microsoft/onnxruntime/issues/27897",)
    )
    yield _product(
        "batched-per-column",
        "takes a zero point for each column of each matrix of B",
        a=quantized(2, _M, _K),
        b=quantized(2, _K, _N),
        b_zero=zero_points(2, 1, _N),
    )


def _shapes() -> Iterator[Recipe]:
    for name, purpose, left, right in (
        ("broadcast-batches", "broadcasts the batch axes of both sides", (2, 1, _M, _K), (3, _K, _N)),
        ("vector-by-matrix", "drops the axis that it adds to a vector A", (_K,), (_K, _N)),
        ("matrix-by-vector", "drops the axis that it adds to a vector B", (_M, _K), (_K,)),
        ("no-rows", "takes an A without rows", (0, _K), (_K, _N)),
    ):
        yield _product(
            name, purpose, a=quantized(*left), b=quantized(*right), a_zero=zero_points(), b_zero=zero_points()
        )


def _empty_sum() -> Recipe:
    """Each empty run follows a full one, so that an output that is never written is not zero by luck."""
    return recipe(
        "matmul-empty-sum",
        "MatMulInteger writes zeros where the inner dimension is 0.",
        "(a, b) => (y) { y = MatMulInteger(a, b) }",
        *({"a": quantized(_M, inner), "b": quantized(inner, _N)} for inner in (_K, 0, 2, 0)),
        opset=10,
        about=["MatMulInteger"],
    )


def recipes() -> Iterator[Recipe]:
    yield from _types()
    yield from _zero_points()
    yield from _shapes()
    yield _empty_sum()
