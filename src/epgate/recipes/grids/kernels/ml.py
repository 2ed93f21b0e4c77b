"""The ops of `ai.onnx.ml`, but for its trees."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, floats
from epgate.recipes.grids.graphs import Attribute
from epgate.recipes.grids.kernels._table import ML, Table
from epgate.recipes.grids.kernels._target import Choices, Form, Target
from epgate.tensors.values import Array

recipes = Table()

_LISTS = {"float32": "floats", "int64": "int64s", "string": "strings"}
_TRANSFORMS = ["NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO"]


def _rows(k: Target, width: int = 4) -> list[dict[str, Data]]:
    return [{"x": k.numbers(rows, width), "vector": k.numbers(width)} for rows in (5, 1)]


def _listed(count: int, seed: str, scale: float = 1) -> list[float]:
    return [scale * value for value in floats(count).sample(seed).tolist()]


def _labels(dtype: str, *numbers: int) -> Array:
    return (
        np.array([f"n{number}" + " and so forth, at length" * (number % 2) for number in numbers], object)
        if dtype == "string"
        else np.array(numbers, dtype)
    )


@recipes.of("ArrayFeatureExtractor", domain=ML)
def _extract(k: Target) -> Iterator[Form]:
    yield Form("", "for columns that repeat", {"y": k.call("x", "columns")}, _rows(k), {"columns": [3, 0, 3]})


@recipes.of("Binarizer Normalizer Scaler", domain=ML)
def _columnwise(k: Target) -> Iterator[Form]:
    if k.op == "Scaler":
        nodes = {
            "each": k.call("x", offset=_listed(4, "offset"), scale=_listed(4, "scale")),
            "all": k.call("x", offset=[0.5], scale=[-2.0]),
        }
    else:
        nodes = k.each("x", **({"norm": ["MAX", "L1", "L2"]} if k.op == "Normalizer" else {"threshold": [None, 1.0]}))
    # The spec does not say whether MAX means the largest value or the largest magnitude.
    feeds = (
        [{"x": k.numbers(*shape, low=0.25, high=2.25)} for shape in ((5, 19), (1, 3), (2, 1))]
        if k.op == "Normalizer"
        else _rows(k)
    )
    yield Form("", "for each attribute", nodes, feeds, tolerance=1e-5)


@recipes.of("Imputer", domain=ML)
def _impute(k: Target) -> Iterator[Form]:
    kind, cast = ("float", float) if k.is_float else ("int64", int)
    choices: Choices = {
        f"imputed_value_{kind}s": [[cast(9)], list(map(cast, (5, 6, 7)))],
        f"replaced_value_{kind}": [cast(1), *[np.nan] * k.is_float],
    }
    nodes = k.each("x", **choices)
    yield Form(
        "",
        "with one value and with one for each column",
        nodes,
        [{"x": k.array([[1, 2, 1], [0, 1, np.nan if k.is_float else 3]])}],
    )


@recipes.of("FeatureVectorizer", by="T1", domain=ML)
def _vectorize(k: Target) -> Iterator[Form]:
    nodes = k.each("x", "z", inputdimensions=[[4, 2], [3, 5]])
    yield Form("", "as it cuts and pads its inputs", nodes, [{"x": k.numbers(3, 4), "z": k.numbers(3, 2)}])


@recipes.of("OneHotEncoder", domain=ML)
def _encode(k: Target) -> Iterator[Form]:
    categories = _labels("string" if k.dtype == "string" else "int64", 7, 1, 4).tolist()
    node = k.call("x", **{"cats_strings" if k.dtype == "string" else "cats_int64s": categories})
    yield Form(
        "", "for known and unknown categories", {"y": node}, [{"x": _labels(k.dtype, 1, 4, 9, 7, 7, 1).reshape(2, 3)}]
    )


@recipes.of("CategoryMapper LabelEncoder", by="T1 T2", domain=ML)
def _look_up(k: Target) -> Iterator[Form]:
    feeds = [{"x": _labels(k.dtype, *range(60)).reshape(2, 30)}]
    if k.opset == 1:
        if k.dtype == k.other:
            return
        names, other = (
            _labels("string", 2, 0, 1).tolist(),
            {"default_int64": 7} if k.dtype == "string" else {"default_string": "?"},
        )
        table = (
            {"classes_strings": names} if k.op == "LabelEncoder" else {"cats_strings": names, "cats_int64s": [1, 0, 2]}
        )
        yield Form("", "for known and unknown keys", {"y": k.call("x", **table, **other)}, feeds)
        return
    keys, values, default = (
        _labels(k.dtype, 2, 0, 1, *range(10, 50)),
        _labels(k.other, 20, 30, 10, *range(60, 100)),
        _labels(k.other, 5),
    )
    nodes = {}
    if k.dtype in _LISTS and k.other in _LISTS:
        lists = {f"keys_{_LISTS[k.dtype]}": keys.tolist(), f"values_{_LISTS[k.other]}": values.tolist()}
        nodes = {
            "listed": k.call("x", **lists),
            "with_default": k.call("x", **lists, **{f"default_{_LISTS[k.other][:-1]}": default.item()}),
        }
    nodes |= {"y": k.call("x", keys_tensor=keys, values_tensor=values, default_tensor=default)} if k.opset >= 4 else {}
    yield Form("", "for known and unknown keys", nodes, feeds)


def _map(k: Target) -> tuple[dict[str, str], list[dict[str, Data]], str]:
    """The type of a map in ONNX text, data sets of it, and the type of its keys."""
    key, value = k.dtype.split("-")
    words = {"float32": "float", "float64": "double"}
    values = np.array([3, 8, 5]).astype(str).astype(object) if value == "string" else np.array([3, 8, 5], value)
    pairs = zip(_labels(key, 4, 0, 2).tolist(), (values[at, ...] for at in range(3)), strict=True)
    return {"x": f"map({key}, {words.get(value, value)})"}, [{"x": dict(pairs)}], key


@recipes.of("DictVectorizer", by="T1", domain=ML, neighbours=False)
def _from_map(k: Target) -> Iterator[Form]:
    types, feeds, key = _map(k)
    if not k.dtype.endswith("float32"):  # Python can feed no other map
        return
    yield Form(
        "",
        "where a word is absent",
        {"y": k.call("x", **{f"{key}_vocabulary": _labels(key, 0, 1, 2, 4).tolist()})},
        feeds,
        types=types,
    )


@recipes.of("CastMap", by="T1", domain=ML, neighbours=False)
def _cast_map(k: Target) -> Iterator[Form]:
    """Python can feed only a map of floats, and how a float is written as a string is left open."""
    if not k.dtype.endswith("float32"):
        return
    types, feeds, _ = _map(k)
    nodes = k.each("x", cast_to=["TO_FLOAT", "TO_INT64"], map_form=["DENSE", "SPARSE"], max_map=[6])
    yield Form("", "dense and sparse", nodes, feeds, types=types)


@recipes.of("ZipMap", by="", domain=ML, neighbours=False)
def _zip(k: Target) -> Iterator[Form]:
    for name, key in (("", "int64"), ("strings", "string")):
        node = k.call("x", **{f"classlabels_{key}s": _labels(key, 7, 1, 4, 2).tolist()})
        yield Form(name, f"for labels of {key}", {"y": node}, _rows(k), types={"y": f"seq(map({key}, float))"})


@recipes.of("LinearRegressor", domain=ML)
def _regress(k: Target) -> Iterator[Form]:
    nodes = {
        f"targets_{count}": k.call(
            "x", targets=count, coefficients=_listed(4 * count, "w"), intercepts=_listed(count, "b")
        )
        for count in (1, 3)
    }
    yield Form("", "for one target and for several", nodes, _rows(k))


def _classes(k: Target, count: int) -> dict[str, Attribute]:
    return {
        "classlabels_strings" if k.other == "string" else "classlabels_ints": _labels(
            k.other, *range(10, 10 + count)
        ).tolist()
    }


@recipes.of("LinearClassifier", by="T1 T2", domain=ML)
def _classify(k: Target) -> Iterator[Form]:
    for name, count in (("", 3), ("binary", 2)):
        stated = {
            "coefficients": _listed(4 * count, "w", 0.25),
            "intercepts": _listed(count, "b"),
            **_classes(k, count),
        }
        nodes = k.each(
            "x",
            gives=("label", "scores"),
            post_transform=_TRANSFORMS,
            **{key: [value] for key, value in stated.items()},
        )
        yield Form(name, f"for {count} classes, with each transform", nodes, _rows(k), tolerance=1e-5)


_KERNELS: Choices = {
    "kernel_type": ["LINEAR", "POLY", "RBF", "SIGMOID"],
    "kernel_params": [[0.125, 0.5, 2.0]],
}


@recipes.of("SVMRegressor", domain=ML)
def _support_regress(k: Target) -> Iterator[Form]:
    nodes = k.each(
        "x",
        n_supports=[3],
        support_vectors=[_listed(12, "v")],
        coefficients=[_listed(3, "w")],
        rho=[[0.25]],
        **_KERNELS,
    )
    nodes |= {"linear": k.call("x", coefficients=_listed(4, "w"), rho=[0.25], kernel_params=[0.0, 0.0, 1.0])}
    yield Form("", "with each kernel", nodes, _rows(k))


@recipes.of("SVMClassifier", by="T1 T2", domain=ML)
def _support_classify(k: Target) -> Iterator[Form]:
    stated = {
        "vectors_per_class": [2, 1, 2],
        "support_vectors": _listed(20, "v", 0.25),
        "coefficients": _listed(10, "w"),
        "rho": _listed(3, "rho", 0.25),
    }
    fixed: Choices = {key: [value] for key, value in (stated | _classes(k, 3)).items()}
    yield Form(
        "", "with each kernel", k.each("x", gives=("label", "scores"), **fixed, **_KERNELS), _rows(k), tolerance=2e-5
    )
    nodes = k.each(
        "x",
        gives=("label", "scores"),
        **fixed,
        kernel_type=["RBF"],
        kernel_params=_KERNELS["kernel_params"],
        prob_a=[[-1.5, -1.0, -2.0]],
        prob_b=[[0.125, -0.25, 0.0]],
    )
    yield Form("probabilities", "with probabilities", nodes, _rows(k), tolerance=5e-3)
