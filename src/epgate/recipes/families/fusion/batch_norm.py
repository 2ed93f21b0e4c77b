"""BatchNormalization, folded into the weights of the Conv or the MatMul before it."""

from collections.abc import Iterator, Sequence

from epgate.recipes.data import Data, floats
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import overridable, tapped

_CHANNELS = 4
_NORM = "y = BatchNormalization <epsilon = 0.125> (r, gamma, beta, mean, variance)"
_PRODUCT = "product = MatMul(x, w)"


def _normalized(
    name: str,
    purpose: str,
    nodes: str,
    x: Sequence[int],
    w: Sequence[int] = (3, _CHANNELS),
    *,
    opset: int = 9,
    outputs: str = "y",
    **more: Data,
) -> Recipe:
    statistics: dict[str, Data] = {key: floats(_CHANNELS) for key in ("gamma", "beta", "mean")}
    statistics["variance"] = floats(_CHANNELS, low=1, high=3)
    return sketch(
        name, purpose, nodes, {"x": floats(*x)}, opset=opset, outputs=outputs, w=floats(*w), **statistics, **more
    )


def _after_conv() -> Iterator[Recipe]:
    image, filters = (2, 2, 3, 4), (_CHANNELS, 2, 2, 2)
    biased = _normalized(
        "conv-batchnorm",
        "A BatchNormalization folds into the filters and the bias of a Conv.",
        f"r = Conv(x, w, bias)  {_NORM}",
        image,
        filters,
        bias=floats(_CHANNELS),
    )
    yield biased.rewritten({"BatchNormalization": 0})
    yield biased.vary(tapped("r"))
    yield biased.vary(overridable("mean", floats(_CHANNELS)))
    yield _normalized(
        "conv-batchnorm-bias-omitted",
        "A Conv whose bias has an empty name gains one from a BatchNormalization.",
        f'r = Conv(x, w, "")  {_NORM}',
        image,
        filters,
    )
    yield _normalized(
        "conv-batchnorm-shared-filters",
        "Folding a BatchNormalization leaves the filters as they were for another Conv.",
        f"r = Conv(x, w)  {_NORM}  other = Conv <strides = [1, 2]> (x, w)",
        image,
        filters,
        outputs="y, other",
    )
    yield _normalized(
        "conv-batchnorm-grouped-1d",
        "A BatchNormalization scales each filter of a grouped Conv over a sequence.",
        f"r = Conv <group = 2> (x, w)  {_NORM}",
        (2, 4, 5),
        (_CHANNELS, 2, 3),
    )


def _after_matmul() -> Iterator[Recipe]:
    plain = _normalized(
        "matmul-batchnorm",
        "A MatMul and a BatchNormalization of its columns make one Gemm.",
        f"r = MatMul(x, w)  {_NORM}",
        (5, 3),
    )
    yield plain.rewritten({"BatchNormalization": 0})
    yield plain.vary(overridable("w", floats(3, _CHANNELS)))
    reshaped = f"{_PRODUCT}  r = Reshape(product, shape)  {_NORM}"
    yield _normalized(
        "matmul-batchnorm-batch-flattened",
        "A MatMul of a batch of matrices is no Gemm, though a Reshape flattens its result.",
        reshaped,
        (3, 2, 3),
        shape=[6, _CHANNELS],
    ).stating(upstream=("https://github.com/microsoft/onnxruntime/issues/22512",), fixed_by=(22762,))
    yield _normalized(
        "matmul-batchnorm-rank3",
        "At rank 3 the channels of a BatchNormalization are the rows of the product.",
        f"r = MatMul(x, w)  {_NORM}",
        (2, _CHANNELS, 3),
    )
    yield _normalized(
        "matmul-batchnorm-transposed",
        "After a Transpose the channels are the rows of a square product, not its columns.",
        f"{_PRODUCT}  r = Transpose <perm = [1, 0]> (product)  {_NORM}",
        (_CHANNELS, 3),
    )
    yield _normalized(
        "matmul-batchnorm-regrouped",
        "A Reshape can put other elements in a channel than those of one column.",
        reshaped,
        (6, 3),
        shape=[2, _CHANNELS, 3],
    )
    kept = _normalized(
        "matmul-batchnorm-reshaped",
        "A Reshape that keeps the columns as channels passes on the product unnormalized.",
        reshaped,
        (5, 3),
        shape=[5, _CHANNELS, 1],
    )
    yield kept
    yield kept.vary(tapped("r"))


def _beside_others() -> Iterator[Recipe]:
    yield sketch(
        "batch-norm-of-matmul-beside-gemm",
        "A Transpose that a Gemm takes over is still needed by the product beside it.",
        """at = Transpose(a)  z = Gemm(at, b, mean)
        r = MatMul(at, w)  y = BatchNormalization(r, scale, bias, mean, var)""",
        {"a": floats(3, 4), "b": floats(3, 2)},
        outputs="y, z",
        w=floats(3, 2),
        scale=[0.5, 2.0],
        bias=[-0.5, 1.0],
        mean=[0.25, -1.0],
        var=[4.0, 0.25],
    )
    yield sketch(
        "batch-norm-fed-scale",
        "The scale of a BatchNormalization may be fed.",
        "y = BatchNormalization(x, scale, bias, mean, variance)",
        {"x": floats(1, 2, 3), "scale": floats(2)},
        bias=floats(2),
        mean=floats(2),
        variance=floats(2, low=0.5),
    )


def recipes() -> Iterator[Recipe]:
    yield from _after_conv()
    yield from _after_matmul()
    yield from _beside_others()
