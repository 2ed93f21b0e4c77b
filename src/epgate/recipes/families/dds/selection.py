"""The frame of most consumer cases: Compress makes a tensor whose size changes with each run."""

from collections.abc import Mapping, Sequence

from epgate.recipes.data import Data, Draw, floats
from epgate.recipes.families.dds.draws import mask
from epgate.recipes.recipe import Recipe, recipe

_ROWS = floats(3, 4)


def after_compress(
    name: str,
    purpose: str,
    nodes: str,
    *,
    x: Draw = _ROWS,
    axis: int = 0,
    counts: Sequence[int] = (2, 0, 3),
    constants: Mapping[str, Data] | None = None,
    outputs: str = "y",
    opset: int = 13,
) -> Recipe:
    """`nodes` read `kept`: in each run, so many of the slices of `x` along `axis`. It is about the last node."""
    length = x.sample(name).shape[axis]
    made = recipe(
        f"compress-{name}",
        purpose,
        f"(x, keep) => ({outputs}) {{ kept = Compress <axis = {axis}> (x, keep)  {nodes} }}",
        *({"x": x, "keep": mask(length, count=count)} for count in counts),
        constants=constants,
        opset=opset,
        about=(),
    )
    return made.stating(about=tuple(dict.fromkeys(("Compress", made.graph.node[-1].op_type))))
