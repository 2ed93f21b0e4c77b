"""The JSON Schema of the results file, made from the types that write it."""

import dataclasses
from typing import Annotated, Any

import msgspec

from epgate.common.described import doc
from epgate.common.vocabulary import Exit
from epgate.results.bisection import Transition
from epgate.results.changes import Comparison
from epgate.results.comparison_file import KEYS
from epgate.results.coverage import Coverage
from epgate.results.explanation import Explanation
from epgate.results.picks import Review
from epgate.results.schema import FORMAT, Results


def json_schema() -> dict[str, Any]:
    """What a command adds is checked where its first key is present."""
    exit_code = ("exit_code", Annotated[Exit, doc("The command's exit code.")])
    fields = [field for field in dataclasses.fields(Comparison) if field.name in KEYS]
    compared: list[Any] = [
        (KEYS[f.name], f.type, *([] if f.default is dataclasses.MISSING else [f.default])) for f in fields
    ]
    transitions = Annotated[list[Transition], doc("Each place where a case broke or was fixed.")]
    added = {
        "changes": msgspec.defstruct("Comparison", [exit_code, *compared]),
        "picks": Review,
        "transitions": msgspec.defstruct("Bisection", [("transitions", transitions)]),
        "kernels": Coverage,
        "script": Explanation,
    }
    types = [Results, *added.values()]
    (_, *references), definitions = msgspec.json.schema_components(types, ref_template="#/$defs/{name}")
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
