"""NonMaxSuppression, NonZero and RoiAlign stay off TensorRT, and cost it none of their neighbours."""

from collections.abc import Iterator, Mapping

from epgate.cases.metadata import Guard, PlacementContract
from epgate.recipes.data import Data, floats, integers
from epgate.recipes.families.dds.draws import IOU_WITHOUT_TIES, SWINGS, crowd, floors, ranks, sparse
from epgate.recipes.recipe import Recipe, recipe

_DDS_OPS = ("NonMaxSuppression", "NonZero", "RoiAlign")
_SUPPRESSION: dict[str, Data] = {"limit": 4, "iou": IOU_WITHOUT_TIES}
_GRID = "output_height = 2, output_width = 2, sampling_ratio = 2"


def _excluding(off: tuple[str, ...], on: tuple[str, ...]) -> PlacementContract:
    return PlacementContract("tensorrt", on, off, ">=1.21.0", {"trt_op_types_to_exclude": ",".join(off)})


def _kept_off(
    name: str, purpose: str, graph: str, *feeds: Mapping[str, Data], constants: Mapping[str, Data], on: tuple[str, ...]
) -> Recipe:
    """1.20.x must exclude the three ops unasked, as it does from 1.20.1. Later, an option names those to exclude."""
    off = tuple(op for op in _DDS_OPS if op in graph)
    return recipe(
        f"placement-{name}",
        purpose,
        graph,
        *feeds,
        constants=constants,
        about=off,
        upstream=["https://github.com/microsoft/onnxruntime/pull/22875"],
        fixed_by=[22875],
        guards=[Guard(22875, "tensorrt", "placement")],
    ).placed(PlacementContract("tensorrt", on, off, ">=1.20.0, <1.21.0"), _excluding(off, on))


def _suppressions() -> Iterator[Recipe]:
    yield _kept_off(
        "nms-between-scaling-and-gather",
        "A provider that leaves NonMaxSuppression to another still scales the boxes and gathers those that survive.",
        """(boxes, scores, floor) => (kept) {
            scaled = Mul(boxes, stride)
            selected = NonMaxSuppression(scaled, scores, limit, iou, floor)
            survivors = Gather <axis = 1> (selected, box_column)
            kept = Gather <axis = 1> (scaled, survivors)
        }""",
        *floors(boxes=crowd(1, 6), scores=ranks(1, 1, 6)),
        constants={**_SUPPRESSION, "stride": 4.0, "box_column": 2},
        on=("Mul", "Gather"),
    )
    yield _kept_off(
        "nms-after-softmax",
        "NonMaxSuppression reads scores from one provider's Softmax, and hands its indices back to that provider.",
        """(boxes, logits) => (confidence) {
            scores = Softmax <axis = 2> (logits)
            selected = NonMaxSuppression(boxes, scores, limit, iou)
            confidence = GatherND(scores, selected)
        }""",
        *[{"boxes": crowd(1, 6), "logits": ranks(1, 2, 6)}] * 2,
        constants=_SUPPRESSION,
        on=("Softmax", "GatherND"),
    ).placed(PlacementContract("dnnl", on=("Softmax",), off=("NonMaxSuppression",)))


def _searches() -> Iterator[Recipe]:
    yield _kept_off(
        "nonzero-between-mask-and-gather",
        "A provider that leaves NonZero to another still makes the mask, and gathers by a count that it did not see.",
        """(x) => (y) {
            size = Abs(x)
            large = Greater(size, floor)
            found = NonZero(large)
            y = Gather(x, found)
        }""",
        *({"x": sparse(8, count=count)} for count in SWINGS),
        constants={"floor": 0.25},
        on=("Abs", "Greater", "Gather"),
    ).placed(PlacementContract("dnnl", on=("Abs",), off=("NonZero",)))
    yield _kept_off(
        "nonzero-twice",
        "Two NonZero nodes in a row cut a provider's graph into three parts, each with a size of its own.",
        """(x) => (y) {
            size = Abs(x)
            found = NonZero(size)
            values = Gather(x, found)
            positive = Relu(values)
            places = NonZero(positive)
            y = Add(places, one)
        }""",
        *({"x": sparse(8, count=count)} for count in (5, 8, 2)),
        constants={"one": 1},
        on=("Abs", "Gather", "Relu", "Add"),
    )


