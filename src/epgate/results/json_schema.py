"""The JSON Schema of the results file, made from the types that write it and from their docstrings."""

import ast
import dataclasses
import inspect
import itertools
from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
import msgspec.inspect

from epgate.common.vocabulary import Exit
from epgate.results.bisection import Transition
from epgate.results.changes import Comparison
from epgate.results.comparison_file import KEYS
from epgate.results.descriptions import DESCRIPTIONS
from epgate.results.explanation import Explanation
from epgate.results.picks import Review
from epgate.results.schema import FORMAT, Results


def json_schema() -> dict[str, Any]:
    """What a command adds is checked where its first key is present."""
    exit_code = ("exit_code", Annotated[Exit, msgspec.Meta(description="The command's exit code.")])
    compared = [(KEYS[field.name], field.type) for field in dataclasses.fields(Comparison) if field.name in KEYS]
    added = {
        "changes": msgspec.defstruct("Comparison", [*compared, exit_code]),
        "picks": Review,
        "transitions": msgspec.defstruct("Bisection", [("transitions", list[Transition])]),
        "optimizers": Explanation,
    }
    types = [Results, *added.values()]
    (_, *references), definitions = msgspec.json.schema_components(types, ref_template="#/$defs/{name}")
    for kind in set(_classes_in(msgspec.inspect.multi_type_info(types))):
        _describe(definitions[kind.__name__], kind)
    results = definitions.pop("Results")
    results["required"] = ["format", *results["required"]]
    results["properties"]["format"] |= {"maximum": FORMAT}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **results,
        "title": "epgate results",
        "dependentSchemas": dict(zip(added, references, strict=True)),
        "$defs": dict(sorted(definitions.items())),
    }


def _classes_in(info: object) -> Iterator[type]:
    if isinstance(info, msgspec.inspect.StructType | msgspec.inspect.DataclassType):
        yield info.cls
    if isinstance(info, msgspec.Struct):
        info = msgspec.structs.astuple(info)
    for inner in info if isinstance(info, tuple) else ():
        yield from _classes_in(inner)


def _describe(definition: dict[str, Any], kind: type) -> None:
    """The table speaks to readers of the file, and so wins over a docstring."""
    stated = DESCRIPTIONS.get(kind.__name__, {})
    texts = {name: text for base in kind.__mro__ for name, text in _docstrings_of_fields(base)} | stated
    if "" in stated:
        definition["description"] = stated[""]
    for name, field in definition["properties"].items():
        if name in texts:
            field["description"] = texts[name]


def _docstrings_of_fields(kind: type) -> Iterator[tuple[str, str]]:
    if not kind.__module__.startswith("epgate."):
        return
    for node in ast.parse(inspect.getsource(inspect.getmodule(kind) or kind)).body:
        if isinstance(node, ast.ClassDef) and node.name == kind.__name__:
            for pair in itertools.pairwise(node.body):
                match pair:
                    case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                        yield name, " ".join(text.split())
