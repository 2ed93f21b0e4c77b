"""A recipe: a graph in ONNX's text syntax, its inputs, and why the case exists."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import msgspec
import onnx
from onnx import numpy_helper

from epgate.cases.metadata import Guard, Metadata, OutputTolerance, PlacementContract, Rewrite
from epgate.common.vocabulary import Level
from epgate.recipes.data import Data, as_array
from epgate.tensors.values import Array


@dataclass(frozen=True)
class Recipe:
    """All of a case but its goldens. Types that the graph leaves out are filled in when it is built."""

    name: str
    graph: onnx.GraphProto
    feeds: tuple[Mapping[str, Array], ...]
    opset: int
    metadata: Metadata
    ml_opset: int = 0
    """The version of the domain `ai.onnx.ml`. By default it is 3, or 5 for an op that needs it."""

    def vary(self, *variations: "Variation") -> "Recipe":
        """Another case: this one with the variations applied, and named in its name and its purpose.

        It has no contracts, since what the optimizer should do is just what a variation may change.
        """
        varied = self.stating(rewrites=(), placement=())
        for variation in variations:
            graph = onnx.GraphProto()
            graph.CopyFrom(varied.graph)
            varied = variation.apply(replace(varied, graph=graph))
        clauses = " and ".join(variation.clause for variation in variations)
        named = replace(varied, name="-".join([self.name, *(variation.suffix for variation in variations)]))
        return named.stating(purpose=f"{self.metadata.purpose} Here {clauses}.")

    def rewritten(
        self, ops: Mapping[str, int], *, since: str = "basic", until: str = "all", lane: str = "cpu"
    ) -> "Recipe":
        """The same case with a contract: from one level to another, the optimized graph has so many of each op."""
        levels = list(Level)[list(Level).index(Level(since)) : list(Level).index(Level(until)) + 1]
        return self.stating(rewrites=(*self.metadata.rewrites, Rewrite(tuple(levels), dict(ops), lane)))

    def placed(self, *contracts: PlacementContract) -> "Recipe":
        """The same case with contracts on which provider runs its ops."""
        return self.stating(placement=(*self.metadata.placement, *contracts))

    def stating(self, **changes: object) -> "Recipe":
        """The same case with other metadata, such as the `fixed_by` of the one variation that shows a bug."""
        return replace(self, metadata=msgspec.structs.replace(self.metadata, **changes))


@dataclass(frozen=True)
class Variation:
    """A change that makes sense across recipes. `apply` is given a copy of the graph, which it may edit."""

    suffix: str
    clause: str
    apply: Callable[[Recipe], Recipe]


def recipe(
    name: str,
    purpose: str,
    graph: str | onnx.GraphProto,
    *feeds: Mapping[str, Data],
    constants: Mapping[str, Data] | None = None,
    opset: int = 13,
    about: Sequence[str],
    upstream: Sequence[str] = (),
    fixed_by: Sequence[int] = (),
    guards: Sequence[Guard] = (),
    rtol: float | None = None,
    atol: float | None = None,
    tolerances: Mapping[str, OutputTolerance] | None = None,
    session: Mapping[str, str] | None = None,
    refused: bool = False,
) -> Recipe:
    """Makes a recipe.

    `graph` is ONNX text without the graph's name: `(x) => (y) { y = Relu(x) }`. Each of `feeds` is a data set.
    An input without a type takes that of its data, with a symbolic dimension wherever the data sets differ.
    `constants` become initializers. `opset` is the lowest that the graph needs, so that old releases can load it.
    `tolerances` are by output, and `session` holds ORT's session configuration entries. A recipe that is `refused`
    gets no goldens, so its graph must type the outputs.
    """
    try:
        parsed = onnx.parser.parse_graph(f"main {graph}") if isinstance(graph, str) else graph
    except onnx.parser.ParseError as error:
        raise ValueError(f"the graph of {name} does not parse: {error}") from None
    for constant, data in (constants or {}).items():
        parsed.initializer.append(numpy_helper.from_array(as_array(data, f"{name} {constant}"), constant))
    drawn = tuple(
        {key: as_array(data, f"{name} {key} {number}") for key, data in feed.items()}
        for number, feed in enumerate(feeds or [{}])
    )
    metadata = Metadata(
        purpose=purpose,
        about=tuple(about),
        upstream=tuple(upstream),
        fixed_by=tuple(fixed_by),
        guards=tuple(guards),
        rtol=rtol,
        atol=atol,
        tolerances=dict(tolerances or {}),
        session=dict(session or {}),
        refused=refused,
    )
    return Recipe(name, parsed, drawn, opset, metadata)
