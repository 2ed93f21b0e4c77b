"""Layers inside If, Loop and Scan, with weights that are large enough to be packed and to be stored outside."""

from collections.abc import Iterator
from itertools import product

from epgate.recipes.data import floats
from epgate.recipes.grids.draws import activations, weights
from epgate.recipes.grids.graphs import call, grid_case
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import in_branch, in_loop


def _layers() -> Iterator[Recipe]:
    yield grid_case(
        "weighty-conv",
        "A Conv with 18 KiB of filters is followed by a Relu.",
        {"y": call("Relu", "c")},
        *[{"x": activations(1, 16, 5, 13)}] * 2,
        before="c = Conv <pads = [1, 1, 1, 1]> (x, w, b)",
        constants={"w": weights(32, 16, 3, 3), "b": floats(32)},
        about=["Conv"],
    )
    yield grid_case(
        "weighty-conv-batch-norm",
        "A BatchNormalization of 256 channels may be folded into the filters before it.",
        {"y": call("BatchNormalization", "c", "scale", "shift", "mean", "variance", epsilon=0.25)},
        *[{"x": activations(1, 8, 3, 5)}] * 2,
        before="c = Conv(x, w)",
        constants={
            "w": weights(256, 8, 1, 1),
            **dict.fromkeys(("scale", "shift", "mean"), floats(256)),
            "variance": [3.75] * 256,
        },
        about=["Conv"],
    )
    yield grid_case(
        "weighty-linear",
        "A MatMul with 42 KiB of weights is followed by its bias.",
        {"y": call("Add", "product", "b")},
        *[{"x": activations(13, 40)}] * 2,
        before="product = MatMul(x, w)",
        constants={"w": weights(40, 268), "b": floats(268)},
        about=["MatMul"],
    )
    yield grid_case(
        "weighty-tied",
        "One matrix of 21 KiB serves a Gemm, and a MatMul after a Transpose that may be folded.",
        {"direct": call("Gemm", "x", "w", transB=1), "turned": call("MatMul", "x", "wt")},
        *[{"x": activations(13, 72)}] * 2,
        before="wt = Transpose(w)",
        constants={"w": weights(75, 72)},
    )


def _both_branches() -> Recipe:
    return recipe(
        "weighty-shared-by-both-branches",
        "The main graph and both branches of an If each pack the same outer matrix in their own way.",
        """(x, taken) => (y, outer) {
            outer = MatMul(x, w)
            y = If(taken) <
                then_branch = plain () => (float[13, 72] a) { a = MatMul(x, w) },
                else_branch = turned () => (float[13, 72] b) { b = Gemm <transB = 1> (x, w) }>
        }""",
        *({"x": activations(13, 72), "taken": taken} for taken in (True, False, True)),
        constants={"w": weights(72, 72)},
        about=["If", "MatMul", "Gemm"],
    )


def _scan(own_constants: bool) -> Recipe:
    where = "its own" if own_constants else "outer"
    case = recipe(
        f"weighty-scan-{where.split()[-1]}-weights",
        f"The body of a Scan multiplies each of nine slices by {where} weights, and adds up the products.",
        """(start, xs) => (total, ys) {
            total, ys = Scan(start, xs) <num_scan_inputs = 1, body = step (float[5, 72] sum, float[5, 40] x)
                => (float[5, 72] next, float[5, 72] y) { y = MatMul(x, w)  next = Add(sum, y) }>
        }""",
        *[{"start": floats(5, 72), "xs": activations(9, 5, 40)}] * 2,
        constants={"w": weights(40, 72)},
        about=["Scan", "MatMul"],
    )
    if own_constants:
        body = next(attribute.g for attribute in case.graph.node[0].attribute if attribute.name == "body")
        body.initializer.append(case.graph.initializer.pop())
    return case


def recipes() -> Iterator[Recipe]:
    for layer in _layers():
        for scope, own_constants in product((in_branch, in_loop), (False, True)):
            yield layer.vary(scope(own_constants=own_constants))
        yield layer.vary(in_branch(), in_loop())
    yield _both_branches()
    yield _scan(own_constants=False)
    yield _scan(own_constants=True)
