"""The schemas and the kernels that a build has. Only a build that was made with `--gen_doc` tells, as wheels are."""

from __future__ import annotations

import importlib
import re
from typing import Any

_OPEN_END = 2**31 - 1


def schemas() -> list[Any]:
    return _asked("get_all_operator_schema")


def kernel_lines(provider: str) -> list[str]:
    """Each kernel of a provider, in the form that `epgate.runtime.kernels` reads."""
    by_op: dict[tuple[str, str], list[Any]] = {}
    for schema in sorted(schemas(), key=lambda each: each.since_version):
        by_op.setdefault((schema.domain, schema.name), []).append(schema)
    kernels = [kernel for kernel in _asked("get_all_opkernel_def") if kernel.provider == provider]
    kernels.sort(key=lambda kernel: (kernel.domain, kernel.op_name, kernel.version_range))
    return list(dict.fromkeys(_line(kernel, by_op.get((kernel.domain, kernel.op_name), [])) for kernel in kernels))


def _asked(question: str) -> list[Any]:
    return list(getattr(importlib.import_module("onnxruntime.capi._pybind_state"), question, list)())


def _line(kernel: Any, versions: list[Any]) -> str:
    first, last = kernel.version_range
    schema = next((each for each in reversed(versions) if each.since_version <= first), versions and versions[0])
    inputs, outputs = (schema.inputs, schema.outputs) if schema else ([], [])
    formals = [*enumerate(inputs), *((-1 - at, output) for at, output in enumerate(outputs))]
    words = []
    for place, formal in formals:
        # A kernel names a constraint as the schema does, or by the input that has it.
        name = next((key for key in (formal.typeStr, formal.name) if key in kernel.type_constraints), None)
        if name and not any(word.startswith(f"{name}:") for word in words):
            types = (re.sub(r"\btensor\((\w+)\)| ", r"\1", each) for each in kernel.type_constraints[name])
            words.append(f"{name}:{place}={'|'.join(types)}")
    return " ".join([kernel.domain or "ai.onnx", kernel.op_name, f"{first}-{'' if last == _OPEN_END else last}", *words])
