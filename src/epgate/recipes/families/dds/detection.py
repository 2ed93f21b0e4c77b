"""Detection heads, where the number of boxes that survive flows through every later node.

TensorRT must leave NonMaxSuppression, NonZero and RoiAlign to another provider, which cuts these graphs into parts
with data-dependent shapes between them.
"""

from collections.abc import Iterator

from epgate.recipes.data import Data, floats, integers
from epgate.recipes.families.dds.draws import IOU_WITHOUT_TIES, crowd, floors, mask, ranks
from epgate.recipes.recipe import Recipe, recipe
from epgate.recipes.variations import after_conv, after_transpose, at_opset, before_transpose, in_branch, tapped

_OFF_TENSORRT = ("https://github.com/microsoft/onnxruntime/pull/22875",)
_SUPPRESSION: dict[str, Data] = {"limit": 4, "iou": IOU_WITHOUT_TIES}


def _pooling_heads() -> Iterator[Recipe]:
    head = recipe(
        "detection-head",
        "Each box that survives suppression is pooled from the features of its own image.",
        """(boxes, scores, floor, features) => (pooled) {
            selected = NonMaxSuppression(boxes, scores, limit, iou, floor)
            images = Gather <axis = 1> (selected, image_column)
            places = Gather <axis = 1> (selected, image_and_box_columns)
            rois = GatherND(boxes, places)
            pooled = RoiAlign <output_height = 2, output_width = 2, sampling_ratio = 2, spatial_scale = 0.5>
                (features, rois, images)
        }""",
        *floors(boxes=crowd(2, 6), scores=ranks(2, 1, 6), features=floats(2, 2, 4, 5)),
        constants={**_SUPPRESSION, "image_column": 0, "image_and_box_columns": [0, 2]},
        about=["NonMaxSuppression", "RoiAlign"],
        upstream=_OFF_TENSORRT,
    )
    yield head.rewritten({"NonMaxSuppression": 1, "RoiAlign": 1})
    yield head.vary(at_opset(16))
    yield head.vary(tapped("selected", "rois"))
    yield head.vary(in_branch())
    yield head.vary(after_conv("features", channels=16))
    yield head.vary(after_transpose("features"), before_transpose("pooled"))
    yield recipe(
        "detection-filter-suppress-pool-classify",
        "NonZero filters the proposals, and suppression, pooling and a classifier follow even when none is left.",
        """(boxes, scores, floor, features) => (rois, logits) {
            confident = Greater(scores, floor)
            found = NonZero(confident)
            candidates = Gather <axis = 0> (boxes, found)
            confidence = Gather(scores, found)
            one_class = Unsqueeze(confidence, first_axis)
            selected = NonMaxSuppression(candidates, one_class, limit, iou)
            images = Gather <axis = 1> (selected, image_column)
            survivors = Gather <axis = 1> (selected, box_column)
            proposals = Squeeze(candidates, first_axis)
            rois = Gather(proposals, survivors)
            pooled = RoiAlign <output_width = 2, spatial_scale = 0.5> (features, rois, images)
            flat = Reshape(pooled, row_per_roi)
            logits = Gemm(flat, w, bias)
        }""",
        *floors(boxes=crowd(8), scores=ranks(8), features=floats(1, 2, 4, 5)),
        constants={
            **_SUPPRESSION,
            "first_axis": [0],
            "image_column": 0,
            "box_column": 2,
            "row_per_roi": [-1, 4],
            "w": floats(4, 3),
            "bias": floats(3),
        },
        opset=16,
        about=["NonZero", "NonMaxSuppression", "RoiAlign"],
        upstream=_OFF_TENSORRT,
    )


def _pyramids() -> Iterator[Recipe]:
    yield recipe(
        "detection-pyramid-levels",
        "Each region is pooled from the level for its size and scattered back, and either level may get none.",
        """(rois, images, is_large, fine, coarse) => (pooled) {
            is_small = Not(is_large)
            small = Compress <axis = 0> (rois, is_small)
            large = Compress <axis = 0> (rois, is_large)
            small_images = Compress(images, is_small)
            large_images = Compress(images, is_large)
            from_fine = RoiAlign <output_width = 2, spatial_scale = 0.5> (fine, small, small_images)
            from_coarse = RoiAlign <output_width = 2, spatial_scale = 0.25> (coarse, large, large_images)
            by_level = Concat <axis = 0> (from_fine, from_coarse)
            small_places = NonZero(is_small)
            large_places = NonZero(is_large)
            places = Concat <axis = 1> (small_places, large_places)
            indices = Transpose(places)
            pooled = ScatterND(by_level, indices, by_level)
        }""",
        *(
            {
                "rois": crowd(4),
                "images": integers(4, low=0, high=1),
                "is_large": mask(4, count=count),
                "fine": floats(2, 1, 4, 5),
                "coarse": floats(2, 1, 2, 3),
            }
            for count in (2, 0, 4)
        ),
        opset=16,
        about=["RoiAlign", "NonZero", "Compress"],
    )


def _summaries() -> Iterator[Recipe]:
    few, none, many = floors(boxes=crowd(1, 5), scores=ranks(1, 3, 5))
    yield recipe(
        "detection-best-overall",
        "TopK ranks the detections of all classes, with a K that shrinks to the number that there are.",
        """(boxes, scores, floor) => (best, detections) {
            selected = NonMaxSuppression(boxes, scores, limit, iou, floor)
            confidence = GatherND(scores, selected)
            count = Shape(confidence)
            k = Min(count, most)
            best, order = TopK(confidence, k)
            detections = Gather(selected, order)
        }""",
        few,
        many,
        constants={**_SUPPRESSION, "most": [5]},
        about=["NonMaxSuppression", "TopK"],
    )
    yield recipe(
        "detection-count-per-class",
        "Unique counts the detections per class, so that one data-dependent size feeds another.",
        """(boxes, scores, floor) => (classes, counts) {
            selected = NonMaxSuppression(boxes, scores, limit, iou, floor)
            labels = Gather <axis = 1> (selected, class_column)
            classes, , , counts = Unique(labels)
        }""",
        few,
        none,
        many,
        constants={**_SUPPRESSION, "class_column": 1},
        about=["NonMaxSuppression", "Unique"],
    )


def recipes() -> Iterator[Recipe]:
    yield from _pooling_heads()
    yield from _pyramids()
    yield from _summaries()
