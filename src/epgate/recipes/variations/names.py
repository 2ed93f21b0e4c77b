"""The names that an exporter gives."""

import itertools

import onnx

from epgate.model.graph import graphs_in
from epgate.recipes.recipe import Recipe, Variation

_SCOPE = "/model/encoder/layers.0/block"


def as_exported() -> Variation:
    """Every node has a name, and every inner value a long one. Rewrites derive new names from those."""

    def apply(recipe: Recipe) -> Recipe:
        graphs, numbers = list(graphs_in(recipe.graph)), itertools.count()
        kept = {"", *(value.name for value in (*recipe.graph.input, *recipe.graph.output))}

        def longer(name: str) -> str:
            return name if name in kept else f"{_SCOPE}/{name}_output_0"

        for graph in graphs:
            named: list[onnx.ValueInfoProto | onnx.TensorProto] = [*graph.input, *graph.output, *graph.value_info]
            for value in (*named, *graph.initializer, *(sparse.values for sparse in graph.sparse_initializer)):
                value.name = longer(value.name)
            for node in graph.node:
                node.name = f"{_SCOPE}/{node.op_type}_{next(numbers)}"
                node.input[:], node.output[:] = map(longer, list(node.input)), map(longer, list(node.output))
        return recipe

    return Variation("exported", "its nodes and values have the long names of an exporter", apply)
