"""More graph: any nodes beside a value, or another recipe after it."""

from dataclasses import replace

import onnx

from epgate.model.edits import rename_reads
from epgate.model.graph import graphs_in
from epgate.recipes.recipe import Recipe, Variation
from epgate.recipes.variations.edits import insert_after, insert_before, named, slug


def through(name: str, what: str, text: str) -> Variation:
    """A value passes through nodes on its way to its readers. In the text, `$` is the value, and `$new` the result."""

    def apply(recipe: Recipe) -> Recipe:
        if any(name in node.output for node in recipe.graph.node):
            insert_after(recipe.graph, name, text)
        else:
            named([*recipe.graph.input, *recipe.graph.initializer], name)  # type: ignore[type-var]
            insert_before(recipe.graph, name, text)
        return recipe

    return Variation(f"{slug([name])}-through-{slug(what.split())}", f"`{name}` goes through {what}", apply)


def feeding(output: str, other: Recipe, its_input: str) -> Variation:
    """An output becomes an input of another recipe, whose other inputs keep the values of its first data set."""

    def apply(recipe: Recipe) -> Recipe:
        prefix, added = f"n{len(recipe.graph.node)}_", onnx.GraphProto()
        added.CopyFrom(other.graph)
        for graph in graphs_in(added):
            for value in (*graph.input, *graph.output, *graph.value_info):
                value.name = prefix + value.name
            for tensor in graph.initializer:
                tensor.name = prefix + tensor.name
            for names in (names for node in graph.node for names in (node.input, node.output)):
                names[:] = [name and prefix + name for name in names]
        rename_reads(added, prefix + its_input, output)
        fed = {prefix + name: value for name, value in other.feeds[0].items() if name != its_input}
        recipe.graph.output.remove(named(recipe.graph.output, output))
        recipe.graph.node.extend(added.node)
        recipe.graph.input.extend(onnx.ValueInfoProto(name=name) for name in fed)
        recipe.graph.initializer.extend(added.initializer)
        recipe.graph.output.extend(added.output)
        feeds = tuple({**feed, **fed} for feed in recipe.feeds)
        return replace(recipe, feeds=feeds, opset=max(recipe.opset, other.opset))

    return Variation(f"into-{other.name}", f"`{output}` is the `{its_input}` of {other.name}", apply)
