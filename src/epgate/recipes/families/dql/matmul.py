"""MatMulInteger alone: its types, its zero points and its shapes."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data
from epgate.recipes.families.dql._inputs import K, M, N, quantized, zero_points
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import constant, overridable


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
        product = _product(
            name,
            f"multiplies {left.__name__} by {right.__name__}, each less its zero point",
            a=quantized(M, K, dtype=left),
            b=quantized(K, N, dtype=right),
            a_zero=zero_points(dtype=left),
            b_zero=zero_points(dtype=right),
        )
        yield product.stating(fixed_by=(26744,)) if name == "s8u8" else product
        yield product.vary(constant("b"))
        yield _product(
            f"{name}-one-row",
            f"multiplies one row of {left.__name__} by {right.__name__} without zero points, which has its own kernel",
            a=quantized(1, 19, dtype=left),
            b=quantized(19, 21, dtype=right),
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
    ends = np.array([[-128, -128, 127, 127], [127, -128, -128, 1]], np.int8)
    yield _product("s8s8-full-range", "is exact at both ends of int8", a=ends, b=ends.T.copy())
    yield _product(
        "zero-points-at-the-ends",
        "takes differences of 255 and -255, which fit in neither type of 8 bits",
        a=np.array([[0, 255, 1, 0]], np.uint8),
        b=np.array([[255, 0], [3, 255], [254, 9], [255, 1]], np.uint8),
        a_zero=np.uint8(255),
        b_zero=np.array([0, 255], np.uint8),
    )
    yield _product(
        "int8-zero-points-at-the-ends",
        "takes zero points of -128 and 127, the first of which has no negative in int8",
        a=quantized(M, K),
        b=quantized(K, 2, dtype=np.int8),
        a_zero=zero_points(),
        b_zero=np.array([-128, 127], np.int8),
    )


def _zero_points() -> Iterator[Recipe]:
    a, b = quantized(M, K), quantized(K, N)
    yield _product("only-b-zero-point", "takes a zero point of B after an omitted one", a=a, b=b, b_zero=zero_points())
    per_column = _product(
        "per-column", "takes a zero point for each column of B", a=a, b=b, a_zero=zero_points(), b_zero=zero_points(N)
    )
    yield per_column
    yield per_column.vary(constant("b"))
    yield per_column.vary(constant("b"), overridable("b_zero"))
    yield per_column.vary(overridable("b"))
    yield per_column.vary(constant("a", "b", "a_zero", "b_zero"))
    yield _product("only-a-zero-point", "takes a zero point of A alone", a=a, b=b, a_zero=zero_points())
    yield _product(
        "one-element-zero-points", "takes vectors of one", a=a, b=b, a_zero=zero_points(1), b_zero=zero_points(1)
    )
    yield _product("per-column-as-row", "takes zero points of shape [1, N]", a=a, b=b, b_zero=zero_points(1, N))
    yield _product(
        "per-column-past-one-panel",
        "keeps zero points with their columns past the first 256",
        a=quantized(2, 3),
        b=quantized(3, 261),
        a_zero=zero_points(),
        b_zero=zero_points(261),
    ).vary(constant("b"))
    yield _product(
        "batched-per-column-broadcast",
        "takes the zero points of the matrix of B that each product reads",
        a=quantized(2, 1, M, K),
        b=quantized(3, K, N, dtype=np.int8),
        a_zero=zero_points(),
        b_zero=zero_points(3, 1, N, dtype=np.int8),
    )
    yield _product(
        "batched-per-column-vector-a",
        "takes the zero points of each matrix of B for a vector A",
        a=quantized(K),
        b=quantized(2, K, N),
        b_zero=zero_points(2, 1, N),
    )
    yield _product(
        "batched-per-column",
        "takes a zero point for each column of each matrix of B",
        a=quantized(2, M, K),
        b=quantized(2, K, N),
        b_zero=zero_points(2, 1, N),
    )


def _per_row() -> Iterator[Recipe]:
    for name, purpose, rows, shape in (
        ("per-row", "takes a zero point for each row of A", (M,), (M,)),
        ("per-row-square", "lays a vector of zero points along the rows of a square A", (K,), (K,)),
        ("per-row-as-column", "takes zero points of shape [M, 1]", (M,), (M, 1)),
        ("per-row-batched", "takes a zero point for each row of each matrix of A", (2, M), (2, M, 1)),
        ("per-row-of-one", "takes a zero point of shape [1, 1] for an A of one row", (1,), (1, 1)),
    ):
        product = _product(name, purpose, a=quantized(*rows, K), b=quantized(K, N), a_zero=zero_points(*shape))
        yield product.stating(upstream=("https://github.com/microsoft/onnxruntime/issues/27897",))


def _shapes() -> Iterator[Recipe]:
    for name, purpose, left, right in (
        ("broadcast-batches", "broadcasts the batch axes of both sides", (2, 1, M, K), (3, K, N)),
        ("vector-by-matrix", "drops the axis that it adds to a vector A", (K,), (K, N)),
        ("matrix-by-vector", "drops the axis that it adds to a vector B", (M, K), (K,)),
        ("vector-by-vector", "gives a scalar for two vectors", (K,), (K,)),
        ("vector-by-batch", "multiplies a vector by each matrix of a batch", (K,), (2, K, N)),
        ("batch-by-vector", "multiplies each matrix of a batch by a vector", (2, M, K), (K,)),
        ("batch-by-batch-of-one", "keeps the axes of a B that is one matrix at rank 4", (2, M, K), (1, 1, K, N)),
        ("ragged-tiles", "takes sizes that are one past a kernel's tiles", (17, 33), (33, 17)),
        ("no-columns", "takes a B without columns", (M, K), (K, 0)),
        ("no-batches", "broadcasts a batch of one to a batch of none", (1, M, K), (0, K, N)),
        ("no-rows", "takes an A without rows", (0, K), (K, N)),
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
        *({"a": quantized(M, inner), "b": quantized(inner, N)} for inner in (K, 0, 2, 0)),
        opset=10,
        about=["MatMulInteger"],
    )


def recipes() -> Iterator[Recipe]:
    yield from _types()
    yield from _zero_points()
    yield from _per_row()
    yield from _shapes()
    yield _empty_sum()
