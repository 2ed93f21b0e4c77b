"""NonMaxSuppression alone: geometry, the three optional inputs, and images and classes.

Coordinates are whole or dyadic, so that areas are exact, and no two scores of a class are equal.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from epgate.recipes.data import Data
from epgate.recipes.families.dds.draws import IOU_WITHOUT_TIES, crowd, ranks
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import at_opset, constant

Boxes: TypeAlias = Sequence[Sequence[float]]

_OPTIONAL = ("limit", "iou", "floor")
_APART: Boxes = [[0, 0, 2, 2], [0, 3, 2, 5], [3, 0, 5, 2], [3, 3, 5, 5]]


def _nms(name: str, purpose: str, *feeds: Mapping[str, Data], attributes: str = "") -> Recipe:
    """The node omits each optional input that the data sets lack."""
    inputs = ", ".join(["boxes", "scores", *(key if key in feeds[0] else "" for key in _OPTIONAL)]).rstrip(", ")
    graph = f"""({inputs.replace(" ,", "")}) => (selected) {{
        selected = NonMaxSuppression {attributes} ({inputs})
    }}"""
    return recipe(f"nms-{name}", f"NonMaxSuppression {purpose}.", graph, *feeds, about=["NonMaxSuppression"])


def _scene(boxes: Boxes, scores: Sequence[float] = (), **optional: Data | None) -> dict[str, Data]:
    """One image and one class. Unless scores are given, each box outranks the next. None omits an input."""
    settings = {"limit": 10, "iou": 0.5, **optional}
    return {
        "boxes": [[[float(coordinate) for coordinate in box] for box in boxes]],
        "scores": [[list(scores) or [1 - number / 16 for number in range(len(boxes))]]],
        **{key: value for key, value in settings.items() if value is not None},
    }


def _crowd(images: int, classes: int, boxes: int, **optional: Data) -> dict[str, Data]:
    drawn = {"boxes": crowd(images, boxes), "scores": ranks(images, classes, boxes)}
    return {**drawn, "limit": 100, "iou": IOU_WITHOUT_TIES, **optional}


def _geometry() -> Iterator[Recipe]:
    chain = [[0, 0, 2, 8], [0, 2, 2, 10], [0, 4, 2, 12]]
    yield _nms(
        "chain",
        "lets only selected boxes suppress: a box survives when its one rival is itself suppressed",
        _scene(chain),
        _scene(chain, [0.5, 0.75, 0.25]),
    )
    yield _nms(
        "nested",
        "divides by the union, so that a small box survives inside a large one",
        _scene([[0, 0, 8, 8], [1, 1, 3, 3], [0, 0, 8, 7]]),
    )
    yield _nms(
        "flipped-corners",
        "takes any diagonal pair of corners",
        _scene([[0, 0, 4, 6], [4, 6, 0, 1], [0, 6, 4, 1], [4, 1, 0, 6], [9, 9, 7, 7]]),
        _scene([[4, 6, 0, 0], [0, 1, 4, 6], [9, 7, 7, 9], [7, 9, 9, 7], [0, 7, 1, 8]]),
    )
    yield _nms(
        "diagonal-neighbours",
        "finds no overlap between boxes apart on both axes, where two negative extents multiply to an area",
        _scene([[0, 0, 2, 2], [4, 4, 6, 6], [-4, -4, -2, -2], [-4, -4, -2, -2.5]]),
    )
    yield _nms(
        "normalized-coordinates",
        "measures boxes inside the unit square without adding a pixel to their sides",
        _scene([[0, 0, 0.125, 0.25], [0, 0.125, 0.125, 0.375], [0, 0, 0.125, 0.1875]]),
    )
    yield _nms(
        "zero-area",
        "keeps a point and a line that lie inside another box, since they overlap nothing",
        _scene([[0, 0, 4, 4], [1, 1, 1, 1], [2, 0, 2, 4], [0, 0, 4, 3]]),
    )
    yield _nms(
        "center-point",
        "reads boxes as a centre, a width and a height",
        _scene([[10, 20, 8, 2], [12, 20, 8, 2], [10, 21, 8, 2], [10, 20, 2, 8]]),
        _scene([[0, 0, 3, 5], [0, 1, 3, 5], [0, -1, 3, 5], [0, 0, 3, 7]]),
        attributes="<center_point_box = 1>",
    )


def _overlap_threshold() -> Iterator[Recipe]:
    yield _nms(
        "iou-at-threshold",
        "keeps a box whose overlap is exactly the threshold, and drops one just above",
        _scene([[0, 0, 4, 4], [0, 0, 4, 2], [0, 1.875, 4, 4]]),
    )
    yield _nms(
        "iou-omitted",
        "allows no overlap by default, but boxes may touch",
        _scene([[0, 0, 4, 4], [0, 4, 4, 8], [3.75, 0, 8, 1], [4, 8, 5, 9]], iou=None),
    )
    twins = [[0, 0, 4, 4], [0, 0, 4, 4], [0, 0, 4, 3], [3, 3, 7, 7]]
    yield _nms(
        "iou-per-run",
        "reads the overlap threshold in each run, from 0 up to 1, where even identical boxes stay",
        *(_scene(twins, iou=iou) for iou in (0.5, 1.0, 0.0, 0.875)),
    )


def _score_threshold() -> Iterator[Recipe]:
    scores = [0.25, 0.875, 0.125, 0.5]
    yield _nms(
        "floor-per-run",
        "reads the score threshold in each run, and selects some boxes, none, then all",
        *(_scene(_APART, scores, floor=floor) for floor in (0.375, 0.9375, 0.0625)),
    )
    yield _nms(
        "scores-beside-floor",
        "tells apart the two floats next to the score threshold",
        _scene(_APART, [0.25 + 2**-25, 0.875, 0.25 - 2**-26, 0.5], floor=0.25),
    )
    logits = [-3.0, 0.0, -0.5, 6.0]
    yield _nms("floor-omitted", "keeps zero and negative scores when there is no threshold", _scene(_APART, logits))
    yield _nms("negative-floor", "applies a negative score threshold to logits", _scene(_APART, logits, floor=-1.0))
    yield _nms(
        "floor-without-iou",
        "finds the score threshold after an omitted overlap threshold",
        _scene([*_APART[:3], [1, 4, 3, 6]], scores, iou=None, floor=0.1875),
    )


def _limit() -> Iterator[Recipe]:
    yield _nms(
        "limit-per-run",
        "counts only selected boxes towards the limit, which it reads in each run",
        *(_scene([_APART[0], *_APART], limit=limit) for limit in (2, 0, 4)),
    )
    yield _nms("limit-omitted", "selects nothing by default", _scene(_APART, limit=None, iou=None))
    yield _nms(
        "limit-int64-max",
        "takes the largest int64, which is how PyTorch exports no limit, without narrowing or allocating it",
        _crowd(1, 2, 6, limit=2**63 - 1),
    )
    yield _nms("limit-per-class", "applies the limit to each class of each image", _crowd(2, 3, 6, limit=2))
    yield _nms(
        "one-element-vectors",
        "takes its scalars as vectors of one element, as exporters and ONNX's own tests write them",
        _crowd(1, 2, 8, limit=[3], iou=[IOU_WITHOUT_TIES], floor=[0.25]),
    )


def _batches() -> Iterator[Recipe]:
    batch = _nms(
        "batch",
        "suppresses within one class of one image, and lists by image, class and falling score",
        *(_crowd(2, 3, 7, floor=0.25) for _ in range(2)),
    )
    yield batch
    yield batch.vary(at_opset(10))
    yield batch.vary(constant(*_OPTIONAL))
    yield _nms(
        "sparse-classes",
        "leaves no gap and no padding for classes and images that select nothing",
        *(_crowd(3, 4, 2, floor=floor) for floor in (0.875, 0.75)),
    )
    yield _nms("no-boxes", "takes a run without boxes between two with", *(_crowd(1, 2, n) for n in (5, 0, 1)))
    yield _nms(
        "no-classes", "takes boxes that have no class to score", *(_crowd(1, classes, 4) for classes in (1, 0, 2))
    )
    yield _nms("no-images", "takes an empty batch", *(_crowd(images, 2, 4) for images in (1, 0, 2)))
    yield _nms("many-boxes", "suppresses across the 64-box blocks of a bit mask", _crowd(1, 1, 150))


def recipes() -> Iterator[Recipe]:
    yield from _geometry()
    yield from _overlap_threshold()
    yield from _score_threshold()
    yield from _limit()
    yield from _batches()
