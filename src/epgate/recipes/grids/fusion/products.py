"""MatMul, Gemm and Einsum. A constant right factor is packed at load, in panels of 16 columns and 128 or 256 rows."""

from collections.abc import Iterator
from itertools import product

from epgate.recipes.grids.draws import activations, weights
from epgate.recipes.grids.graphs import call, grid_case
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import fed

# K and N. Rows are computed up to 6 or 12 at a time, and a single one by a kernel of its own.
_SIZES = (
    *((1, 33), (3, 200), (15, 15), (16, 16), (17, 17), (24, 28), (64, 1), (65, 7), (31, 47)),
    *((127, 129), (128, 128), (129, 24), (200, 65), (257, 31), (33, 520), (1023, 20)),
)
_ROWS = (1, 2, 5, 13, 67)


def _matmul(dtype: str, inner: int, columns: int) -> Recipe:
    return grid_case(
        f"large-matmul-{dtype}-k{inner}-n{columns}",
        f"MatMul multiplies from 1 to 67 rows by {dtype}[{inner}, {columns}].",
        {"y": call("MatMul", "x", "w")},
        *({"x": activations(rows, inner, dtype=dtype)} for rows in _ROWS),
        constants={"w": weights(inner, columns, dtype=dtype)},
    )


def _matmuls() -> Iterator[Recipe]:
    for inner, columns in _SIZES:
        yield _matmul("float32", inner, columns)
    for inner, columns in ((3, 200), (24, 28), (64, 1), (129, 24), (257, 31)):
        yield _matmul("float32", inner, columns).vary(fed("w"))
    for dtype, (inner, columns) in product(("float16", "float64", "int32", "int64"), ((24, 28), (131, 67))):
        yield _matmul(dtype, inner, columns)


def _batched() -> Iterator[Recipe]:
    for name, left, right in (
        ("heads", (2, 3, 33, 24), (2, 3, 24, 35)),
        ("shared-right", (3, 2, 17, 40), (1, 40, 28)),
        ("shared-left", (33, 40), (5, 40, 28)),
        ("crossed", (3, 1, 13, 65), (1, 4, 65, 17)),
        ("many-small", (300, 3, 4), (300, 4, 5)),
        ("left-vector", (200,), (3, 200, 28)),
        ("right-vector", (3, 67, 200), (200,)),
    ):
        yield grid_case(
            f"large-matmul-batch-{name}",
            f"MatMul broadcasts {list(left)} against {list(right)}, both fed and constant.",
            {"by_fed": call("MatMul", "x", "v"), "by_constant": call("MatMul", "x", "w")},
            {"x": activations(*left), "v": weights(*right)},
            constants={"w": weights(*right)},
        )
    for name, perm, left in (
        ("last-axes", [0, 1, 3, 2], (2, 3, 40, 33)),
        ("batch-axis", [1, 2, 0, 3], (33, 2, 3, 40)),
        ("batch-and-last-axes", [1, 2, 3, 0], (40, 2, 3, 33)),
    ):
        yield grid_case(
            f"large-matmul-transposed-{name}",
            f"A scaled MatMul takes over Transposes by {perm} on its left and of the last axes on its right.",
            {"y": call("Mul", "scores", "scale")},
            {"x": activations(*left), "keys": weights(2, 3, 28, 40)},
            before=f"""left = Transpose <perm = {perm}> (x)  right = Transpose <perm = [0, 1, 3, 2]> (keys)
                       scores = MatMul(left, right)""",
            constants={"scale": 0.125},
            about=["MatMul"],
        )


def _gemms() -> Iterator[Recipe]:
    for trans_a, trans_b, (dtype, inner, columns) in product(
        (0, 1), (0, 1), (("float32", 24, 28), ("float32", 261, 67), ("float64", 131, 35), ("float16", 65, 35))
    ):
        flags = {"transA": trans_a, "transB": trans_b}
        case = grid_case(
            f"large-gemm-{'nt'[trans_a]}{'nt'[trans_b]}-{dtype}-k{inner}-n{columns}",
            f"Gemm with transA {trans_a} and transB {trans_b} scales a {dtype} product of K {inner} and N {columns}, "
            "and adds each shape of bias.",
            {
                "plain": call("Gemm", "x", "w", **flags),
                "by_row": call("Gemm", "x", "w", "row", **flags),
                "by_column": call("Gemm", "x", "w", "column", alpha=0.5, beta=2.0, **flags),
                "by_matrix": call("Gemm", "x", "w", "matrix", alpha=-2.0, beta=0.5, **flags),
            },
            *(
                {
                    "x": activations(*((inner, rows) if trans_a else (rows, inner)), dtype=dtype),
                    "column": activations(rows, 1, dtype=dtype),
                    "matrix": activations(rows, columns, dtype=dtype),
                }
                for rows in (1, 37)
            ),
            constants={
                "w": weights(*((columns, inner) if trans_b else (inner, columns)), dtype=dtype),
                "row": activations(columns, dtype=dtype),
            },
        )
        yield case
        if inner == 261:
            yield case.vary(fed("w"))


def _layers() -> Iterator[Recipe]:
    for op, shape in product(("Relu", "Tanh", "Sigmoid", "LeakyRelu"), ((67, 200), (3, 23, 200))):
        yield grid_case(
            f"large-linear-{op}-rank{len(shape)}",
            f"A MatMul of {list(shape)}, its bias and a {op} may become one node.",
            {"y": call(op, "biased")},
            {"x": activations(*shape)},
            before="product = MatMul(x, w)  biased = Add(product, b)",
            constants={"w": weights(200, 72), "b": activations(72)},
            about=["MatMul"],
        )


def _einsums() -> Iterator[Recipe]:
    lengths = {"b": 2, "h": 3, "q": 33, "k": 28, "d": 40}
    for name, equation in (("scores", "bqhd,bkhd->bhqk"), ("projection", "bqd,hdk->bqhk"), ("dots", "bqd,bqd->qb")):
        left, right = ([lengths[axis] for axis in term] for term in equation.partition("->")[0].split(","))
        yield grid_case(
            f"large-einsum-{name}",
            f"Einsum computes {equation} for {left} and {right}.",
            {"y": call("Einsum", "x", "w", equation=equation)},
            {"x": activations(*left), "w": weights(*right)},
        )


def recipes() -> Iterator[Recipe]:
    yield from _matmuls()
    yield from _batched()
    yield from _gemms()
    yield from _layers()
    yield from _einsums()
