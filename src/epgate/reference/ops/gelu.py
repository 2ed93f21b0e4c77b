"""Erf, Gelu, and ONNX Runtime's contrib ops of the same kind.

Gelu is x times the normal distribution function of x. The spec writes that function as (1 + erf) / 2, or about
(1 + tanh) / 2. Both sums cancel where x is negative, so each is computed here by an identity that does not.
"""

import math

import numpy as np

from epgate.reference.registry import MICROSOFT, op
from epgate.tensors.values import Array

_erf = np.vectorize(math.erf, otypes=[np.float64])
_erfc = np.vectorize(math.erfc, otypes=[np.float64])


def _times_sigmoid(x: Array, argument: Array) -> Array:
    return np.asarray(x / (1 + np.exp(-argument)))


def _erf_gelu(x: Array) -> Array:
    """1 + erf(u) is erfc(-u)."""
    return np.asarray(0.5 * x * _erfc(-x / math.sqrt(2)))


def _tanh_gelu(x: Array) -> Array:
    """(1 + tanh(u)) / 2 is sigmoid(2u)."""
    return _times_sigmoid(x, 2 * math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))


@op("Erf")
def erf(x: Array) -> Array:
    return np.asarray(_erf(x.astype(np.float64))).astype(x.dtype)


@op("Gelu", domain=MICROSOFT)
@op("Gelu")
def gelu(x: Array, *, approximate: str = "none") -> Array:
    """0.5 * x * (1 + erf(x / sqrt(2))), or 0.5 * x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3)))."""
    formula = {"none": _erf_gelu, "tanh": _tanh_gelu}[approximate]
    return formula(x.astype(np.float64)).astype(x.dtype)


@op("BiasGelu", domain=MICROSOFT)
def bias_gelu(x: Array, bias: Array) -> Array:
    """The erf Gelu of x + bias."""
    return _erf_gelu(x.astype(np.float64) + bias.astype(np.float64)).astype(x.dtype)


@op("FastGelu", domain=MICROSOFT)
def fast_gelu(x: Array, bias: Array | None = None) -> Array:
    """The tanh Gelu of x + bias. Its documentation gives the same constants, multiplied out to six places."""
    addend = 0 if bias is None else bias.astype(np.float64)
    return _tanh_gelu(x.astype(np.float64) + addend).astype(x.dtype)


@op("QuickGelu", domain=MICROSOFT)
def quick_gelu(x: Array, *, alpha: float = 1.702) -> Array:
    """x * sigmoid(alpha * x)."""
    wide = x.astype(np.float64)
    return _times_sigmoid(wide, float(alpha) * wide).astype(x.dtype)
