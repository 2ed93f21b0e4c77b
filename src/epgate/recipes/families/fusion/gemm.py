"""MatMul and Add into Gemm, and a Gemm that takes over a Transpose, a Sum or an activation."""

from collections.abc import Iterator, Sequence

import numpy as np

from epgate.recipes.data import floats
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import empty, in_type, symbolic, tapped

_ISSUES = "https://github.com/microsoft/onnxruntime/issues"


def _linear(name: str, purpose: str, x: Sequence[int], bias: Sequence[int], w: Sequence[int] = (3, 4)) -> Recipe:
    return sketch(
        f"matmul-add-{name}",
        purpose,
        "product = MatMul(x, w)  y = Add(product, bias)",
        {"x": floats(*x)},
        w=floats(*w),
        bias=floats(*bias),
    )


def _gemm(name: str, purpose: str, nodes: str, **shapes: Sequence[int]) -> Recipe:
    return sketch(f"gemm-{name}", purpose, nodes, {key: floats(*shape) for key, shape in shapes.items()})


def _from_matmul() -> Iterator[Recipe]:
    row = _linear("row", "A MatMul and the Add of a row make one Gemm.", (2, 3), (4,))
    yield row.rewritten({"Gemm": 1, "Add": 0})
    yield row.vary(empty("x"))
    yield _linear("column", "The bias of a Gemm may be a column.", (4, 3), (4, 1))
    yield _linear(
        "more-rows", "A bias may have more rows than the product, which a Gemm does not allow.", (1, 3), (5, 4)
    )
    yield _linear("rank3-bias", "A bias of rank 3 raises the rank of a product of matrices.", (2, 3), (1, 1, 4))
    yield _linear("vector", "A vector times a matrix, plus a bias, stays a vector.", (3,), (4,))
    yield _linear("no-inner-size", "A product over no elements leaves the bias.", (2, 0), (4,), (0, 4))
    batch = _linear("batch", "A batch that is flattened for a Gemm gets its shape back.", (2, 5, 3), (4,))
    yield batch
    yield batch.vary(symbolic("x", axes=[0, 1]))
    yield _linear("batch-bias-per-row", "A bias for each row repeats in each matrix of a batch.", (2, 5, 3), (5, 4))
    yield _linear(
        "batch-of-none", "A batch with a static size of 0 keeps it through a flattening Reshape.", (2, 0, 3), (4,)
    )
    yield sketch(
        "matmul-add-int32",
        "An integer MatMul stays one, since the CPU has no such Gemm.",
        "product = MatMul(x, w)  y = Add(product, bias)",
        {"x": floats(2, 3, low=-9, high=9)},
        w=floats(3, 4, low=-9, high=9),
        bias=floats(4, low=-9, high=9),
    ).vary(in_type(np.int32))
    yield _gemm(
        "from-product-added-to-itself",
        "A product that is added to itself is no bias.",
        "product = MatMul(a, b)  y = Add(product, product)",
        a=(2, 3),
        b=(3, 4),
    )


def _transposes() -> Iterator[Recipe]:
    both = _gemm(
        "transposed-inputs",
        "A Transpose before a Gemm flips the flag that the Gemm has.",
        "at = Transpose(a)  bt = Transpose(b)  y = Gemm <transB = 1, alpha = 0.5, beta = 2.0> (at, bt, c)",
        a=(3, 2),
        b=(3, 4),
        c=(4,),
    )
    yield both.rewritten({"Transpose": 0})
    yield both.vary(tapped("at"))
    yield _gemm(
        "transposed-result",
        "The Transpose of a product swaps and transposes its factors.",
        "product = Gemm <transA = 1, alpha = 0.5> (a, b)  y = Transpose(product)",
        a=(3, 2),
        b=(3, 4),
    ).rewritten({"Transpose": 0})
    yield _gemm(
        "transposed-result-with-bias",
        "A bias is transposed along with the product.",
        "product = Gemm(a, b, c)  y = Transpose(product)",
        a=(4, 3),
        b=(3, 4),
        c=(4,),
    )
    yield _gemm(
        "transposed-bias",
        "A Gemm has no flag for a transposed bias.",
        "ct = Transpose(c)  y = Gemm(a, b, ct)",
        a=(2, 3),
        b=(3, 4),
        c=(4, 2),
    ).stating(upstream=(f"{_ISSUES}/12071",))
    yield _gemm(
        "one-transpose-as-both-factors",
        "One Transpose may give both factors of a Gemm.",
        "t = Transpose(a)  y = Gemm <transB = 1> (t, t)",
        a=(3, 2),
    )
    yield _gemm(
        "one-transpose-as-factor-and-bias",
        "A Transpose that gives a factor and the bias is still needed for the bias.",
        "t = Transpose(a)  y = Gemm(t, b, t)",
        a=(3, 2),
        b=(3, 3),
    )
    same = "Transpose <perm = [0, 1]>"
    yield _gemm(
        "identity-transpose-of-a",
        "A Transpose that moves nothing does not transpose a square factor.",
        f"at = {same} (a)  y = Gemm(at, b, c)",
        a=(3, 3),
        b=(3, 4),
        c=(4,),
    ).stating(upstream=(f"{_ISSUES}/32228",))
    yield _gemm(
        "identity-transpose-of-b",
        "A Transpose that moves nothing leaves the weights of a Gemm their shape.",
        f"bt = {same} (b)  y = Gemm(a, bt, c)",
        a=(2, 3),
        b=(3, 4),
        c=(4,),
    ).stating(upstream=(f"{_ISSUES}/32418",))
    yield _gemm(
        "identity-transpose-of-result",
        "A Transpose that moves nothing leaves a product as it is.",
        f"product = Gemm(a, b)  y = {same} (product)",
        a=(3, 2),
        b=(2, 3),
    )


