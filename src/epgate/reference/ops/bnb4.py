"""ONNX Runtime's MatMulBnb4, whose weights are the 4-bit codes of QLoRA: https://arxiv.org/abs/2305.14314."""

from statistics import NormalDist

import numpy as np

from epgate.reference.registry import MICROSOFT, op
from epgate.tensors.values import Array


def _fp4() -> Array:
    """A sign bit over eight magnitudes, in the order of the bitsandbytes library."""
    magnitudes = np.array([0, 1 / 16, 8, 12, 4, 6, 2, 3]) / 12
    return np.concatenate([magnitudes, -magnitudes])


def _nf4() -> Array:
    """Evenly spaced quantiles of the normal distribution: seven below zero, zero, and eight above."""
    last = 1 - (1 / 30 + 1 / 32) / 2
    shares = [*np.linspace(1 - last, 0.5, 8), *np.linspace(0.5, last, 9)[1:]]
    quantiles = np.array([NormalDist().inv_cdf(share) for share in shares])
    return np.asarray(quantiles / quantiles[-1])


@op("MatMulBnb4", domain=MICROSOFT)
def matmul_bnb4(a: Array, packed: Array, absmax: Array, *, block_size: int, quant_type: int, **sizes: int) -> Array:
    """A times the transpose of an N x K matrix, stored flat, high half of a byte first, with a scale per block."""
    count = sizes["N"] * sizes["K"]
    codes = np.stack([packed >> 4, packed & 15], axis=-1).ravel()[:count]
    weights = ((_nf4() if quant_type else _fp4())[codes] * absmax.repeat(block_size)[:count]).reshape(sizes["N"], -1)
    return np.asarray(a @ (weights.T if sizes.get("transB", 1) else weights)).astype(a.dtype)