def _poolings() -> Iterator[Recipe]:
    def regions(count: int) -> dict[str, Data]:
        return {"x": floats(2, 2, 5, 5), "rois": crowd(count, field=4), "images": integers(count, low=0, high=1)}

    yield _kept_off(
        "roialign-between-convolution-and-relu",
        "A provider that leaves RoiAlign to another still runs the convolution before it and the Relu after it.",
        f"""(x, rois, images) => (y) {{
            features = Conv <pads = [1, 1, 1, 1]> (x, w)
            pooled = RoiAlign <{_GRID}> (features, rois, images)
            y = Relu(pooled)
        }}""",
        regions(3),
        regions(3),
        constants={"w": floats(3, 2, 3, 3)},
        on=("Conv", "Relu"),
    ).placed(
        PlacementContract("dnnl", on=("Conv", "Relu"), off=("RoiAlign",)),
        PlacementContract("xnnpack", on=("Conv",), off=("RoiAlign",)),
    )
    yield _kept_off(
        "roialign-regions-vary",
        "The number of regions changes from run to run, on both sides of a RoiAlign that another provider runs.",
        f"""(x, rois, images) => (y) {{
            moved = Add(rois, offset)
            pooled = RoiAlign <{_GRID}> (x, moved, images)
            y = ReduceMean <axes = [2, 3], keepdims = 0> (pooled)
        }}""",
        *map(regions, (2, 5, 1)),
        constants={"offset": 0.25},
        on=("Add", "ReduceMean"),
    )


def _heads() -> Iterator[Recipe]:
    few, _, many = floors(boxes=crowd(8), scores=ranks(8), x=floats(1, 2, 5, 5))
    regions: dict[str, Data] = {"x": floats(1, 2, 5, 5), "rois": crowd(4, field=4), "images": [0] * 4}
    yield _kept_off(
        "head",
        "All three ops cut one detection head, and every part between them stays on the provider.",
        f"""(boxes, scores, floor, x) => (y) {{
            features = Conv(x, w)
            confident = Greater(scores, floor)
            found = NonZero(confident)
            candidates = Gather(boxes, found)
            confidence = Gather(scores, found)
            one_class = Unsqueeze(confidence, first_axis)
            selected = NonMaxSuppression(candidates, one_class, limit, iou)
            images = Gather <axis = 1> (selected, image_column)
            places = Gather <axis = 1> (selected, image_and_box_columns)
            rois = GatherND(candidates, places)
            pooled = RoiAlign <{_GRID}, spatial_scale = 0.5> (features, rois, images)
            y = Relu(pooled)
        }}""",
        few,
        many,
        constants={
            **_SUPPRESSION,
            "w": floats(3, 2, 1, 1),
            "first_axis": [0],
            "image_column": 0,
            "image_and_box_columns": [0, 2],
        },
        on=("Conv", "Greater", "Gather", "Relu"),
    ).placed(PlacementContract("xnnpack", on=("Conv",), off=_DDS_OPS))
    yield _kept_off(
        "one-of-two-excluded",
        "An option that names NonZero alone keeps NonZero off TensorRT, and leaves RoiAlign on it.",
        f"""(x, rois, images, weights) => (y) {{
            pooled = RoiAlign <{_GRID}> (x, rois, images)
            wanted = Abs(weights)
            found = NonZero(wanted)
            y = Gather(pooled, found)
        }}""",
        *({**regions, "weights": sparse(4, count=count)} for count in (2, 3)),
        constants={},
        on=("Abs", "Gather"),
    ).stating(placement=(_excluding(("NonZero",), on=("RoiAlign", "Abs", "Gather")),))


def recipes() -> Iterator[Recipe]:
    yield from _suppressions()
    yield from _searches()
    yield from _poolings()
    yield from _heads()
