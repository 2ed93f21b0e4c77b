"""The whole graph as the body of a control-flow node, where its inputs and constants come from an outer scope."""

from dataclasses import replace

import numpy as np
import onnx
from onnx import helper, numpy_helper

from epgate.recipes.recipe import Recipe, Variation
from epgate.recipes.variations.edits import array_of
from epgate.tensors.values import Array


def in_branch(*, own_constants: bool = False) -> Variation:
    """The graph is the branch that an If takes. Its constants stay outside, unless `own_constants` moves them in."""

    def apply(recipe: Recipe) -> Recipe:
        values = [array_of(recipe, output.name) for output in recipe.graph.output]
        nothing = [numpy_helper.from_array(np.zeros((0,) * value.ndim, value.dtype)) for value in values]
        unused = helper.make_graph(
            [helper.make_node("Constant", [], [f"nothing{k}"], value=tensor) for k, tensor in enumerate(nothing)],
            "not_taken",
            [],
            [helper.make_tensor_value_info(f"nothing{k}", tensor.data_type, None) for k, tensor in enumerate(nothing)],
        )
        body, outputs = _take_body(recipe, own_constants)
        recipe.graph.node.append(helper.make_node("If", ["taken"], outputs, then_branch=body, else_branch=unused))
        return _also_fed(recipe, "taken", np.array(True))

    where = "with its constants" if own_constants else "and its constants outside"
    return Variation("in-branch" + "-with-constants" * own_constants, f"the graph is inside an If, {where}", apply)


def in_loop(*, own_constants: bool = False) -> Variation:
    """The graph is the body of a Loop of two turns, and each output is the stack of both."""

    def apply(recipe: Recipe) -> Recipe:
        body, outputs = _take_body(recipe, own_constants)
        body.input.append(helper.make_tensor_value_info("loop_turn", onnx.TensorProto.INT64, []))
        body.input.append(helper.make_tensor_value_info("loop_going", onnx.TensorProto.BOOL, []))
        body.node.append(helper.make_node("Identity", ["loop_going"], ["loop_goes_on"]))
        body.output.insert(0, helper.make_tensor_value_info("loop_goes_on", onnx.TensorProto.BOOL, []))
        recipe.graph.node.append(helper.make_node("Loop", ["loop_turns", ""], outputs, body=body))
        return _also_fed(recipe, "loop_turns", np.array(2, np.int64))

    where = "with its constants" if own_constants else "and its constants outside"
    return Variation("in-loop" + "-with-constants" * own_constants, f"the graph is inside a Loop, {where}", apply)


def _take_body(recipe: Recipe, own_constants: bool) -> tuple[onnx.GraphProto, list[str]]:
    """Moves the nodes into a graph of their own, and gives the outputs new names for the node that will hold it."""
    graph = recipe.graph
    types = [helper.np_dtype_to_tensor_dtype(array_of(recipe, output.name).dtype) for output in graph.output]
    results = [helper.make_tensor_value_info(o.name, kind, None) for o, kind in zip(graph.output, types, strict=True)]
    body = helper.make_graph(graph.node, "body", [], results, graph.initializer if own_constants else [])
    del graph.node[:], graph.output[:], graph.initializer[: len(body.initializer)]
    for result in results:
        graph.output.add(name=f"{result.name}_outer")
    return body, [output.name for output in graph.output]


def _also_fed(recipe: Recipe, name: str, value: Array) -> Recipe:
    recipe.graph.input.add(name=name)
    return replace(recipe, feeds=tuple({**feed, name: value} for feed in recipe.feeds))
