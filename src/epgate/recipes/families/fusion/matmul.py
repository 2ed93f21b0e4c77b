"""A MatMul that takes over the scalar factors and the Transposes around it."""

from collections.abc import Iterator, Sequence

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import at_rank, constant, empty, in_type, overridable, symbolic, tapped


def _scaled(name: str, purpose: str, nodes: str, a: Sequence[int] = (2, 3), k: float = 0.3) -> Recipe:
    return sketch(f"matmul-{name}", purpose, nodes, {"a": floats(*a), "b": floats(3, 4)}, k=k)


def _transposed(
    name: str, purpose: str, a: Sequence[int], b: Sequence[int], *, left: Sequence[int] = (), right: Sequence[int] = ()
) -> Recipe:
    nodes = [f"{key}t = Transpose <perm = {list(perm)}> ({key})" for key, perm in (("a", left), ("b", right)) if perm]
    nodes.append(f"y = MatMul({'at' if left else 'a'}, {'bt' if right else 'b'})")
    return sketch(f"matmul-transposed-{name}", purpose, "  ".join(nodes), {"a": floats(*a), "b": floats(*b)})


def _scales() -> Iterator[Recipe]:
    after = _scaled(
        "divided",
        "A MatMul takes over the division of its result by a constant.",
        "product = MatMul(a, b)  y = Div(product, k)",
    )
    yield after.rewritten({"Div": 0}, since="extended")
    yield after.vary(at_rank(3, "k"))
    yield after.vary(overridable("k", 1.5))
    before = _scaled(
        "of-scaled", "A factor of an input moves into the MatMul.", "scaled = Mul(k, a)  y = MatMul(scaled, b)"
    )
    yield before.vary(tapped("scaled"))
    yield before.vary(at_rank(3, "k"))
    yield _scaled(
        "of-reciprocal",
        "A constant that is divided by an input is no factor of it.",
        "shifted = Exp(a)  inverse = Div(k, shifted)  y = MatMul(inverse, b)",
    )
    yield sketch(
        "matmul-scaled-squared",
        "One scaled tensor as both inputs counts its factor twice.",
        "scaled = Mul(a, k)  y = MatMul(scaled, scaled)",
        {"a": floats(3, 3)},
        k=0.3,
    )
    yield sketch(
        "matmul-scale-between-two",
        "A factor between two MatMuls goes into one of them only.",
        "first = MatMul(a, b)  scaled = Mul(first, k)  y = MatMul(scaled, c)",
        {"a": floats(2, 3), "b": floats(3, 4), "c": floats(4, 2)},
        k=0.3,
    )
    yield sketch(
        "matmul-scalar-made-vector",
        "A scalar times a constant of shape [1] is a vector, which a MatMul needs.",
        "scaled = Mul(a, k)  y = MatMul(scaled, b)",
        {"a": floats(), "b": floats(1, 4)},
        k=[0.3],
    )
    yield sketch(
        "matmul-divided-in-doubles",
        "A double keeps its precision as the factor of a MatMul.",
        "product = MatMul(a, b)  y = Div(product, k)",
        {"a": floats(2, 3, dtype=np.float64), "b": floats(3, 4, dtype=np.float64)},
        k=np.float64(0.3),
    ).stating(rtol=1e-12, atol=1e-12)
    yield sketch(
        "matmul-divided-in-integers",
        "An integer division after a MatMul is no factor.",
        "product = MatMul(a, b)  y = Div(product, k)",
        {"a": floats(2, 3, low=1, high=9, dtype=np.int32), "b": floats(3, 4, low=1, high=9, dtype=np.int32)},
        k=np.int32(7),
    )


