"""Scalers, linear classifiers and support vector machines. Whatever their input, they give float32."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from epgate.reference.ops.tree import transformed
from epgate.reference.registry import ML, Dissent, op
from epgate.tensors.values import Array

_KEEPS_TYPE = Dissent(
    "The stock op computes and answers in the type of its input.", lambda call: call.inputs[0].dtype != np.float32
)


@op("Scaler", domain=ML, dissents=[_KEEPS_TYPE])
def scaler(x: Array, *, offset: Sequence[float], scale: Sequence[float]) -> Array:
    return np.asarray((x.astype(np.float64) - offset) * scale).astype(np.float32)


@op("Normalizer", domain=ML, dissents=[_KEEPS_TYPE])
def normalizer(x: Array, *, norm: str = "MAX") -> Array:
    """Each row over its norm. A row whose norm is 0 stays."""
    wide = x.astype(np.float64)
    norms = np.linalg.norm(wide, {"MAX": np.inf, "L1": 1, "L2": 2}[norm], axis=-1, keepdims=True)
    return np.asarray(wide / np.where(norms, norms, 1)).astype(np.float32)


@op("FeatureVectorizer", domain=ML, dissents=[_KEEPS_TYPE])
def feature_vectorizer(*inputs: Array, inputdimensions: Sequence[int]) -> Array:
    """The inputs side by side, each cut or padded with zeros to its stated width."""
    pairs = zip(inputs, inputdimensions, strict=True)
    return np.hstack([np.pad(x.reshape(len(x), -1), [(0, 0), (0, width)])[:, :width] for x, width in pairs]).astype(
        np.float32
    )


def _labels(stated: Mapping[str, Any]) -> Array:
    strings = stated.get("classlabels_strings")
    return np.array(strings, object) if strings else np.array(stated["classlabels_ints"], np.int64)


@op("LinearClassifier", domain=ML, dissents=[_KEEPS_TYPE])
def linear_classifier(
    x: Array, *, coefficients: Sequence[float], intercepts: Sequence[float], post_transform: str = "NONE", **stated: Any
) -> tuple[Array, Array]:
    """One row of coefficients for each class. With a single row, the two scores are its margin, negated and not."""
    scores = x.astype(np.float64) @ np.reshape(coefficients, (len(intercepts), -1)).T + intercepts
    scores = np.hstack([-scores, scores]) if len(intercepts) == 1 else scores
    return _labels(stated)[scores.argmax(1)], transformed(scores, post_transform).astype(np.float32)


@op(
    "SVMClassifier",
    domain=ML,
    dissents=[
        _KEEPS_TYPE,
        Dissent("The stock op's probabilities are not libsvm's.", lambda call: "prob_a" in call.attributes),
    ],
)
def svm_classifier(
    x: Array,
    *,
    support_vectors: Sequence[float],
    vectors_per_class: Sequence[int],
    coefficients: Sequence[float],
    rho: Sequence[float],
    kernel_params: Sequence[float],
    kernel_type: str = "LINEAR",
    prob_a: Sequence[float] = (),
    prob_b: Sequence[float] = (),
    **stated: Any,
) -> tuple[Array, Array]:
    """As in libsvm, each pair of three or more classes has a margin and a vote. The first with the most votes wins."""
    count, (gamma, shift, degree) = len(vectors_per_class), map(float, kernel_params)
    rows, vectors = x.astype(np.float64), np.reshape(support_vectors, (sum(vectors_per_class), -1))
    dots, squares = rows @ vectors.T, np.square(rows[:, None] - vectors).sum(-1)
    kernels = {
        "LINEAR": dots,
        "POLY": (gamma * dots + shift) ** degree,
        "RBF": np.exp(-gamma * squares),
        "SIGMOID": np.tanh(gamma * dots + shift),
    }
    owner, weights = np.repeat(range(count), vectors_per_class), np.reshape(coefficients, (count - 1, -1))
    first, second = np.triu_indices(count, 1)
    pair_weights = weights[second - 1] * (owner == first[:, None]) + weights[first] * (owner == second[:, None])
    margins = kernels[kernel_type] @ pair_weights.T + rho
    votes = np.eye(count)[np.where(margins > 0, first, second)].sum(1)
    if len(prob_a):
        margins = np.array([_coupled(odds, count) for odds in 1 / (1 + np.exp(margins * prob_a + prob_b))])
    return _labels(stated)[votes.argmax(1)], margins.astype(np.float32)


def _coupled(of_pairs: Array, count: int) -> Array:
    """The probabilities that best fit those of the pairs: method 2 of Wu, Lin and Weng (2004), solved exactly."""
    first, second = np.triu_indices(count, 1)
    beats = np.zeros((count, count))
    beats[first, second], beats[second, first] = of_pairs, 1 - of_pairs
    weights = np.linalg.solve(np.diag(np.square(beats).sum(0)) - beats * beats.T + 1, np.ones(count))
    return np.asarray(weights / weights.sum())
