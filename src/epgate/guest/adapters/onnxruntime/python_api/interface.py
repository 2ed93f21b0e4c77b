"""What a build offers to programs and to models, as a text for each thing. Another text means that it has changed."""

from __future__ import annotations

import inspect
import re
import zlib
from collections.abc import Iterable
from types import ModuleType
from typing import Any

_MARKS = {"Optional": "?", "Variadic": "*"}


def of_schemas(schemas: Iterable[Any]) -> dict[str, str]:
    return {f"schema {each.domain or 'ai.onnx'}.{each.name}-{each.since_version}": _schema(each) for each in schemas}


def of_names(package: ModuleType) -> dict[str, str]:
    """The public names of the package and of its classes, native ones too."""
    found = {}
    for name, value in _public(package):
        if not inspect.ismodule(value):
            found[f"API {package.__name__}.{name}"] = _signature(value)
            for member, inner in _public(value) if inspect.isclass(value) else ():
                found[f"API {package.__name__}.{name}.{member}"] = _signature(inner)
    return found


def _schema(schema: Any) -> str:
    inputs, outputs = (
        ", ".join(each.name + _MARKS.get(each.option.name, "") for each in formals)
        for formals in (schema.inputs, schema.outputs)
    )
    attributes = ", ".join(name + "?" * (not each.required) for name, each in sorted(schema.attributes.items()))
    types = [sorted(each.allowed_type_strs) for each in schema.type_constraints]
    return f"<{attributes}> ({inputs}) => ({outputs}), types {zlib.crc32(str(types).encode()):08x}"


def _public(owner: Any) -> list[tuple[str, Any]]:
    return [(name, getattr(owner, name, None)) for name in dir(owner) if not name.startswith("_")]


def _signature(value: Any) -> str:
    """The names of the parameters. Annotations are left out, since each Python and pybind11 spells them its own way."""
    if not callable(value):
        return "attribute"
    try:
        parameters = inspect.signature(value).parameters.values()
    except (TypeError, ValueError):  # pybind11 has them in the first line of the docstring
        head = ("" if inspect.isclass(value) else value.__doc__ or "").partition("\n")[0]
        return "({})".format(", ".join(re.findall(r"(\w+): ", head)))
    text = ", ".join(str(each.replace(annotation=each.empty)) for each in parameters)
    return "({})".format(re.sub(r" at 0x\w+", "", text))
