"""A kernel's plain case again, in the settings in which the optimizer rewrites an op."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np
import onnx
from onnx import helper, numpy_helper

from epgate.recipes.build_case import tensors_of
from epgate.recipes.recipe import Recipe, Variation
from epgate.recipes.variations import as_exported, constant, fed, together
from epgate.recipes.variations.edits import insert_after, insert_before, named
from epgate.recipes.variations.neighbours import qdq_text
from epgate.tensors.values import Array

_STEP = 1 / 32


def among_neighbours(whole: Recipe, *, is_first_version: bool) -> Iterator[Recipe]:
    """Transposes are moved by code for each version of an op, so every version gets those."""
    case = replace(whole, feeds=whole.feeds[:1])
    values = tensors_of(case)
    inputs, constants = list(case.feeds[0]), [tensor.name for tensor in case.graph.initializer]
    outputs = {output.name: values[output.name] for output in case.graph.output}
    tensors = {name: value for name, value in outputs.items() if isinstance(value, np.ndarray)}
    if not inputs or len(tensors) < len(outputs):
        return
    x = case.feeds[0][inputs[0]]
    if x.ndim > 1:
        clause = "each node sits between a Transpose and its inverse"
        turned = Variation("transposes", clause, lambda each: _between_transposes(each, x.ndim, tensors))
        yield replace(whole, feeds=whole.feeds[:2]).vary(turned)
    if not is_first_version:
        return
    twice = Variation("twice", "each node stands twice, and both results are read", _twice)
    yield case.vary(together(twice.suffix, twice.clause, [twice, as_exported()]))
    yield case.vary(replace(constant(*inputs), suffix="constant", clause="every input is an initializer"))
    if constants:
        yield case.vary(replace(fed(*constants), suffix="fed", clause="every initializer is fed"))
    if x.dtype == np.float32 and any(value.dtype == np.float32 for value in tensors.values()):
        halves = Variation("casts", "it sits between Casts from and to float16", _around(tensors, *_CASTS, np.float16))
        yield case.vary(halves).stating(rtol=3e-3, atol=3e-3)
        pair = qdq_text(np.uint8, _STEP, None)
        clause = "each node sits between QDQ pairs, and may be one step off"
        if case.opset >= 10:
            yield case.vary(Variation("qdq", clause, _around(tensors, pair, pair))).stating(rtol=0, atol=1.01 * _STEP)


_CASTS = ("$new = Cast <to = 1> ($)", "$new = Cast <to = 10> ($)")


def _twice(case: Recipe) -> Recipe:
    """A node that gives an output of the graph is never merged with its twin, so the two results are joined."""
    graph, outputs = case.graph, [output.name for output in case.graph.output]
    graph.initializer.append(numpy_helper.from_array(np.array([-1]), "to_a_vector"))
    for node in [node for node in graph.node if {*node.output} & {*outputs}]:
        names = list(node.output)
        twin = graph.node.add()
        twin.CopyFrom(node)
        for each, word in ((node, "first"), (twin, "second")):
            each.output[:] = [name and f"{name}_{word}" for name in names]
    for name in outputs:
        halves = [f"{name}_first", f"{name}_second"]
        graph.node.extend(helper.make_node("Reshape", [half, "to_a_vector"], [f"{half}_vector"]) for half in halves)
        graph.node.append(helper.make_node("Concat", [f"{half}_vector" for half in halves], [name], axis=0))
    return case


def _apart(case: Recipe) -> Recipe:
    """Gives each node inputs of its own, since a rewrite leaves alone what has other readers."""
    feeds: list[dict[str, Array]] = [{} for _ in case.feeds]
    for number, node in enumerate(case.graph.node):
        for at, name in enumerate(node.input):
            if name in case.feeds[0]:
                node.input[at] = f"{name}{number}"
                for feed, stated in zip(feeds, case.feeds, strict=True):
                    feed[node.input[at]] = stated[name]
    del case.graph.input[:]
    case.graph.input.extend(onnx.ValueInfoProto(name=name) for name in feeds[0])
    return replace(case, feeds=tuple(feeds))


def _between_transposes(case: Recipe, rank: int, outputs: Mapping[str, Array]) -> Recipe:
    case = _apart(case)
    perm = [0, rank - 1, *range(1, rank - 1)] if rank > 2 else [1, 0]
    back = np.argsort(perm).tolist()
    turned = [name for name, value in case.feeds[0].items() if value.ndim == rank]
    for name in turned:
        insert_before(case.graph, name, f"$new = Transpose <perm = {perm}> ($)")
    for name, value in outputs.items():
        if value.ndim > 1:  # an output of another rank gets a Transpose too, which a rewrite may take for the inverse
            order = back if value.ndim == rank else [*range(1, value.ndim), 0]
            insert_after(case.graph, name, f"$new = Transpose <perm = {order}> ($)")
    feeds = [
        {name: x.transpose(back).copy() if name in turned else x for name, x in feed.items()} for feed in case.feeds
    ]
    return replace(case, feeds=tuple(feeds))


def _around(
    outputs: Mapping[str, Array], before: str, after: str, dtype: type = np.float32
) -> Callable[[Recipe], Recipe]:
    """Puts nodes before each input of float32, which is then fed as `dtype`, and after each such output."""

    def apply(case: Recipe) -> Recipe:
        case = _apart(case)
        floats = [name for name, value in case.feeds[0].items() if value.dtype == np.float32]
        for name in floats:
            insert_before(case.graph, name, before)
        for name in (name for name, value in outputs.items() if value.dtype == np.float32):
            insert_after(case.graph, name, after)
            named(case.graph.output, name).ClearField("type")
        feeds = [{name: x.astype(dtype) if name in floats else x for name, x in feed.items()} for feed in case.feeds]
        return replace(case, feeds=tuple(feeds))

    return apply
