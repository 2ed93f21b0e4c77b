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
    lines = (_line(kernel, by_op.get((kernel.domain, kernel.op_name), [])) for kernel in kernels)
    return list(dict.fromkeys(filter(None, lines)))


def _asked(question: str) -> list[Any]:
    return list(getattr(importlib.import_module("onnxruntime.capi._pybind_state"), question, list)())


def _line(kernel: Any, versions: list[Any]) -> str:
    """Leaves out the types that the op's schema refuses, and is empty for a kernel that no model can reach."""
    first, last = kernel.version_range
    earlier = [each for each in versions if each.since_version <= first]
    served = earlier[-1:] + [each for each in versions if first < each.since_version <= last < _OPEN_END]
    inputs, outputs = (served[-1].inputs, served[-1].outputs) if served else ([], [])
    words: dict[str, str] = {}
    for place, formal in (*enumerate(inputs), *((-1 - at, output) for at, output in enumerate(outputs))):
        # A kernel names a constraint as the schema does, or by the input that has it.
        name = next((key for key in (formal.typeStr, formal.name) if key in kernel.type_constraints), None)
        if name and name not in words:
            allowed = set(map(_short, formal.types))
            if not (types := [each for each in map(_short, kernel.type_constraints[name]) if each in allowed]):
                return ""
            words[name] = f"{name}:{place}={'|'.join(types)}"
    opsets = f"{first}-{'' if last == _OPEN_END else last}"
    return " ".join([kernel.domain or "ai.onnx", kernel.op_name, opsets, *words.values()])


def _short(name: str) -> str:
    return re.sub(r"\btensor\((\w+)\)| ", r"\1", name)
