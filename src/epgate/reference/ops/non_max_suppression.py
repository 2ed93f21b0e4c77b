"""NonMaxSuppression."""

import numpy as np

from epgate.reference.registry import op
from epgate.tensors.values import Array


@op("NonMaxSuppression")
def non_max_suppression(
    boxes: Array,
    scores: Array,
    max_output_boxes_per_class: Array | None = None,
    iou_threshold: Array | None = None,
    score_threshold: Array | None = None,
    *,
    center_point_box: int = 0,
) -> Array:
    """Per image and class, from the best score down: the boxes that overlap no selected one by more than allowed."""
    limit = _scalar(max_output_boxes_per_class, 0)
    allowed_overlap = _scalar(iou_threshold, 0)
    floor = _scalar(score_threshold, -np.inf)
    low, high = _corners(boxes.astype(np.float64), center_point_box)

    rows: list[tuple[int, int, int]] = []
    for image, label in np.ndindex(scores.shape[:2]):
        selected: list[int] = []
        suppressed = np.zeros(boxes.shape[1], bool)
        for box in np.argsort(-scores[image, label], kind="stable"):
            # The spec leaves open a score that equals the threshold. Here, as in the stock op, it is removed.
            if len(selected) >= limit or (score_threshold is not None and scores[image, label, box] <= floor):
                break
            if not suppressed[box]:
                selected.append(box)
                suppressed |= _iou(low[image], high[image], box) > allowed_overlap
        rows += [(image, label, box) for box in selected]
    return np.array(rows, np.int64).reshape(-1, 3)


def _scalar(value: Array | None, default: float) -> float:
    return default if value is None else float(value.item())


def _corners(boxes: Array, center_point_box: int) -> tuple[Array, Array]:
    """The lowest and the highest corner of each box. Which axis comes first makes no difference to an area."""
    first, second = boxes[..., :2], boxes[..., 2:]
    if center_point_box:
        return first - second / 2, first + second / 2
    return np.minimum(first, second), np.maximum(first, second)


def _iou(low: Array, high: Array, box: int) -> Array:
    """Intersection over union of one box with every box, rounded to float32 like the threshold that it meets."""
    intersections = np.maximum(np.minimum(high, high[box]) - np.maximum(low, low[box]), 0).prod(1)
    areas = (high - low).prod(1)
    unions = areas + areas[box] - intersections
    return np.asarray(intersections / np.where(intersections == 0, 1, unions), np.float32)
