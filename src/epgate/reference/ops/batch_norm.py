"""BatchNormalization, in inference mode."""

import numpy as np

from epgate.reference.registry import Dissent, op
from epgate.tensors.values import Array

_BLENDS_IN_THE_BATCH = Dissent(
    "Before opset 14, the stock op blends the statistics of the batch into the given ones.",
    lambda call: call.opset < 14,
)


@op("BatchNormalization", dissents=[_BLENDS_IN_THE_BATCH])
def batch_normalization(
    x: Array,
    scale: Array,
    bias: Array,
    mean: Array,
    variance: Array,
    *,
    epsilon: float = 1e-5,
    momentum: float = 0.9,
    training_mode: int = 0,
) -> Array:
    """(x - mean) / sqrt(variance + epsilon) * scale + bias, each along the channels. Only training uses `momentum`."""
    if training_mode:
        raise NotImplementedError("BatchNormalization has a reference only for inference")
    scale, bias, mean, variance = (
        value.astype(np.float64).reshape(-1, *[1] * (x.ndim - 2)) for value in (scale, bias, mean, variance)
    )
    return np.asarray((x - mean) / np.sqrt(variance + epsilon) * scale + bias).astype(x.dtype)
