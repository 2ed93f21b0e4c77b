"""How scales and sizes reach the op: in each opset's signature, and anew at each run."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.families.resize._single import single
from epgate.recipes.recipe import Recipe, recipe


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
