"""Products of matrices, and what else takes a matrix as a whole."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, Draw
from epgate.recipes.grids.draws import steps
from epgate.recipes.grids.graphs import Attribute
from epgate.recipes.grids.kernels._table import MICROSOFT, Table
from epgate.recipes.grids.kernels._target import Form, Target

recipes = Table()

_SIZES = ((3, 4, 5), (1, 17, 9), (1, 1, 1), (18, 33, 1))


def _factor(k: Target, *shape: int) -> Draw:
    """Few digits, so that a sum is exact in any order and in any type."""
    return steps(*shape, most=2, step=0.5, dtype=k.dtype) if k.is_float else k.numbers(*shape)


@recipes.of("MatMul")
@recipes.of("MatMulInteger16", by="T1", domain=MICROSOFT)
def _matmul(k: Target) -> Iterator[Form]:
    pairs = {
        "matrices": "a b",
        "batches": "aa bb",
        "shared_right": "aa b",
        "shared_left": "a bb",
        "row": "v b",
        "column": "a v",
    }
    nodes = {name: k.call(*pair.split()) for name, pair in (pairs | {"dot": "v v"}).items()}
    feeds = [
        {
            "aa": _factor(k, 2, 1, m, inner),
            "bb": _factor(k, 3, inner, n),
            "a": _factor(k, m, inner),
            "b": _factor(k, inner, n),
            "v": _factor(k, inner),
        }
        for m, inner, n in _SIZES
    ]
    yield Form("", "for vectors, matrices and batches", nodes, feeds)
    yield Form(
        "weights",
        "by constant weights",
        {"y": k.call("a", "w")},
        [{"a": _factor(k, rows, 19)} for rows in (1, 7)],
        {"w": _factor(k, 19, 21)},
    )


def _operands(k: Target, m: int, inner: int, n: int) -> dict[str, Data]:
    shapes: dict[str, tuple[int, ...]] = {"a0": (m, inner), "a1": (inner, m), "b0": (inner, n), "b1": (n, inner)}
    shapes |= {"full": (m, n), "row": (n,), "column": (m, 1), "one": ()}
    return {name: _factor(k, *shape) for name, shape in shapes.items()}


@recipes.of("Gemm")
@recipes.of("FusedGemm", domain=MICROSOFT)
def _gemm(k: Target) -> Iterator[Form]:
    fused: dict[str, Attribute] = {"activation": "Relu"} if k.domain == MICROSOFT else {}
    nodes = {
        f"trans_{a}{b}": k.call(f"a{a}", f"b{b}", "full", transA=a, transB=b, **fused) for a in (0, 1) for b in (0, 1)
    }
    nodes |= {f"plus_{c}": k.call("a0", "b0", c, alpha=0.5, beta=-2.0, **fused) for c in ("row", "column", "one")}
    nodes |= {"no_beta": k.call("a0", "b0", "row", beta=0.0, **fused)}
    nodes |= {"no_c": k.call("a0", "b0", **fused)} if k.opset >= 11 or fused else {}
    feeds = [_operands(k, *sizes) for sizes in _SIZES]
    yield Form("", "for each transposition and each shape of C", nodes, feeds)
    nodes = {f"trans_{b}": k.call("a", f"b{b}", "row", transB=b, **fused) for b in (0, 1)}
    yield Form(
        "weights",
        "by constant weights",
        nodes,
        [{"a": _factor(k, rows, 19)} for rows in (1, 7)],
        _operands(k, 1, 19, 21),
    )
    if fused:
        alpha, both = {"activation_alpha": 0.25}, {"activation_alpha": 0.25, "activation_beta": 0.5}
        stated: dict[str, dict[str, float]] = {name: {} for name in ("Sigmoid", "Tanh", "Softplus", "Softsign")}
        stated |= dict.fromkeys(("Elu", "LeakyRelu", "ThresholdedRelu"), alpha) | {
            "Selu": alpha | {"activation_gamma": 1.5}
        }
        stated |= dict.fromkeys(("HardSigmoid", "ScaledTanh", "ParametricSoftplus"), both)
        nodes = {name.lower(): k.call("a0", "b0", "row", activation=name, **more) for name, more in stated.items()}
        yield Form("activations", "with each activation", nodes, feeds)


@recipes.of("FusedMatMul TransposeMatMul", domain=MICROSOFT)
def _fused_matmul(k: Target) -> Iterator[Form]:
    feeds = [{"a": _factor(k, 4, 4, 4), "b": _factor(k, 4, 4, 4)}]
    yield Form("", "for each transposition", k.each("a", "b", transA=[0, 1], transB=[0, 1], alpha=[None, 0.5]), feeds)
    if k.op == "FusedMatMul":
        nodes = k.each("a", "b", transBatchA=[0, 1], transBatchB=[0, 1], transA=[0, 1])
        yield Form("batches", "with the batch axis moved", nodes, feeds)


@recipes.of("Einsum")
def _einsum(k: Target) -> Iterator[Form]:
    equations = {
        "product": ("bij,bjk->bik", "x y"),
        "turned": ("bij->jbi", "x"),
        "summed": ("bij->i", "x"),
        "diagonal": ("...ii->...i", "square"),
        "trace": ("bii->b", "square"),
        "outer": ("i,j->ij", "v v"),
        "implicit": ("bij,j", "x v"),
        "three": ("bij,bjk,j->ki", "x y v"),
        "elementwise": ("...j,...j->...j", "x x"),
    }
    nodes = {name: k.call(*inputs.split(), equation=equation) for name, (equation, inputs) in equations.items()}
    feed = {"x": _factor(k, 2, 3, 4), "y": _factor(k, 2, 4, 5), "square": _factor(k, 2, 3, 3), "v": _factor(k, 4)}
    yield Form("", "for products, sums, diagonals and transpositions", nodes, [feed])


@recipes.of("Det")
@recipes.of("Inverse", domain=MICROSOFT)
def _square(k: Target) -> Iterator[Form]:
    def dominant(*batch: int, size: int) -> Draw:
        rest = k.numbers(*batch, size, size, low=-0.25, high=0.25)
        return Draw(lambda random: rest.make(random) + np.eye(size, dtype=k.dtype)[::-1])

    feeds = [{"batch": dominant(2, 3, size=size), "one": dominant(size=size)} for size in (3, 1, 5)]
    yield Form("", "for a batch and for one matrix", {"y": k.call("batch"), "z": k.call("one")}, feeds)


@recipes.of("CDist", domain=MICROSOFT)
def _distances(k: Target) -> Iterator[Form]:
    feeds = [{"a": _factor(k, m, inner), "b": _factor(k, n, inner)} for m, inner, n in _SIZES]
    yield Form("", "in both metrics", k.each("a", "b", metric=["sqeuclidean", "euclidean"]), feeds)
