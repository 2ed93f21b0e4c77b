"""Products and look-ups whose weights have a few bits each, and a scale for each block."""

import numpy as np

from epgate.reference.registry import MICROSOFT, op
from epgate.tensors.values import Array


def unpacked(packed: Array, bits: int) -> Array:
    """The fields of each byte along the last axis, the lowest first."""
    fields = (packed[..., None] >> np.arange(0, 8, bits, dtype=np.uint8)) & (2**bits - 1)
    return np.asarray(fields.reshape(*packed.shape[:-1], packed.shape[-1] * 8 // bits))


@op("MatMulNBits", domain=MICROSOFT)
def matmul_nbits(
    a: Array,
    b: Array,
    scales: Array,
    zero_points: Array | None = None,
    groups: Array | None = None,
    bias: Array | None = None,
    *,
    block_size: int,
    bits: int = 4,
    **sizes: int,
) -> Array:
    """A times the transpose of N rows of K weights. Every `accuracy_level` has this one right answer."""
    columns, inner = sizes["N"], sizes["K"]
    if groups is not None:
        raise NotImplementedError("the schema deprecates `g_idx`, and does not say what it means")
    block_of = np.arange(inner) // block_size
    if zero_points is None:
        zeros = np.array(2.0 ** (bits - 1))
    else:
        rows = zero_points.reshape(columns, -1)
        zeros = (unpacked(rows, bits) if rows.dtype == np.uint8 else rows)[:, block_of].astype(np.float64)
    weights = (unpacked(b.reshape(columns, -1), bits)[:, :inner] - zeros) * scales.reshape(columns, -1)[:, block_of]
    return np.asarray(a.astype(np.float64) @ weights.T + (0 if bias is None else bias)).astype(a.dtype)


@op("GatherBlockQuantized", domain=MICROSOFT)
def gather_block_quantized(
    data: Array,
    indices: Array,
    scales: Array,
    zero_points: Array | None = None,
    *,
    bits: int = 4,
    block_size: int = 128,
    gather_axis: int = 0,
    quantize_axis: int = 1,
) -> Array:
    """Gather, and then the scale and the zero point of each block. Bytes hold fields, and are centred by default."""
    if is_packed := data.dtype == np.uint8:
        data, zero_points = unpacked(data, bits), None if zero_points is None else unpacked(zero_points, bits)
    length = data.shape[quantize_axis]

    def gathered(values: Array, *, by_block: bool) -> Array:
        values = values.take(np.arange(length) // (block_size or length), quantize_axis) if by_block else values
        return np.broadcast_to(values, data.shape).take(indices, gather_axis).astype(np.float64)

    zeros = is_packed * 2 ** (bits - 1) if zero_points is None else gathered(zero_points, by_block=True)
    return np.asarray((gathered(data, by_block=False) - zeros) * gathered(scales, by_block=True)).astype(scales.dtype)