def _transposes() -> Iterator[Recipe]:
    keys = _transposed(
        "keys", "A swap of the last two axes becomes a flag of the MatMul.", (2, 3, 4), (2, 5, 4), right=(0, 2, 1)
    )
    yield keys.rewritten({"Transpose": 0}, since="extended")
    yield keys.vary(tapped("bt"))
    yield keys.vary(in_type(np.float64))
    yield _transposed("times-vector", "A transposed matrix multiplies a vector.", (3, 4), (3,), left=(1, 0))
    yield _transposed(
        "batch-times-vector", "A batch of transposed matrices multiplies a vector.", (2, 3, 4), (3,), left=(0, 2, 1)
    )
    yield _transposed(
        "after-vector", "A vector multiplies a batch of transposed matrices.", (3,), (2, 4, 3), right=(0, 2, 1)
    )
    yield _transposed(
        "batch-times-matrix",
        "A batch of transposed matrices is not one tall matrix.",
        (2, 3, 4),
        (3, 5),
        left=(0, 2, 1),
    ).vary(constant("b"))
    moved = _transposed(
        "batch-axis",
        "A Transpose that moves the first axis behind the batch is read in strides.",
        (3, 2, 4),
        (4, 2, 5),
        left=(1, 0, 2),
        right=(1, 0, 2),
    )
    yield moved
    yield moved.vary(empty("a"))
    yield _transposed(
        "batch-axis-times-matrix", "A moved batch axis meets a matrix of lower rank.", (3, 2, 4), (4, 5), left=(1, 0, 2)
    )
    yield _transposed(
        "batch-axis-broadcast", "A moved batch axis meets a batch of one.", (3, 2, 4), (1, 3, 5), left=(1, 2, 0)
    )
    yield _transposed(
        "batches-swapped",
        "A swap of two batch axes is no flag of a MatMul.",
        (2, 2, 3, 4),
        (2, 2, 3, 2),
        left=(1, 0, 3, 2),
    )
    yield sketch(
        "matmul-transposed-reversed",
        "A Transpose with no perm reverses the batch axis too.",
        "at = Transpose(a)  y = MatMul(at, b)",
        {"a": floats(3, 3, 3), "b": floats(3, 3, 2)},
    )
    yield sketch(
        "matmul-transposed-squared",
        "One Transpose may give both inputs of a MatMul.",
        "t = Transpose <perm = [0, 2, 1]> (a)  y = MatMul(t, t)",
        {"a": floats(2, 3, 3)},
    )
    yield sketch(
        "matmul-transposed-then-cast",
        "A Cast between a Transpose and a MatMul keeps both.",
        "t = Transpose <perm = [1, 0]> (a)  wide = Cast <to = 1> (t)  y = MatMul(wide, b)",
        {"a": floats(3, 2, dtype=np.float64), "b": floats(3, 4)},
    ).vary(tapped("wide"))


def _rows_and_casts() -> Iterator[Recipe]:
    yield sketch(
        "transpose-cast-matmul-unfused",
        "A Transpose that a MatMul cannot take over may still reach it through a Cast.",
        "t = Transpose <perm = [1, 2, 0]> (x)  wide = Cast <to = 1> (t)  y = MatMul(wide, w)",
        {"x": floats(3, 2, 4, dtype=np.float16)},
        w=floats(3, 5),
    ).stating(upstream=("https://github.com/microsoft/onnxruntime/issues/28392",))
    yield sketch(
        "matmul-add-rows",
        "A MatMul and an Add give a row for each row of the input.",
        "product = MatMul(x, w)  y = Add(product, bias)",
        {"x": floats(2, 3)},
        w=floats(3, 2),
        bias=floats(2),
    ).vary(symbolic("x", axes=[0]))
    yield sketch(
        "matmul-add-of-transposed-input",
        "A Transpose, a MatMul and an Add that become one Gemm give every row.",
        "turned = Transpose(x)  product = MatMul(turned, w)  y = Add(product, bias)",
        {"x": floats(2, 3)},
        w=floats(2, 2),
        bias=floats(2),
    )


def recipes() -> Iterator[Recipe]:
    yield from _scales()
    yield from _transposes()
    yield from _rows_and_casts()