def _sums() -> Iterator[Recipe]:
    a, b = (2, 3), (3, 4)
    summed = _gemm(
        "sum",
        "A Sum becomes the bias of a Gemm, unscaled by a beta that had nothing to scale.",
        "product = Gemm <alpha = 0.5, beta = 3.0> (a, b)  y = Sum(c, product)",
        a=a,
        b=b,
        c=(2, 4),
    )
    yield summed.rewritten({"Sum": 0})
    yield summed.vary(tapped("product"))
    nodes = "product = Gemm(a, b)  y = Sum(product, c)"
    yield _gemm(
        "sum-more-rows",
        "A Sum may broadcast the product, which the bias of a Gemm may not.",
        nodes,
        a=(1, 3),
        b=b,
        c=(5, 4),
    )
    yield _gemm("sum-rank3", "A Sum with a tensor of rank 3 is no bias of a Gemm.", nodes, a=a, b=b, c=(1, 2, 4))
    yield _gemm(
        "sum-of-three",
        "A Sum of three keeps every term.",
        "product = Gemm(a, b)  y = Sum(product, c, d)",
        a=a,
        b=b,
        c=(4,),
        d=(2, 1),
    )
    yield _gemm(
        "sum-then-transpose",
        "A term that became the bias is transposed with the product.",
        "product = Gemm(a, b)  sum = Sum(product, c)  y = Transpose(sum)",
        a=(4, 3),
        b=b,
        c=(4,),
    )


def _activations() -> Iterator[Recipe]:
    selu = _gemm(
        "selu",
        "A Gemm takes over an activation with its attributes.",
        "product = Gemm <alpha = 0.5> (a, b, c)  y = Selu <alpha = 1.25, gamma = 0.75> (product)",
        a=(2, 3),
        b=(3, 4),
        c=(4,),
    )
    yield selu.rewritten({"Selu": 0}, since="extended")
    relu = _gemm(
        "relu",
        "A Relu follows a Gemm of any type.",
        "product = Gemm(a, b, c)  y = Relu(product)",
        a=(2, 3),
        b=(3, 4),
        c=(4,),
    )
    yield relu.vary(in_type(np.float64))
    yield _gemm(
        "sigmoid-no-inner-size",
        "A fused activation applies to the bias when the product is over no elements.",
        "product = Gemm(a, b, c)  y = Sigmoid(product)",
        a=(2, 0),
        b=(0, 4),
        c=(4,),
    )


def _other_types() -> Iterator[Recipe]:
    yield sketch(
        "gemm-with-addend-fp16",
        "A float16 Gemm with a third input gives float16, although `beta` is a float32 attribute.",
        "y = Gemm(a, b, c)",
        {"a": floats(2, 3, dtype=np.float16), "b": floats(3, 4, dtype=np.float16), "c": floats(4, dtype=np.float16)},
    )
    yield sketch(
        "gemm-with-constant-addend-fp64",
        "A float64 Gemm may have a constant third input, although `beta` is a float32 attribute.",
        "y = Gemm(a, b, c)",
        {"a": floats(2, 3, dtype=np.float64), "b": floats(3, 4, dtype=np.float64)},
        c=floats(4, dtype=np.float64),
    )


def recipes() -> Iterator[Recipe]:
    yield from _from_matmul()
    yield from _transposes()
    yield from _sums()
    yield from _activations()
    yield from _other_types()
