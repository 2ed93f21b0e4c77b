"""A Resize in a quantized graph. It may run on the integers only where it copies them, and they mean the same after."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import floats, integers
from epgate.recipes.families.resize._single import CROP, Attribute, linked, node, single, surrounded
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import (
    after_qdq,
    at_opset,
    before_conv,
    before_qdq,
    between_transposes,
    fed,
    in_type,
    second_reader,
    tapped,
)

_IMAGE = floats(1, 2, 3, 4)
_DOUBLE = [1, 1, 2, 2]


def _paired(case: Recipe, dtype: str = "uint8") -> Recipe:
    return surrounded(case, after_qdq("x", dtype), before_qdq("y", dtype))


def _dropped(case: Recipe) -> Recipe:
    return case.rewritten({"QuantizeLinear": 1, "DequantizeLinear": 1}, since="extended")


def _kept(case: Recipe) -> Recipe:
    return case.rewritten({"QuantizeLinear": 2, "DequantizeLinear": 2})


def _copies() -> Iterator[Recipe]:
    nearest = _paired(
        single("qdq-nearest", "A nearest Resize between equal QDQ pairs copies the integers.", _IMAGE, scales=_DOUBLE)
    )
    yield from map(
        _dropped,
        (
            nearest,
            nearest.vary(fed("scales")),
            nearest.vary(at_opset(19)),
            _paired(
                single(
                    "qdq-nearest-int8",
                    "A nearest Resize between equal QDQ pairs copies signed integers.",
                    _IMAGE,
                    scales=_DOUBLE,
                ),
                "int8",
            ),
            _paired(
                single(
                    "qdq-nearest-sizes",
                    "A Resize that states nearest mode, and sizes, copies the integers too.",
                    _IMAGE,
                    sizes=[1, 2, 5, 2],
                    mode="nearest",
                )
            ),
            _paired(
                single(
                    "qdq-nearest-opset10",
                    "Between QDQ pairs, the scales of opset 10 are no second tensor to quantize.",
                    _IMAGE,
                    scales=_DOUBLE,
                    opset=10,
                )
            ),
            _paired(
                single(
                    "qdq-nearest-axes",
                    "A Resize on the integers keeps its axes.",
                    _IMAGE,
                    scales=[2, 1],
                    opset=18,
                    axes=[3, 2],
                )
            ),
        ),
    )
    for variation in (
        tapped("y_out"),
        second_reader("y_out"),
        second_reader("x_in"),
        between_transposes(),
        before_conv("y"),
    ):
        yield nearest.vary(variation)
    yield nearest.vary(at_opset(19), in_type(np.float16, keep=["scales"]))
    yield _paired(
        single(
            "qdq-nearest-uint16",
            "Between 16-bit QDQ pairs, a nearest Resize is left a type that it has a kernel for.",
            _IMAGE,
            scales=_DOUBLE,
            opset=21,
        ),
        "uint16",
    )
    yield _paired(
        single(
            "qdq-nearest-extrapolated",
            "Between QDQ pairs, extrapolation_value is a real value, and not an integer to store.",
            _IMAGE,
            roi=[0, 0, -0.375, 0.125, 1, 1, 0.625, 1.25],
            sizes=[1, 2, 4, 3],
            rule=CROP,
            extrapolation_value=1.0,
        )
    )


def _blends() -> Iterator[Recipe]:
    """The weights are exact in binary, so the spec settles each rounding tie."""
    linear = _paired(
        single(
            "qdq-linear",
            "A blend between QDQ pairs is rounded to the nearest step, not truncated.",
            _IMAGE,
            scales=_DOUBLE,
            mode="linear",
        )
    )
    for case in (
        linear,
        _paired(
            single(
                "qdq-linear-int8",
                "A blend between signed QDQ pairs is rounded, and not toward zero.",
                _IMAGE,
                scales=_DOUBLE,
                mode="linear",
            ),
            "int8",
        ),
        _paired(
            single(
                "qdq-linear-nhwc",
                "A blend between QDQ pairs is rounded alike when the channels come last.",
                _IMAGE,
                scales=[1, 2, 2, 1],
                mode="linear",
            )
        ),
        _paired(
            single(
                "qdq-antialias",
                "An antialiased blend between signed QDQ pairs keeps its negative values.",
                floats(1, 2, 4, 8),
                scales=[1, 1, 0.5, 0.5],
                opset=18,
                mode="linear",
                antialias=1,
            ),
            "int8",
        ),
        _paired(
            single(
                "qdq-cubic",
                "A cubic Resize between QDQ pairs runs on the real values.",
                _IMAGE,
                scales=_DOUBLE,
                mode="cubic",
                rule="asymmetric",
            )
        ),
    ):
        yield linked(_kept(case), 28414, issue=21319)
    yield linear.vary(between_transposes())


def _unequal_pairs() -> Iterator[Recipe]:
    for name, what, second in (
        ("other-scale", "a coarser scale", before_qdq("y", scale=1 / 4)),
        ("other-zero-point", "a zero point that clips", before_qdq("y", zero_point=16)),
        ("other-type", "a signed type with the same zero point", before_qdq("y", np.int8, zero_point=100)),
    ):
        case = single(
            f"qdq-nearest-{name}", f"The pair after a nearest Resize requantizes to {what}.", _IMAGE, scales=_DOUBLE
        )
        yield _kept(surrounded(case, after_qdq("x", zero_point=100), second))
    yield recipe(
        "qdq-nearest-per-channel",
        "Scales per channel that agree on the first channel alone still requantize the others.",
        """(x) => (y) {
            real = DequantizeLinear(x, steps, zeros)
            resized = Resize(real, , scales)
            y = QuantizeLinear(resized, other_steps, zeros)
        }""",
        *[{"x": integers(1, 2, 2, 3, low=0, high=255, dtype=np.uint8)}] * 2,
        constants={
            "steps": [0.25, 0.5],
            "other_steps": [0.25, 2.0],
            "zeros": np.array([128, 100], np.uint8),
            "scales": [1.0, 1.0, 2.0, 2.0],
        },
        about=["Resize"],
    ).rewritten({"QuantizeLinear": 1, "DequantizeLinear": 1})


def _between_quantized_convs() -> Iterator[Recipe]:
    """At `all` these Convs work in NHWC, and the Transposes that this takes are pushed through the Resize."""
    cases: list[tuple[str, str, list[float], dict[str, Attribute]]] = [
        ("nearest", "A nearest Resize", [1, 1, 2, 3], {}),
        ("linear", "A linear Resize", [1, 1, 2, 2], {"mode": "linear", "rule": "asymmetric"}),
        ("axes", "A Resize with axes", [2, 3], {"axes": [2, 3]}),
    ]
    for name, what, scales, attributes in cases:
        yield recipe(
            f"qlinearconv-{name}",
            f"{what} between two QLinearConvs scales the height and the width.",
            f"""(x) => (y) {{
                features = QLinearConv(x, one, middle, weights, one, zero, quarter, middle)
                resized = {node("features", ["", "scales"], attributes)}
                y = QLinearConv(resized, quarter, middle, weights, one, zero, quarter, middle)
            }}""",
            *[{"x": integers(1, 2, 2, 3, low=125, high=131, dtype=np.uint8)}] * 2,
            constants={
                "weights": np.array([2, -1, 1, 1], np.int8).reshape(2, 2, 1, 1),
                "one": 1.0,
                "quarter": 0.25,
                "middle": np.uint8(128),
                "zero": np.int8(0),
                "scales": np.array(scales, np.float32),
            },
            opset=18 if "axes" in attributes else 13,
            about=["Resize"],
        )


def recipes() -> Iterator[Recipe]:
    yield from _copies()
    yield from _blends()
    yield from _unequal_pairs()
    yield from _between_quantized_convs()
