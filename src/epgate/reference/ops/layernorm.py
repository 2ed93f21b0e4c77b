"""Layer and RMS normalization, and ONNX Runtime's contrib ops that add a skip connection first."""

from collections.abc import Sequence

import numpy as np

from epgate.reference.registry import MICROSOFT, Dissent, op
from epgate.tensors.values import Array

_SQUARES_IN_HALF = Dissent(
    "it squares float16 values in float16, where they overflow; the spec does the first stage in the stash type",
    lambda call: call.inputs[0].dtype == np.float16 and np.abs(call.inputs[0]).max(initial=0) > 255,
)


def _wide(value: Array | None) -> Array:
    """An omitted addend counts as zero."""
    return np.zeros(()) if value is None else value.astype(np.float64)


def _normalize(x: Array, axis: int, epsilon: float, *, centre: bool) -> tuple[Array, Array, Array]:
    """The normalized values, the mean and the inverse deviation, over the axes from `axis` on."""
    axes = tuple(range(axis % x.ndim, x.ndim))
    mean = x.mean(axes, keepdims=True) * centre
    inverse_deviation = 1 / np.sqrt(np.square(x - mean).mean(axes, keepdims=True) + float(epsilon))
    return (x - mean) * inverse_deviation, mean, inverse_deviation


@op("LayerNormalization", dissents=[_SQUARES_IN_HALF])
def layer_normalization(
    x: Array, scale: Array, bias: Array | None = None, *, axis: int = -1, epsilon: float = 1e-5, stash_type: int = 1
) -> tuple[Array, Array, Array]:
    """(x - mean) / sqrt(variance + epsilon) * scale + bias. The two statistics are float32, the only stash type."""
    normalized, mean, inverse_deviation = _normalize(_wide(x), axis, epsilon, centre=True)
    y = normalized * _wide(scale) + _wide(bias)
    return y.astype(x.dtype), mean.astype(np.float32), inverse_deviation.astype(np.float32)


@op("RMSNormalization", dissents=[_SQUARES_IN_HALF])
def rms_normalization(x: Array, scale: Array, *, axis: int = -1, epsilon: float = 1e-5, stash_type: int = 1) -> Array:
    """x / sqrt(mean(x * x) + epsilon) * scale, in the type of the scale."""
    normalized, _, _ = _normalize(_wide(x), axis, epsilon, centre=False)
    return (normalized * _wide(scale)).astype(scale.dtype)


def _skip_normalization(
    x: Array, skip: Array, gamma: Array, beta: Array | None, bias: Array | None, epsilon: float, *, centre: bool
) -> tuple[Array, Array, Array, Array]:
    total = _wide(x) + _wide(skip) + _wide(bias)
    normalized, mean, inverse_deviation = _normalize(total, -1, epsilon, centre=centre)
    y = normalized * _wide(gamma) + _wide(beta)
    return y.astype(x.dtype), mean.astype(np.float32), inverse_deviation.astype(np.float32), total.astype(x.dtype)


@op("SkipLayerNormalization", domain=MICROSOFT)
def skip_layer_normalization(
    x: Array, skip: Array, gamma: Array, beta: Array | None = None, bias: Array | None = None, *, epsilon: float = 1e-12
) -> tuple[Array, Array, Array, Array]:
    """Normalizes x + skip + bias over the last axis. The fourth output is that sum."""
    return _skip_normalization(x, skip, gamma, beta, bias, epsilon, centre=True)


@op("SkipSimplifiedLayerNormalization", domain=MICROSOFT)
def skip_simplified_layer_normalization(
    x: Array, skip: Array, gamma: Array, bias: Array | None = None, *, epsilon: float = 1e-12
) -> tuple[Array, Array, Array, Array]:
    """Divides x + skip + bias by its root mean square. There is no beta, so the bias is the fourth input."""
    return _skip_normalization(x, skip, gamma, None, bias, epsilon, centre=False)


@op("SimplifiedLayerNormalization")
def simplified_layer_normalization(
    x: Array, scale: Array, *, axis: int = -1, epsilon: float = 1e-5, stash_type: int = 1
) -> tuple[Array, Array]:
    """RMSNormalization, as ORT has had it in the default domain since before ONNX. It gives the inverse root too."""
    normalized, _, inverse_root = _normalize(_wide(x), axis, epsilon, centre=False)
    return (normalized * _wide(scale)).astype(scale.dtype), inverse_root.astype(np.float32)


@op(
    "MeanVarianceNormalization",
    dissents=[Dissent("The stock op has only the attributes of opset 9.", lambda call: call.opset < 9)],
)
def mean_variance_normalization(
    x: Array, *, axes: Sequence[int] = (0, 2, 3), across_channels: int = 0, normalize_variance: int = 1
) -> Array:
    """The last two attributes are those of the experimental op before opset 9."""
    over = (0, 1, 2, 3) if across_channels else tuple(axes)
    centred = _wide(x) - _wide(x).mean(over, keepdims=True)
    deviation = np.sqrt(np.square(centred).mean(over, keepdims=True)) + 1e-9 if normalize_variance else 1
    return np.asarray(centred / deviation).astype(x.dtype)
