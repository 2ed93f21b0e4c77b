"""The ops into which ONNX Runtime's optimizer joins a product or a convolution and its neighbours."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from epgate.reference.ops.activations import activated
from epgate.reference.ops.conv import along_channels, convolved
from epgate.reference.ops.conv_transpose import conv_transpose
from epgate.reference.ops.pool import max_pool
from epgate.reference.registry import MICROSOFT, op
from epgate.tensors.values import Array


@op("FusedConv", domain=MICROSOFT)
def fused_conv(
    x: Array,
    w: Array,
    bias: Array | None = None,
    addend: Array | None = None,
    *,
    activation: str = "",
    activation_params: Sequence[float] = (),
    **geometry: Any,
) -> Array:
    """Conv, plus a tensor of its result's shape, and then the activation."""
    y = convolved(x.astype(np.float64), w.astype(np.float64), **geometry)
    y = y + (0 if bias is None else along_channels(bias, x.ndim)) + (0 if addend is None else addend)
    return activated(activation, y, *activation_params).astype(x.dtype)


@op("FusedGemm", domain=MICROSOFT)
def fused_gemm(
    a: Array, b: Array, c: Array | None = None, *, beta: float = 1, activation: str = "", **stated: Any
) -> Array:
    """Gemm, and then the activation."""
    keys = ("activation_alpha", "activation_beta", "activation_gamma")
    parameters = [stated.pop(key) for key in keys if key in stated]
    y = fused_matmul(a.astype(np.float64), b, **stated) + (0 if c is None else float(beta) * c.astype(np.float64))
    return activated(activation, y, *parameters).astype(a.dtype)


@op("TransposeMatMul", domain=MICROSOFT)
@op("FusedMatMul", domain=MICROSOFT)
def fused_matmul(a: Array, b: Array, *, alpha: float = 1, **flags: int) -> Array:
    """`transBatch` moves an operand's first axis behind its batch axes. `trans` then swaps its last two."""

    def operand(x: Array, letter: str) -> Array:
        x = np.moveaxis(x, 0, -2) if flags.get(f"transBatch{letter}") else x
        return (x.mT if flags.get(f"trans{letter}") and x.ndim > 1 else x).astype(np.float64)

    return np.asarray(float(alpha) * (operand(a, "A") @ operand(b, "B"))).astype(a.dtype)


@op("ConvTransposeWithDynamicPads", domain=MICROSOFT)
def conv_transpose_with_pads(
    x: Array, w: Array, pads: Array | None = None, bias: Array | None = None, **geometry: Any
) -> Array:
    return conv_transpose(x, w, bias, pads=() if pads is None else pads.tolist(), **geometry)


@op("NhwcMaxPool", domain=MICROSOFT)
def nhwc_max_pool(x: Array, **geometry: Any) -> Array:
    return np.moveaxis(max_pool(np.moveaxis(x, -1, 1), output_count=1, **geometry)[0], 1, -1)
