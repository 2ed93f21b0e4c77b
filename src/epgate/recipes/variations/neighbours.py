"""A neighbouring op, before an input or after a node, which draws other rewrites to the graph."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import numpy.typing as npt
import onnx
from onnx import helper

from epgate.recipes.data import integers
from epgate.recipes.recipe import Recipe, Variation
from epgate.recipes.variations.edits import array_of, insert_after, insert_before, named, slug
from epgate.tensors.values import Array

TO_NHWC, TO_NCHW = (0, 2, 3, 1), (0, 3, 1, 2)


def after_transpose(name: str, perm: Sequence[int] = TO_NCHW) -> Variation:
    """An input arrives in another layout, and a Transpose gives the graph the values that it had."""

    def apply(recipe: Recipe) -> Recipe:
        named(recipe.graph.input, name).ClearField("type")
        insert_before(recipe.graph, name, f"$new = Transpose <perm = {list(perm)}> ($)")
        feeds = [{**feed, name: feed[name].transpose(np.argsort(perm)).copy()} for feed in recipe.feeds]
        return replace(recipe, feeds=tuple(feeds))

    return Variation(f"transposed-{slug([name])}", f"`{name}` comes from a Transpose by {list(perm)}", apply)


def before_transpose(name: str, perm: Sequence[int] = TO_NHWC) -> Variation:
    """A Transpose follows an output."""
    text = f"$new = Transpose <perm = {list(perm)}> ($)"
    return _following(name, "transpose", f"a Transpose by {list(perm)}", lambda value: text)


def between_transposes(first: str = "x", last: str = "y", perm: Sequence[int] = TO_NCHW) -> Variation:
    """The graph sits between a Transpose and its inverse, as converters from channels-last frameworks write it."""
    into, back = after_transpose(first, perm), before_transpose(last, np.argsort(perm).tolist())
    clause = f"it sits between a Transpose by {list(perm)} and its inverse"
    return Variation("between-transposes", clause, lambda recipe: back.apply(into.apply(recipe)))


def after_cast(name: str, dtype: npt.DTypeLike) -> Variation:
    """An input arrives in another type, and a Cast gives it the one that it had."""

    def apply(recipe: Recipe) -> Recipe:
        named(recipe.graph.input, name).ClearField("type")
        insert_before(recipe.graph, name, _cast(recipe.feeds[0][name].dtype))
        return replace(recipe, feeds=tuple({**feed, name: feed[name].astype(dtype)} for feed in recipe.feeds))

    source = np.dtype(dtype).name
    return Variation(f"{slug([name])}-from-{source}", f"`{name}` is cast from {source}", apply)


def before_cast(name: str, dtype: npt.DTypeLike) -> Variation:
    """A Cast follows a node's output."""
    return _following(name, np.dtype(dtype).name, f"a Cast to {np.dtype(dtype).name}", lambda value: _cast(dtype))


def after_conv(name: str, channels: int | None = None) -> Variation:
    """An input passes through a 1x1 Conv with so many output channels. From 16 on, x86 takes it to a blocked layout."""

    def apply(recipe: Recipe) -> Recipe:
        insert_before(recipe.graph, name, conv_text(recipe.feeds[0][name], channels))
        return recipe

    return Variation(f"convolved-{slug([name])}", f"`{name}` comes from a Conv", apply)


def before_conv(name: str, channels: int | None = None) -> Variation:
    """A 1x1 Conv follows a node's output."""
    return _following(name, "conv", "a Conv", lambda value: conv_text(value, channels))


def after_qdq(
    name: str, dtype: npt.DTypeLike = np.uint8, scale: float = 1 / 32, zero_point: int | None = None
) -> Variation:
    """An input passes through QuantizeLinear and DequantizeLinear. The zero point is mid-range unless it is given."""

    def apply(recipe: Recipe) -> Recipe:
        insert_before(recipe.graph, name, qdq_text(dtype, scale, zero_point))
        return recipe

    kind = np.dtype(dtype).name
    return Variation(f"{slug([name])}-from-qdq-{kind}", f"`{name}` comes from a QDQ pair in {kind}", apply)


def before_qdq(
    name: str, dtype: npt.DTypeLike = np.uint8, scale: float = 1 / 32, zero_point: int | None = None
) -> Variation:
    """A QDQ pair follows a node's output. Inexact values must keep clear of its rounding ties."""
    kind = np.dtype(dtype).name
    return _following(name, f"qdq-{kind}", f"a QDQ pair in {kind}", lambda value: qdq_text(dtype, scale, zero_point))


def _following(name: str, suffix: str, what: str, text: Callable[[Array], str]) -> Variation:
    def apply(recipe: Recipe) -> Recipe:
        insert_after(recipe.graph, name, text(array_of(recipe, name)))
        for declared in recipe.graph.output:
            if declared.name == name:
                declared.ClearField("type")
        return recipe

    return Variation(f"{slug([name])}-into-{suffix}", f"`{name}` goes into {what}", apply)


def _cast(dtype: npt.DTypeLike) -> str:
    return f"$new = Cast <to = {helper.np_dtype_to_tensor_dtype(np.dtype(dtype))}> ($)"


def conv_text(value: Array, channels: int | None) -> str:
    """The weights are eighths, so that sums of the usual inputs are exact in any order."""
    shape = (channels or value.shape[1], value.shape[1], *[1] * (value.ndim - 2))
    weights = (integers(*shape, low=-4, high=4).sample("neighbouring Conv") / 8).astype(value.dtype)
    return f"$w = {constant_text(weights)}  $new = Conv($, $w)"


def qdq_text(dtype: npt.DTypeLike, scale: float, zero_point: int | None) -> str:
    limits = np.iinfo(np.dtype(dtype).name)
    zero = np.array((limits.min + limits.max + 1) // 2 if zero_point is None else zero_point, dtype)
    return f"""$scale = {constant_text(np.array(scale, np.float32))}  $zero = {constant_text(zero)}
               $q = QuantizeLinear($, $scale, $zero)  $new = DequantizeLinear($q, $scale, $zero)"""


def constant_text(value: Array) -> str:
    return f"Constant <value = {tensor_text(value)}> ()"


def tensor_text(value: Array) -> str:
    kind = onnx.TensorProto.DataType.Name(helper.np_dtype_to_tensor_dtype(value.dtype)).lower()
    is_narrow_float = "float" in kind and value.itemsize < 4  # the text syntax takes its bits
    elements = (value.view(f"u{value.itemsize}") if is_narrow_float else value).ravel().tolist()
    words = (f'"{each}"' if kind == "string" else repr(int(each) if kind == "bool" else each) for each in elements)
    return f"{kind}{list(value.shape) if value.ndim else ''} {{{', '.join(words)}}}"
