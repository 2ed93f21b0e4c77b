"""Scales and biases of every shape that Mul and Add accept, where the fused ops expect one value for each column."""

from collections.abc import Iterator, Sequence

import numpy as np

from epgate.recipes.data import floats, integers
from epgate.recipes.families.dql._inputs import K, M, N, runs, scales
from epgate.recipes.families.dql._layer import fused, linear
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch


def _layer(
    name: str,
    purpose: str,
    *,
    x: Sequence[int] = (M, K),
    w: Sequence[int] = (K, N),
    scale: Sequence[int] = (),
    bias: Sequence[int] | None = None,
) -> Recipe:
    return linear(name, purpose, feeds=runs(*x), size=w, bias=bias, constants={"w_scale": scales(*scale)})


def _scales() -> Iterator[Recipe]:
    batch = (2, M, K)
    yield _layer("scale-one-by-one", "A scale of shape [1, 1] serves every column.", scale=[1, 1])
    yield _layer("scale-per-row-square", "A column of scales is not taken for a row.", x=(N, K), scale=[N, 1])
    yield _layer("scale-per-element", "Each element of the result may have its own scale.", scale=[M, N])
    yield _layer("scale-per-batch", "Each matrix of a batch may have its own scale.", x=batch, scale=[2, 1, 1])
    yield _layer("scale-at-full-rank", "A [1, 1, N] scale adds no axis to a batch.", x=batch, scale=[1, 1, N])
    yield _layer("scale-vector-batched-weights", "One row of scales serves a batch of weights.", w=(2, K, N), scale=[N])
    yield _layer("scale-vector-weights", "After weights of rank 1, a vector scales the rows.", w=(K,), scale=[M])
    yield _layer("scale-adds-batch", "A scale of shape [2, 1, N] makes two results of one.", scale=[2, 1, N])
    yield _layer("scale-widens-one-column", "A row of scales makes N columns of one.", x=(N, K), w=(K, 1), scale=[N])
    yield _layer("scale-raises-rank", "A scale of a higher rank adds an axis.", scale=[1, 1, N])
    yield _layer("scale-raises-rank-one-element", "Even a scale of one element adds its axes.", scale=[1, 1, 1])
    yield _layer("scale-raises-rank-of-vector", "A [1, N] scale makes a matrix of a vector.", x=(K,), scale=[1, N])


def _biases() -> Iterator[Recipe]:
    batch = (2, M, K)
    yield fused(_layer("bias-row", "A bias of shape [1, N] follows the columns.", bias=[1, N]), Add=0)
    yield fused(_layer("bias-at-full-rank", "A [1, 1, N] bias adds no axis to a batch.", x=batch, bias=[1, 1, N]))
    yield fused(_layer("bias-scalar", "A scalar bias serves every column.", bias=[]))
    yield fused(_layer("bias-per-row", "A column of biases is not taken for a row.", x=(N, K), bias=[N, 1]), Add=1)
    yield fused(_layer("bias-per-element", "A table of positions is no bias of a fused op.", bias=[M, N]), Add=1)
    yield _layer("bias-per-batch", "Each matrix of a batch may have its own row of biases.", x=batch, bias=[2, 1, N])
    yield _layer("bias-adds-batch", "A bias of shape [2, 1, N] makes two results of one.", bias=[2, 1, N])
    yield _layer("bias-raises-rank", "A bias of a higher rank adds an axis.", bias=[1, 1, N])
    yield _layer("bias-raises-rank-of-vector", "A [1, N] bias makes a matrix of a vector.", x=(K,), bias=[1, N])
    yield _layer("bias-widens-one-column", "A row of biases makes N columns of one.", w=(K, 1), bias=[N])
    yield _layer("bias-vector-weights", "After weights of rank 1, a bias follows the rows.", w=(K,), bias=[M])


def _both() -> Iterator[Recipe]:
    """The kernels apply a scale of an unusual shape last, which is too late once the bias is in."""
    for name, what, w, scale in (
        ("row", "of shape [1, N]", (K, N), [1, N]),
        ("one-by-one", "of shape [1, 1]", (K, N), [1, 1]),
        ("per-row", "for each row", (K, N), [M, 1]),
        ("per-batch", "for each matrix of weights", (2, K, N), [2, 1, 1]),
        ("shared-by-batch", "that a batch of weights shares", (2, K, N), [N]),
    ):
        purpose = f"A scale {what} applies to the sums and not to the bias."
        yield _layer(f"bias-after-scale-{name}", purpose, w=w, scale=scale, bias=[N])
    yield linear(
        "bias-after-scales-of-rows-and-columns",
        "Each token has its own scale, as each column has, and neither applies to the bias.",
        feeds=[{**run, "token_scale": floats(M, 1, low=0.005, high=0.02)} for run in runs(M, K)],
        parameters=[N],
        bias=[N],
        join="scale = Mul(token_scale, w_scale)",
    )


def _widening() -> Iterator[Recipe]:
    yield sketch(
        "integer-matmul-widened-by-scale",
        "Two scales broadcast an integer product of one column to two.",
        "sums = MatMulInteger(q, w)  wide = Cast <to = 1> (sums)  scale = Mul(q_scale, w_scale)  y = Mul(wide, scale)",
        {"q": integers(1, 1, 1, low=1, high=255, dtype=np.uint8), "q_scale": 1 / 32},
        w=np.array([[44]], np.uint8),
        w_scale=[1 / 64, 1 / 128],
    )


def recipes() -> Iterator[Recipe]:
    yield from _scales()
    yield from _biases()
    yield from _both()
    yield from _widening()
