"""BatchNormalization, with the given statistics or with those of the batch."""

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
    spatial: int = 1,
) -> tuple[Array, Array, Array]:
    """(x - mean) / sqrt(variance + epsilon) * scale + bias, each along the channels, or per element if not `spatial`.

    Training normalizes by the batch, and blends its statistics into the running ones.
    """
    wide, others = x.astype(np.float64), (0, *range(2, x.ndim))
    used = (wide.mean(others), wide.var(others)) if training_mode else (mean, variance)
    factor, shift, centre, spread = (
        value.astype(np.float64).reshape((-1, *[1] * (x.ndim - 2)) if spatial else value.shape)
        for value in (scale, bias, *used)
    )
    running_mean, running_variance = (
        (old * float(momentum) + new * (1 - float(momentum))).astype(old.dtype)
        for old, new in zip((mean, variance), used, strict=True)
    )
    y = np.asarray((wide - centre) / np.sqrt(spread + epsilon) * factor + shift).astype(x.dtype)
    return y, running_mean, running_variance
