"""What hunts found on the lane `onnx-mlir`."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.recipe import Recipe, recipe


def recipes() -> Iterator[Recipe]:
    inputs = {"x": floats(1, 2, 4), "skip": floats(1, 2, 4)}
    yield recipe(
        "skip-layernorm-sum-then-neg",
        "Another node may read the last output of a contrib op, whose type the model does not declare.",
        """(x, skip) => (y) {
            normed, "", "", total = com.microsoft.SkipLayerNormalization <epsilon = 1e-5> (x, skip, gamma, beta)
            y = Neg(total)
        }""",
        inputs,
        constants={"gamma": floats(4), "beta": floats(4)},
        about=["SkipLayerNormalization"],
    )
    yield recipe(
        "skip-layernorm-read-in-branches",
        "The branches of an If may read the output of a contrib op.",
        """(x, skip, taken) => (y) {
            normed = com.microsoft.SkipLayerNormalization <epsilon = 1e-5> (x, skip, gamma, beta)
            y = If <then_branch = same () => (once) { once = Identity(normed) },
                    else_branch = doubled () => (twice) { twice = Add(normed, normed) }> (taken)
        }""",
        {**inputs, "taken": True},
        {**inputs, "taken": False},
        constants={"gamma": floats(4), "beta": floats(4)},
        about=["SkipLayerNormalization", "If"],
    )
