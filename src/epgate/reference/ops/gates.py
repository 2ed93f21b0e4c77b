"""ONNX Runtime's contrib ops for the gates, the streams and the routers of recent language models."""

import math

import numpy as np

from epgate.reference.ops.activations import activated
from epgate.reference.registry import MICROSOFT, op
from epgate.tensors.values import Array


def _rms(x: Array, epsilon: float) -> Array:
    wide = x.astype(np.float64)
    return np.asarray(wide / np.sqrt(np.square(wide).mean(-1, keepdims=True) + float(epsilon)))


def _branches(x: Array, count: int) -> Array:
    """Streams with an axis for the branches, which flattened ones lack."""
    return (x.reshape(*x.shape[:-1], count, -1) if count else x).astype(np.float64)


def _per_branch(gates: Array, streams: Array) -> Array:
    """Gates for each branch, or for each of its features, shaped to broadcast against the streams."""
    return gates.astype(np.float64).reshape(*streams.shape[:-1], -1)


@op("BranchwiseRMSNorm", domain=MICROSOFT)
def branchwise_rms_norm(x: Array, scale: Array | None = None, *, epsilon: float = 1e-5, num_branches: int = 0) -> Array:
    y = _rms(_branches(x, num_branches), epsilon)
    return (
        (y if scale is None else y * scale.astype(np.float64).reshape(-1, y.shape[-1])).reshape(x.shape).astype(x.dtype)
    )


@op("GatedRMSNorm", domain=MICROSOFT)
def gated_rms_norm(x: Array, scale: Array, gate: Array, *, activation: str = "silu", epsilon: float = 1e-5) -> Array:
    """Each group of as many values as the scale has is normalized, and multiplied by its activated gate."""
    y = (_rms(x.reshape(-1, len(scale)), epsilon) * scale.astype(np.float64)).reshape(x.shape)
    return np.asarray(y * activated("Sigmoid", gate) * (1 if activation == "sigmoid" else gate)).astype(x.dtype)


@op("GatedAdd", domain=MICROSOFT)
def gated_add(x: Array, y: Array, gate: Array) -> Array:
    """The product is rounded to the type before it is added."""
    return np.asarray(x + y * gate)


@op("ScaledSiLU", domain=MICROSOFT)
def scaled_silu(x: Array, scale: Array | None = None, *, alpha: float = 1) -> Array:
    """Each of the three steps is rounded to the type."""
    z = (x.astype(np.float64) * float(alpha if scale is None else scale.item())).astype(x.dtype)
    return np.asarray(z * activated("Sigmoid", z).astype(x.dtype))


@op("LinearAttentionGate", domain=MICROSOFT)
def linear_attention_gate(a: Array, bias: Array, scale: Array, b: Array | None = None) -> tuple[Array, ...]:
    decay = scale * activated("Softplus", a.astype(np.float64) + bias)
    return decay.astype(a.dtype), *([] if b is None else [activated("Sigmoid", b).astype(a.dtype)])


@op("EngramGate", domain=MICROSOFT)
def engram_gate(
    key: Array,
    query: Array,
    value: Array,
    key_scale: Array,
    query_scale: Array,
    scale: Array | None = None,
    *,
    epsilon: float = 1e-5,
) -> tuple[Array, ...]:
    """The value, gated by the signed root of the normalized key's and query's product. Then its own norm."""
    products = _rms(key, epsilon) * key_scale * _rms(query, epsilon) * query_scale
    dot = products.sum(-1, keepdims=True) / math.sqrt(key.shape[-1])
    y = activated("Sigmoid", np.sign(dot) * np.sqrt(np.maximum(np.abs(dot), 1e-6))) * value[:, :, None]
    return y.astype(key.dtype), *([] if scale is None else [(_rms(y, epsilon) * scale).astype(key.dtype)])


@op("HyperConnectionPreMix", domain=MICROSOFT)
def pre_mix(x: Array, gates: Array, *, num_branches: int = 0, reduction_scale: float = 1) -> Array:
    streams = _branches(x, num_branches)
    return np.asarray((streams * _per_branch(gates, streams)).sum(-2) * float(reduction_scale)).astype(x.dtype)


@op("HyperConnectionPostMix", domain=MICROSOFT)
def post_mix(x: Array, block: Array, gates: Array, mix: Array | None = None, *, num_branches: int = 0) -> Array:
    streams = _branches(x, num_branches)
    mixed = streams if mix is None else mix.astype(np.float64).mT @ streams
    y = mixed + _per_branch(gates, streams) * block.astype(np.float64)[..., None, :]
    return np.asarray(y).reshape(x.shape).astype(x.dtype)


@op("MoEGroupRouter", domain=MICROSOFT)
def group_router(
    logits: Array,
    bias: Array,
    *,
    top_k: int,
    n_group: int = 1,
    topk_group: int = 1,
    group_topk: int = 2,
    router_sentinel: float = -10000,
) -> Array:
    """The log of the sigmoid for the best experts of the best groups, and the sentinel for the others."""
    scores = activated("Sigmoid", logits).reshape(-1, n_group, logits.shape[-1] // n_group)
    biased = scores + bias.reshape(n_group, -1)
    group_ranks = (-np.sort(biased)[..., -group_topk:].sum(-1)).argsort().argsort()
    eligible = np.where(group_ranks[..., None] < topk_group, biased, -np.inf).reshape(len(scores), -1)
    is_chosen = (-eligible).argsort().argsort() < top_k
    return np.where(is_chosen, np.log(np.maximum(scores.reshape(is_chosen.shape), 1e-20)), router_sentinel).astype(
        logits.dtype
    )
