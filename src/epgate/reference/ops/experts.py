"""ONNX Runtime's mixtures of experts, MoE and QMoE: each token goes through the k experts that it scores highest."""

from collections.abc import Callable
from typing import Any

import numpy as np

from epgate.reference.ops.gelu import quick_gelu
from epgate.reference.ops.nbits import unpacked
from epgate.reference.registry import MICROSOFT, op
from epgate.tensors.values import Array


def _swiglu(
    projected: Array,
    *,
    swiglu_fusion: int,
    activation_alpha: float = 1.0,
    activation_beta: float = 0.0,
    swiglu_limit: float = np.inf,
) -> Array:
    """The gate and the linear part are interleaved (fusion 1) or concatenated (fusion 2)."""
    gate, linear = (projected[0::2], projected[1::2]) if swiglu_fusion == 1 else np.split(projected, 2)
    gated = quick_gelu(np.minimum(gate, swiglu_limit), alpha=activation_alpha)
    return np.asarray(gated * (np.clip(linear, -swiglu_limit, swiglu_limit) + activation_beta))


@op("MoE", domain=MICROSOFT)
def moe(
    x: Array,
    router: Array,
    weights1: Array,
    bias1: Array | None,
    weights2: Array,
    bias2: Array | None = None,
    *,
    k: int = 1,
    activation_type: str = "relu",
    normalize_routing_weights: int = 0,
    **swiglu: Any,
) -> Array:
    """The mean of the chosen experts' outputs.

    The schema does not say whether the router gives probabilities or logits. That makes no difference only where the
    weights are normalized and the chosen experts score alike, so nothing else has a reference.
    """
    activations: dict[str, Callable[[Array], Array]] = {
        "identity": lambda z: z,
        "relu": lambda z: np.maximum(z, 0),
        "silu": lambda z: quick_gelu(z, alpha=1),
        "swiglu": lambda z: _swiglu(z, **swiglu),
    }
    activate = activations[activation_type]

    def through(expert: int, token: Array) -> Array:
        inner = activate(weights1[expert] @ token + (0 if bias1 is None else bias1[expert]))
        return np.asarray(weights2[expert] @ inner + (0 if bias2 is None else bias2[expert]))

    rows = []
    for token, scores in zip(x.reshape(-1, x.shape[-1]).astype(np.float64), router, strict=True):
        chosen = np.flatnonzero(scores == scores.max())
        if len(chosen) != k or not normalize_routing_weights:
            raise NotImplementedError("the schema does not say how to weigh experts that score differently")
        rows.append(np.mean([through(expert, token) for expert in chosen.tolist()], axis=0))
    return np.reshape(rows, x.shape).astype(x.dtype)


def _dequantized(packed: Array, scales: Array, bits: int) -> Array:
    """The zero point is the middle level, and a scale covers a row or a block."""
    levels = unpacked(packed, bits)
    blocks = levels.reshape(*scales.shape, -1).astype(np.float64) - 2 ** (bits - 1)
    return np.asarray(blocks * scales[..., None]).reshape(*packed.shape[:2], -1)


@op("QMoE", domain=MICROSOFT)
def quantized_moe(
    x: Array,
    router: Array,
    packed1: Array,
    scales1: Array,
    bias1: Array | None,
    packed2: Array,
    scales2: Array,
    bias2: Array | None = None,
    *,
    expert_weight_bits: int = 4,
    block_size: int = 0,
    **attributes: Any,
) -> Array:
    """MoE on the dequantized weights. The shapes of the scales already tell `block_size`."""
    weights1 = _dequantized(packed1, scales1, expert_weight_bits)
    weights2 = _dequantized(packed2, scales2, expert_weight_bits)
    return moe(x, router, weights1, bias1, weights2, bias2, **attributes)
