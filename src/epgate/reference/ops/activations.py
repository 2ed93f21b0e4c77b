"""Activations by name, as fused and recurrent ops take them, and the experimental ops that are one."""

from collections.abc import Callable

import numpy as np

from epgate.reference.registry import op
from epgate.tensors.values import Array

_Formula = Callable[..., Array]

ACTIVATIONS: dict[str, tuple[_Formula, tuple[float, ...]]] = {
    "Affine": (lambda x, alpha, beta: alpha * x + beta, (1, 0)),
    "Clip": (np.clip, (-np.inf, np.inf)),
    "Elu": (lambda x, alpha: np.where(x < 0, alpha * np.expm1(x), x), (1,)),
    "HardSigmoid": (lambda x, alpha, beta: np.clip(alpha * x + beta, 0, 1), (0.2, 0.5)),
    "LeakyRelu": (lambda x, alpha: np.where(x < 0, alpha * x, x), (0.01,)),
    "ParametricSoftplus": (lambda x, alpha, beta: alpha * np.logaddexp(beta * x, 0), (1, 1)),
    "Relu": (lambda x: np.maximum(x, 0), ()),
    "ScaledTanh": (lambda x, alpha, beta: alpha * np.tanh(beta * x), (1, 1)),
    "Selu": (lambda x, alpha, gamma: gamma * np.where(x < 0, alpha * np.expm1(x), x), (1.6732632, 1.050701)),
    "Sigmoid": (lambda x: 1 / (1 + np.exp(-x)), ()),
    "Softplus": (lambda x: np.logaddexp(x, 0), ()),
    "Softsign": (lambda x: x / (1 + np.abs(x)), ()),
    "Tanh": (np.tanh, ()),
    "ThresholdedRelu": (lambda x, alpha: np.where(x > alpha, x, 0), (1,)),
}
"""The formula of each, and the defaults of its parameters."""


def activated(name: str, x: Array, *parameters: float) -> Array:
    """In float64. An empty name is no activation."""
    if not name:
        return x.astype(np.float64)
    formula, defaults = ACTIVATIONS[name]
    return np.asarray(formula(x.astype(np.float64), *map(float, parameters), *defaults[len(parameters) :]))


@op("Affine")
def affine(x: Array, *, alpha: float = 1, beta: float = 0) -> Array:
    return activated("Affine", x, alpha, beta).astype(x.dtype)


@op("Scale")
def scaled(x: Array, *, scale: float = 1) -> Array:
    return affine(x, alpha=scale)


@op("ParametricSoftplus")
def parametric_softplus(x: Array, *, alpha: float, beta: float) -> Array:
    return activated("ParametricSoftplus", x, alpha, beta).astype(x.dtype)


@op("ScaledTanh")
def scaled_tanh(x: Array, *, alpha: float, beta: float) -> Array:
    return activated("ScaledTanh", x, alpha, beta).astype(x.dtype)
