"""What ONNX Runtime should fuse, and what onnx-mlir should recompose."""

from epgate.recipes.recipe import Recipe

_COMPILER = "onnx-mlir"
_FUSED = ("Gelu", "BiasGelu", "FastGelu", "QuickGelu")


def fused(case: Recipe, op: str, count: int = 1) -> Recipe:
    """Only this op is left. A FastGelu in place of an erf Gelu would be GeluApproximation, which is opt-in."""
    others = "|".join(other for other in _FUSED if other != op)
    return case.rewritten({op: count, others: 0, "Erf|Tanh|Sigmoid": 0}, since="extended")


def unfused(case: Recipe) -> Recipe:
    """The graph holds no Gelu of any kind."""
    return case.rewritten({"|".join(_FUSED): 0})


def recomposed(case: Recipe, count: int = 1) -> Recipe:
    return case.rewritten({"Gelu": count, "Erf|Tanh": 0}, lane=_COMPILER)


def recomposed_beside_its_parts(case: Recipe) -> Recipe:
    """The ops that feed another reader stay."""
    return case.rewritten({"Gelu": 1}, lane=_COMPILER)


def recomposed_or_left(case: Recipe) -> Recipe:
    """A true Gelu that the compiler misses. It may learn to match it, but must not then compute the gate twice."""
    return case.rewritten({"Gelu|Erf|Tanh": 1}, lane=_COMPILER)


def not_recomposed(case: Recipe) -> Recipe:
    return case.rewritten({"Gelu": 0}, lane=_COMPILER)
