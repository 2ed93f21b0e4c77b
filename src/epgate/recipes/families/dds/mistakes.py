"""Boxes that do not fit their scores or images, and selections of another size than their consumer needs."""

from collections.abc import Iterator

from epgate.recipes.data import floats
from epgate.recipes.families.dds.draws import IOU_WITHOUT_TIES, crowd, mask, ranks
from epgate.recipes.mistakes import mistake, with_mistakes
from epgate.recipes.recipe import Recipe


def _detection() -> Iterator[Recipe]:
    yield from with_mistakes(
        "nms",
        "A NonMaxSuppression of fed boxes and scores",
        "y = NonMaxSuppression(boxes, scores, limit, overlap)",
        {"boxes": crowd(2, 6), "scores": ranks(2, 3, 6), "overlap": [IOU_WITHOUT_TIES]},
        mistake("classes-last", "the scores have the classes on their last axis", scores=ranks(2, 6, 3)),
        mistake("other-batch", "the boxes have a smaller batch than the scores", boxes=crowd(1, 6)),
        mistake("five-columns", "each box still has its score as a fifth number", boxes=floats(2, 6, 5, low=0, high=8)),
        mistake("percent", "the overlap threshold is a percentage", overlap=[45.0]),
        constants={"limit": [4]},
    )
    yield from with_mistakes(
        "roialign",
        "A RoiAlign of fed regions",
        "y = RoiAlign <output_height = 2, output_width = 2, sampling_ratio = 2> (x, regions, images)",
        {"x": floats(2, 1, 4, 4), "regions": [[0.0, 0.0, 2.0, 3.0], [1.0, 0.5, 3.0, 2.5]], "images": [0, 1]},
        mistake("image-past-batch", "the images count from 1", images=[1, 2], fixed_by=27543),
        mistake("too-few-images", "there are more regions than indices of images", images=[0]),
        mistake(
            "five-columns",
            "each region starts with its image's index, as in torchvision",
            regions=[[0.0, 0.0, 0.0, 2.0, 3.0], [1.0, 1.0, 0.5, 3.0, 2.5]],
        ),
        opset=16,
    )


def _selections() -> Iterator[Recipe]:
    yield from with_mistakes(
        "masked-read",
        "`x[keep]`, as NonZero and GatherND,",
        "found = NonZero(keep)  places = Transpose(found)  y = GatherND(x, places)",
        {"x": floats(2, 3), "keep": [[True, False, True], [False, False, True]]},
        mistake(
            "transposed-mask",
            "the mask is transposed, and selects a row that is not there",
            keep=[[True, False], [False, False], [True, True]],
        ),
    )
    yield from with_mistakes(
        "masked-write",
        "`x[keep] = values`, as NonZero and ScatterND,",
        "found = NonZero(keep)  places = Transpose(found)  y = ScatterND(x, places, values)",
        {"x": floats(6), "keep": mask(6, count=3), "values": floats(3)},
        mistake("too-few-values", "the mask selects more places than there are values", keep=mask(6, count=4)),
        mistake("longer-mask", "the mask selects a place past the end", keep=[True, True] + [False] * 4 + [True]),
    )
    yield from with_mistakes(
        "two-selections",
        "`a[first] + b[second]`",
        "left = Compress(a, first)  right = Compress(b, second)  y = Add(left, right)",
        {"a": floats(6), "b": floats(6), "first": mask(6, count=3), "second": mask(6, count=3)},
        mistake("other-counts", "the masks select three elements and two", second=mask(6, count=2)),
        mistake("one-empty", "one mask selects three elements and the other none", second=mask(6, count=0)),
    )
    yield from with_mistakes(
        "best-selected",
        "A TopK of the three best among selected scores",
        "kept = Compress(scores, keep)  y, places = TopK(kept, k)",
        {"scores": ranks(6), "keep": mask(6, count=4)},
        mistake("too-few", "only two are selected", keep=mask(6, count=2)),
        mistake("none", "none is selected", keep=mask(6, count=0)),
        outputs="y, places",
        constants={"k": [3]},
    )
    yield from with_mistakes(
        "first-found",
        "A Gather of the first place that NonZero finds",
        "found = NonZero(keep)  y = Gather <axis = 1> (found, first)",
        {"keep": [False, False, True, True, False]},
        mistake("none", "it finds none", keep=[False] * 5),
        constants={"first": 0},
    )
    yield from with_mistakes(
        "distinct-pairs",
        "A Reshape of the distinct values into pairs",
        "distinct = Unique(x)  y = Reshape(distinct, pairs)",
        {"x": [4, 1, 4, 7, 2, 1]},
        mistake("odd-count", "their number is odd", x=[4, 1, 4, 7, 7, 1]),
        constants={"pairs": [-1, 2]},
    )


def _lost_axes() -> Iterator[Recipe]:
    """A Squeeze without axes hides the rank until the run, and takes an axis too many from a batch of one."""
    yield from with_mistakes(
        "squeezed-unique",
        "A Unique along the second axis of a squeezed batch",
        "squeezed = Squeeze(x)  y = Unique <axis = 1> (squeezed)",
        {"x": [[[2, 1, 2]], [[5, 0, 5]]]},
        mistake("batch-of-one", "only one axis is left", x=[[[2, 1, 2]]]),
    )
    yield from with_mistakes(
        "squeezed-compress",
        "A Compress along the second axis of a squeezed batch",
        "squeezed = Squeeze(x)  y = Compress <axis = 1> (squeezed, keep)",
        {"x": floats(2, 1, 3), "keep": [True, False, True]},
        mistake("batch-of-one", "only one axis is left", x=floats(1, 1, 3)),
    )


def recipes() -> Iterator[Recipe]:
    yield from _detection()
    yield from _selections()
    yield from _lost_axes()
