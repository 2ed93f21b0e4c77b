"""One detail of one node or one value. Whether the model still means anything is for the caller to find out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import onnx
from onnx import helper, numpy_helper

from epgate.recipes.recipe import Recipe, Variation
from epgate.recipes.variations.edits import named, slug
from epgate.tensors.values import Array


def with_attribute(output: str, name: str, value: Any) -> Variation:
    """The node that computes `output` states an attribute or, for None, leaves it at its default."""

    def edit(node: onnx.NodeProto) -> None:
        kept = [attribute for attribute in node.attribute if attribute.name != name]
        del node.attribute[:]
        node.attribute.extend([*kept, *([] if value is None else [helper.make_attribute(name, value)])])

    said = f"leaves out `{name}`" if value is None else f"has {name} = {value}"
    return _of_node(output, slug([name]), said, edit)


def with_op(output: str, op: str) -> Variation:
    """The node that computes `output` becomes a near relative, which a pattern must not take for it."""
    return _of_node(output, op.lower(), f"is a {op}", lambda node: setattr(node, "op_type", op))


def swapped(output: str) -> Variation:
    """The node that computes `output` takes its first two inputs the other way round."""

    def edit(node: onnx.NodeProto) -> None:
        node.input[:2] = [node.input[1], node.input[0]]

    return _of_node(output, "swapped", "has its operands swapped", edit)


def without_last_input(output: str) -> Variation:
    """The node that computes `output` omits its last input, which is optional."""
    return _of_node(output, "shorter", "omits its last input", lambda node: node.input.pop())


def with_value(name: str, clause: str, change: Callable[[Array], Array]) -> Variation:
    """A constant, or an input in every data set, has another value, shape or type."""

    def apply(recipe: Recipe) -> Recipe:
        if name not in recipe.feeds[0] or any(tensor.name == name for tensor in recipe.graph.initializer):
            tensor = named(recipe.graph.initializer, name)
            tensor.CopyFrom(numpy_helper.from_array(change(numpy_helper.to_array(tensor)), name))
        for declared in recipe.graph.input:
            if declared.name == name:
                declared.ClearField("type")
        feeds = [{key: change(v) if key == name else v for key, v in feed.items()} for feed in recipe.feeds]
        return replace(recipe, feeds=tuple(feeds))

    return Variation(f"other-{slug([name])}", f"`{name}` {clause}", apply)


def twin(output: str) -> Variation:
    """The node that computes `output` is there twice, so that the two may be merged, or share their constants."""

    def apply(recipe: Recipe) -> Recipe:
        node = _computing(recipe.graph, output)
        copy = recipe.graph.node.add()
        copy.CopyFrom(node)
        copy.output[:] = [name and f"{name}_twin" for name in node.output]
        recipe.graph.node.append(helper.make_node("Identity", [f"{output}_twin"], [f"{output}_again"]))
        recipe.graph.output.add(name=f"{output}_again")
        return recipe

    return Variation(f"twin-{slug([output])}", f"the node of `{output}` has a twin", apply)


def together(suffix: str, clause: str, variations: Sequence[Variation]) -> Variation:
    """Changes of which none makes sense alone."""
    return Variation(suffix, clause, lambda recipe: reduce(lambda r, one: one.apply(r), variations, recipe))


def _of_node(output: str, suffix: str, clause: str, edit: Callable[[onnx.NodeProto], object]) -> Variation:
    def apply(recipe: Recipe) -> Recipe:
        edit(_computing(recipe.graph, output))
        return recipe

    return Variation(f"{slug([output])}-{suffix}", f"the node of `{output}` {clause}", apply)


def _computing(graph: onnx.GraphProto, output: str) -> onnx.NodeProto:
    for node in graph.node:
        if output in node.output:
            return node
    raise ValueError(f"the variation names {output!r}, which no node of the graph computes")
