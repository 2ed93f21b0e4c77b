"""Resize, where the graph computes its sizes or its scales. The family `resize` has its arithmetic."""

from collections.abc import Iterator

from epgate.recipes.families.shape.forms import fixed, graph, sized
from epgate.recipes.recipe import Recipe
from epgate.recipes.variations import static, tapped

_NEAREST = '<coordinate_transformation_mode = "asymmetric", nearest_mode = "floor">'


def recipes() -> Iterator[Recipe]:
    joined = graph(
        "resize-fed-spatial-sizes",
        "The sizes of a Resize are the input's leading dimensions, joined with a fed height and width.",
        f"""(x, spatial) => (y) {{
            dims = Shape(x)  leading = Slice(dims, [0], [2])  sizes = Concat <axis = 0> (leading, spatial)
            y = Resize {_NEAREST} (x, , , sizes)
        }}""",
        "Resize",
        x=sized((1, 1, 2, 2), (1, 2, 2, 2), (2, 2, 2, 2)),
        spatial=([1, 2], [2, 4], [4, 8]),
    )
    yield joined
    yield joined.vary(tapped("sizes"))
    like = graph(
        "resize-to-shape-of-another-input",
        "A Resize takes the Shape of the tensor that its result is added to, as a feature pyramid does.",
        f"(x, like) => (y) {{ sizes = Shape(like)  large = Resize {_NEAREST} (x, , , sizes)  y = Add(large, like) }}",
        "Resize",
        x=fixed(1, 1, 2, 3, times=2),
        like=sized((1, 1, 4, 6), (1, 1, 8, 3)),
    )
    yield like
    yield like.vary(static()).rewritten({"Shape": 0})
    yield graph(
        "resize-scales-from-shapes",
        "The scales of a Resize are the quotient of two shapes, and make the same size as the sizes would.",
        f"""(x, like) => (y) {{
            have = Shape(x)  want = Shape(like)  real_have = Cast <to = 1> (have)  real_want = Cast <to = 1> (want)
            scales = Div(real_want, real_have)  y = Resize {_NEAREST} (x, , scales)
        }}""",
        "Resize",
        x=fixed(1, 1, 2, 4, times=2),
        like=sized((1, 1, 4, 2), (1, 1, 2, 8)),
    )
