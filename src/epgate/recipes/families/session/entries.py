"""Session configuration entries. Each case has a contract that its graph meets only under its entry."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Draw, floats, integers
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch

_PAIR = "q = QuantizeLinear(x, step, zero)  d = DequantizeLinear(q, step, zero)"


def _on_steps(step: float, *shape: int) -> Draw:
    """Multiples of the step, which quantization leaves as they are."""
    return Draw(lambda random: (step * integers(*shape, low=-30, high=30).make(random)).astype(np.float32))


def _gelu() -> Recipe:
    case = sketch(
        "gelu-approximation",
        "With the approximation switched on, a BiasGelu becomes a FastGelu, which is within 4.7e-4 of it.",
        "y = com.microsoft.BiasGelu(x, bias)",
        {"x": floats(2, 3, 8)},
        bias=floats(8),
    )
    return case.stating(session={"optimization.enable_gelu_approximation": "1"}, atol=5e-4).rewritten(
        {"FastGelu": 1, "BiasGelu": 0}, since="extended"
    )


def _quantized() -> Iterator[Recipe]:
    step, zero = 0.125, np.uint8(120)
    yield (
        sketch(
            "qdq-fusion-off",
            "With QDQ fusion switched off, an Add between quantization nodes stays in floats.",
            """a = DequantizeLinear(left, step, zero)  b = DequantizeLinear(right, step, zero)
               total = Add(a, b)  y = QuantizeLinear(total, step, zero)""",
            {name: integers(3, 8, low=80, high=160, dtype=np.uint8) for name in ("left", "right")},
            step=step,
            zero=zero,
        )
        .stating(session={"session.disable_quant_qdq": "1"})
        .rewritten({"QLinearAdd": 0, "Add": 1})
    )
    yield (
        sketch(
            "qdq-cleanup",
            "With the cleanup switched on, a pair of quantization nodes between float ops is removed.",
            f"x = Neg(input)  {_PAIR}  y = Abs(d)",
            {"input": _on_steps(0.125, 3, 8)},
            step=step,
            zero=zero,
        )
        .stating(session={"session.enable_quant_qdq_cleanup": "1"})
        .rewritten({"QuantizeLinear|DequantizeLinear": 0}, since="extended")
    )
    yield (
        sketch(
            "qdq-double-pairs-kept",
            "With their merging switched off, a fine pair of quantization nodes and a coarse one each round.",
            f"""x = Neg(input)  {_PAIR}
                again = QuantizeLinear(d, coarse, zero)  back = DequantizeLinear(again, coarse, zero)  y = Neg(back)""",
            {"input": _on_steps(0.125, 3, 8)},
            coarse=0.375,
            step=step,
            zero=zero,
        )
        .stating(session={"session.disable_double_qdq_remover": "1"})
        .rewritten({"QuantizeLinear": 2}, until="basic")
    )


def recipes() -> Iterator[Recipe]:
    yield _gelu()
    yield from _quantized()
