"""Fusions that read the result of a node that does nothing. Its removal needs the edges that the fusion has made."""

from collections.abc import Iterator
from typing import Any

from epgate.recipes import variations as v
from epgate.recipes.data import flags, floats
from epgate.recipes.recipe import Recipe, Variation
from epgate.recipes.sketch import sketch

_CAST_PAIR = Variation(
    "reads-cast-pair",
    "`x` is cast to float64 and back outside it",
    v.through("x", "Cast and Cast", "$wide = Cast <to = 11> ($)  $new = Cast <to = 1> ($wide)").apply,
)

_ISSUES = "https://github.com/microsoft/onnxruntime/issues"

NO_OPS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "dropout": ("a Dropout in inference mode", "same = Dropout(x)", {}),
    "identity": ("an Identity", "same = Identity(x)", {}),
    "cast": ("a Cast to the same type", "same = Cast <to = 1> (x)", {}),
    "expand": ("an Expand to the same shape", "same = Expand(x, ones)", {"ones": [1, 1]}),
    "slice": ("a Slice of everything", "same = Slice(x, start, end)", {"start": [0], "end": [2**63 - 1]}),
    "add": ("an Add of 0", "same = Add(x, zero)", {"zero": 0.0}),
    "mul": ("a Mul by 1", "same = Mul(x, unit)", {"unit": 1.0}),
}
"""What each is called, its node from `x` to `same`, and its constants."""

_POSITIVE = floats(3, 4, low=1, high=3)
_WEIGHTS = {"w": floats(4, 4)}
FUSIONS: dict[str, tuple[str, str, dict[str, Any], dict[str, Any]]] = {
    "div-mul-factor": (
        "The factor of a reciprocal",
        "inverse = Div(one, other)  y = Mul(same, inverse)",
        {"other": _POSITIVE},
        {"one": 1.0},
    ),
    "div-mul-divisor": (
        "The divisor of a reciprocal in a product",
        "inverse = Div(one, same)  y = Mul(inverse, other)",
        {"other": floats(3, 4)},
        {"one": 1.0},
    ),
    "not-where": (
        "A choice of a Where after a Not",
        "inverted = Not(mask)  y = Where(inverted, same, other)",
        {"mask": flags(3, 4), "other": floats(3, 4)},
        {},
    ),
    "relu-clip": (
        "The input of a Relu and a Clip",
        "positive = Relu(same)  y = Clip(positive, low, high)",
        {},
        {"low": -1.0, "high": 2.0},
    ),
    "gemm-sum": ("The addend of a Gemm", "p = Gemm(other, w)  y = Sum(p, same)", {"other": floats(3, 4)}, _WEIGHTS),
    "matmul-add": (
        "The addend of a MatMul",
        "p = MatMul(other, w)  y = Add(p, same)",
        {"other": floats(3, 4)},
        _WEIGHTS,
    ),
    "transpose-gemm": (
        "The transposed operand of a Gemm",
        "turned = Transpose <perm = [1, 0]> (same)  y = Gemm(w, turned)",
        {},
        _WEIGHTS,
    ),
}
"""Which value is `same`, the nodes from it to `y`, and their other inputs and constants."""


def after_no_op(fusion: str, no_op: str) -> Recipe:
    role, nodes, inputs, constants = FUSIONS[fusion]
    source, node, its_constants = NO_OPS[no_op]
    return sketch(
        f"{fusion}-after-{no_op}",
        f"{role} comes from {source}, which the optimizer removes.",
        f"{node}  {nodes}",
        {"x": _POSITIVE, **inputs},
        **constants,
        **its_constants,
    )


def _alone() -> Iterator[Recipe]:
    yield sketch(
        "dropout-from-input-to-output",
        "A Dropout hands an input straight to an output, beside a node that does some work.",
        "kept = Dropout(x)  y = Mul(other, other)",
        {"x": floats(2, 3), "other": floats(2, 3)},
        outputs="kept, y",
    )
    negation = sketch("neg", "A body reads a value of the outer graph.", "y = Neg(x)", {"x": floats(2, 3)})
    yield negation.vary(v.in_branch(), _CAST_PAIR)
    yield negation.vary(v.in_loop(), _CAST_PAIR)
    yield negation.vary(v.in_loop(), v.in_branch(), v.constant("taken"))


def recipes() -> Iterator[Recipe]:
    for fusion in FUSIONS:
        case = after_no_op(fusion, "dropout")
        yield case.stating(upstream=(f"{_ISSUES}/32414",)) if fusion == "div-mul-factor" else case
    yield from _alone()
