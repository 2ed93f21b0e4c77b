"""RotaryEmbedding, as ONNX's op and as the contrib op, which takes the same inputs in another order."""

from collections.abc import Iterator

from epgate.recipes.data import Data, floats
from epgate.recipes.families.attention._node import HALF, Node
from epgate.recipes.recipe import Recipe


def _angles(*shape: int) -> dict[str, Data]:
    """The ops only multiply by the caches, so any values serve, and these need no maths library."""
    return dict.fromkeys(("cos", "sin"), floats(*shape, low=-1, high=1))


# A batch of 2, with 3 tokens and 2 heads of size 4.
_INPUTS: dict[str, Data] = {"x": floats(2, 3, 8), "positions": [[0, 1, 2], [5, 3, 4]], **_angles(6, 2)}
_ONNX = Node("onnx-rotary", "RotaryEmbedding", ("x", "cos", "sin", "positions"), _INPUTS, {"num_heads": 2}, opset=23)
_CONTRIB = Node("contrib-rotary", "com.microsoft.RotaryEmbedding", ("x", "positions", "cos", "sin"), _INPUTS)


def _layouts(node: Node) -> Iterator[Recipe]:
    yield node.case("halves", "pairs the two halves of each head, at each token's own position")
    yield node.given(x=floats(2, 2, 3, 4)).case("rank4", "takes an input whose heads are already apart")
    yield (
        node.given(x=floats(2, 3, 12))
        .having(num_heads=2, rotary_embedding_dim=4)
        .case("partial", "leaves the values beyond `rotary_embedding_dim` as they are")
    )
    wide = node.given(x=floats(1, 2, 76), positions=[[2, 1]], **_angles(3, 19)).having(interleaved=1)
    interleaved = wide.case("interleaved", "pairs neighbours, in a head that is no multiple of a vector register")
    yield interleaved
    yield interleaved.vary(HALF)


def recipes() -> Iterator[Recipe]:
    yield from _layouts(_ONNX)
    yield from _layouts(_CONTRIB)
    yield _ONNX.given(positions=None, **_angles(2, 3, 2)).case("no-positions", "takes angles for each token")
    yield _ONNX.given(positions=[[0, 1, 0], [1, 1, 0]], **_angles(2, 2)).case(
        "repeated-positions", "needs a row of angles for each position, not for each token"
    )
    yield _CONTRIB.given(positions=[2]).case("offset", "counts on from a lone position")
