"""Whether a selector takes a failing case, by what the results say of its model."""

from epgate.known.issue import Expectation
from epgate.known.names import matcher
from epgate.results.schema import CaseRecord, Row
from epgate.runtime.kernels import KernelKey

# NumPy's names for the types that ONNX calls otherwise.
_ONNX_NAMES = {"float32": "float", "float64": "double", "str": "string"}


def closeness(selector: Expectation, row: Row, case: CaseRecord, path: str | None) -> int:
    """0 if the selector does not take the case, and else more the more exactly it describes it."""
    if selector.cases and not selector.has_pattern_for(row.case, path):
        return 0
    if selector.types and not any(map(matcher(tuple(map(_type_name, selector.types))), _types_in(case))):
        return 0
    stated = 1 + sum(map(bool, (selector.cases, selector.types, selector.message, selector.modes)))
    if not selector.ops:
        return stated
    is_selected = matcher(tuple(op.lower() for op in selector.ops))
    about = [*case.about, *([row.failure.op] if row.failure and row.failure.op else [])]
    held = [node.op for node in case.graph.nodes] if case.graph else []
    for ops, weight in ((about, 10), (held, 0)):
        if any(is_selected(name) for op in ops for name in (op.lower(), op.rpartition(".")[2].lower())):
            return stated + weight + 1
    return 0


def selects_kernel(selector: Expectation, kernel: KernelKey) -> bool:
    """Whether an entry names the kernel's op, and its type if it names any."""
    names = kernel.op.lower(), f"{kernel.domain}.{kernel.op}".lower()
    has_type = not selector.types or any(map(matcher(tuple(map(_type_name, selector.types))), kernel.type.split(",")))
    return bool(selector.ops) and has_type and any(map(matcher(tuple(op.lower() for op in selector.ops)), names))


def _type_name(typed: str) -> str:
    return _ONNX_NAMES.get(typed.lower(), typed.lower())


def _types_in(case: CaseRecord) -> set[str]:
    """The element types of the model's inputs, constants and outputs."""
    graph = case.graph
    values = [*graph.inputs.values(), *graph.constants.values(), *graph.outputs.values()] if graph else []
    return {value.partition("[")[0] for value in values}
