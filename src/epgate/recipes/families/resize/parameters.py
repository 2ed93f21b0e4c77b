"""How scales and sizes reach the op: in each opset's signature, and anew at each run."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.families.resize._single import single
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import empty


def _old_opsets() -> Iterator[Recipe]:
    image = floats(1, 2, 2, 3)
    for mode in ("nearest", "linear"):
        yield single(
            f"opset10-{mode}",
            f"Opset 10 takes its scales second, and enlarges in {mode} mode as Upsample does.",
            image,
            scales=[1, 1, 1.5, 3],
            opset=10,
            mode=mode,
        )
    yield single(
        "opset10-nearest-shrunk",
        "Opset 10 also shrinks, which Upsample could not, and starts from the first pixel.",
        floats(1, 2, 4, 8),
        scales=[1, 1, 0.5, 0.25],
        opset=10,
    )
    yield single(
        "opset11-empty-scales",
        "Opset 11 cannot omit the roi or the scales, so empty ones leave the shape to the sizes.",
        image,
        roi=[],
        scales=[],
        sizes=[1, 2, 5, 4],
        opset=11,
        mode="linear",
    )
    yield single(
        "opset11-tf-half-pixel-for-nn",
        "The rule that only opset 11 has adds half a pixel, and does not take it off again.",
        floats(1, 2, 8, 3),
        roi=[],
        scales=[1, 1, 0.25, 2],
        opset=11,
        rule="tf_half_pixel_for_nn",
        nearest_mode="floor",
    )


def _unscaled() -> Iterator[Recipe]:
    yield single(
        "scales-all-one",
        "Scales of 1 copy the input, even in cubic mode.",
        floats(1, 2, 2, 3),
        scales=[1] * 4,
        mode="cubic",
    )
    yield single(
        "opset11-tf-half-pixel-for-nn-unscaled",
        "With ceil, tf_half_pixel_for_nn shifts even an axis whose scale is 1.",
        floats(1, 1, 3, 4),
        roi=[],
        scales=[1, 1, 1, 2],
        opset=11,
        rule="tf_half_pixel_for_nn",
        nearest_mode="ceil",
    )


def _upsample() -> Iterator[Recipe]:
    for mode in ("nearest", "linear"):
        yield recipe(
            f"upsample-{mode}",
            f"Upsample, which Resize replaced and shares its kernels with, enlarges in {mode} mode.",
            f'(x) => (y) {{ y = Upsample <mode = "{mode}"> (x, scales) }}',
            *[{"x": floats(1, 2, 2, 3)}] * 2,
            constants={"scales": [1.0, 1.0, 2.0, 3.0]},
            opset=9,
            about=["Upsample"],
        )


def _empty() -> Iterator[Recipe]:
    yield single(
        "empty-by-scale",
        "A scale that leaves no whole pixel gives an empty output.",
        floats(1, 2, 3, 4),
        scales=[1, 1, 0.25, 2],
        mode="linear",
    )
    yield single("empty-by-size", "A size of 0 gives an empty output.", floats(1, 2, 3, 4), sizes=[1, 2, 0, 2])
    yield single(
        "empty-batch-sizes",
        "Sizes may repeat the 0 of an empty batch.",
        floats(0, 2, 3, 4),
        sizes=[0, 2, 6, 2],
        mode="linear",
    )
    yield single(
        "named-sizes",
        "Sizes for two named axes serve any batch.",
        floats(2, 1, 4, 6),
        sizes=[2, 3],
        opset=18,
        mode="linear",
        antialias=1,
        axes=[2, 3],
    ).vary(empty("x"))


def _changing() -> Iterator[Recipe]:
    yield recipe(
        "scales-change",
        "Each run uses its own scales, also when they are all 1.",
        '(x, scales) => (y) { y = Resize <mode = "linear"> (x, , scales) }',
        {"x": floats(1, 1, 4, 3), "scales": [1.0, 1.0, 0.5, 2.0]},
        {"x": floats(1, 1, 4, 3), "scales": [1.0, 1.0, 1.0, 1.0]},
        {"x": floats(1, 1, 4, 3), "scales": [1.0, 1.0, 1.5, 1.0]},
        about=["Resize"],
    )
    yield recipe(
        "sizes-change",
        "Each run builds its antialiasing filter for its own sizes.",
        '(x, sizes) => (y) { y = Resize <mode = "linear", antialias = 1> (x, , , sizes) }',
        {"x": floats(1, 1, 5, 7), "sizes": [1, 1, 2, 3]},
        {"x": floats(1, 1, 5, 7), "sizes": [1, 1, 3, 2]},
        {"x": floats(1, 1, 5, 7), "sizes": [1, 1, 6, 4]},
        opset=18,
        about=["Resize"],
    )
    yield recipe(
        "input-changes-under-constant-sizes",
        "Constant sizes mean other scales for each shape of the input.",
        '(x) => (y) { y = Resize <mode = "cubic"> (x, , , sizes) }',
        *({"x": floats(1, 1, *shape)} for shape in ((3, 7), (4, 5), (6, 2))),
        constants={"sizes": [1, 1, 4, 5]},
        about=["Resize"],
    )
    yield recipe(
        "layout-changes",
        "One node resizes NCHW in one run and NHWC in the next.",
        '(x, scales) => (y) { y = Resize <mode = "linear"> (x, , scales) }',
        {"x": floats(1, 2, 4, 3), "scales": [1.0, 1.0, 0.5, 2.0]},
        {"x": floats(1, 2, 4, 3), "scales": [1.0, 2.0, 0.5, 1.0]},
        about=["Resize"],
    )
    yield recipe(
        "input-changes-under-a-policy",
        "Another axis sets the common scale in each run.",
        """(x) => (y) {
            y = Resize <mode = "linear", axes = [2, 3], keep_aspect_ratio_policy = "not_larger"> (x, , , sizes)
        }""",
        *({"x": floats(1, 1, *shape)} for shape in ((2, 4), (8, 4), (6, 6))),
        constants={"sizes": [6, 6]},
        opset=18,
        about=["Resize"],
    )
    yield recipe(
        "empty-batch",
        "An empty batch gives an empty output of the resized shape, and does not spoil the next run.",
        '(x) => (y) { y = Resize <mode = "linear"> (x, , scales) }',
        *({"x": floats(batch, 2, 2, 3)} for batch in (0, 1)),
        constants={"scales": [1.0, 1.0, 2.0, 2.0]},
        about=["Resize"],
    )


def recipes() -> Iterator[Recipe]:
    yield from _old_opsets()
    yield from _changing()
    yield from _unscaled()
    yield from _upsample()
    yield from _empty()
