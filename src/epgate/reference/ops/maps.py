"""The ops of `ai.onnx.ml` that look values up, or turn maps into tensors and back."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from epgate.reference.registry import ML, Dissent, op
from epgate.tensors.values import Array, Value

_NO_STOCK_OP = [Dissent("ONNX has no stock op.", lambda call: True)]
_TYPES = {"floats": np.float32, "int64s": np.int64, "strings": object}
_DEFAULTS = {"floats": -0.0, "int64s": -1, "strings": "_Unused"}


def _looked_up(x: Array, keys: Sequence[Any] | Array, values: Array, default: object) -> Array:
    """NaN is a key like any other. Of keys that repeat, the last counts."""

    def key_of(element: object) -> object:
        return "not a number" if element != element else element

    table = dict(zip(map(key_of, np.asarray(keys, x.dtype).tolist()), values, strict=True))
    return np.array([table.get(key_of(each), default) for each in x.ravel().tolist()], values.dtype).reshape(x.shape)


@op("CategoryMapper", domain=ML, dissents=_NO_STOCK_OP)
def category_mapper(
    x: Array,
    *,
    cats_int64s: Sequence[int],
    cats_strings: Sequence[str],
    default_int64: int = -1,
    default_string: str = "_Unused",
) -> Array:
    """Strings become their integers, and integers their strings."""
    if x.dtype == object:
        return _looked_up(x, cats_strings, np.array(cats_int64s, np.int64), default_int64)
    return _looked_up(x, cats_int64s, np.array(cats_strings, object), default_string)


@op(
    "LabelEncoder",
    domain=ML,
    dissents=[
        Dissent("The stock op lacks the attributes of version 1.", lambda call: call.opset < 2),
        Dissent(
            "The stock op has no defaults of its own.",
            lambda call: not any("default" in key for key in call.attributes),
        ),
    ],
)
def label_encoder(x: Array, *, classes_strings: Sequence[str] = (), **stated: Any) -> Array:
    if classes_strings:
        return category_mapper(x, cats_int64s=range(len(classes_strings)), cats_strings=classes_strings, **stated)
    keys = next(value for key, value in stated.items() if key.startswith("keys_"))
    kind, listed = next((key[7:], value) for key, value in stated.items() if key.startswith("values_"))
    values = np.asarray(listed, _TYPES.get(kind))
    if kind == "tensor":
        kind = {"f": "floats", "i": "int64s"}.get(values.dtype.kind, "strings")
        values = values.astype(object) if kind == "strings" else values
    default = (
        stated["default_tensor"].item()
        if "default_tensor" in stated
        else stated.get(f"default_{kind[:-1]}", _DEFAULTS[kind])
    )
    return _looked_up(x, keys, values, default)


@op("CastMap", domain=ML, dissents=_NO_STOCK_OP)
def cast_map(x: dict[int, Any], *, cast_to: str = "TO_FLOAT", map_form: str = "DENSE", max_map: int = 1) -> Array:
    """The values in the order of their keys, as one row. `SPARSE` puts each at its key, and pads the rest."""
    kinds: dict[str, tuple[Callable[[Any], Any], Any, Any]] = {
        "TO_FLOAT": (float, np.float32, 0),
        "TO_INT64": (int, np.int64, 0),
        "TO_STRING": (str, object, "0"),
    }
    convert, dtype, padding = kinds[cast_to]
    keys = sorted(x) if map_form == "DENSE" else range(max_map)
    return np.array([[convert(np.asarray(x[key]).item()) if key in x else padding for key in keys]], dtype)


@op("ZipMap", domain=ML, dissents=_NO_STOCK_OP)
def zip_map(
    x: Array, *, classlabels_int64s: Sequence[int] = (), classlabels_strings: Sequence[str] = ()
) -> list[Value]:
    """A map from the labels to the scores, for each row."""
    labels = [*map(int, classlabels_int64s), *classlabels_strings]
    return [dict(zip(labels, map(np.asarray, row), strict=True)) for row in np.atleast_2d(x)]


@op(
    "DictVectorizer",
    domain=ML,
    dissents=[Dissent("The stock op does not keep the type of the values.", lambda call: True)],
)
def dict_vectorizer(
    x: dict[Any, Any], *, int64_vocabulary: Sequence[int] = (), string_vocabulary: Sequence[str] = ()
) -> Array:
    """One row, with the number of each word of the vocabulary, or 0."""
    row = [x.get(word, 0) for word in (*int64_vocabulary, *string_vocabulary)]
    return np.array([row], np.asarray(next(iter(x.values()))).dtype)
