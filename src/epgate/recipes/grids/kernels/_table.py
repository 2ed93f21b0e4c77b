"""Turns a table of forms into cases for every version and type in which the pinned release has a kernel."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import onnx
from onnx import helper

from epgate.recipes.grids.graphs import grid_case
from epgate.recipes.grids.kernels._neighbours import among_neighbours
from epgate.recipes.grids.kernels._target import Form, Target
from epgate.recipes.recipe import Recipe
from epgate.runtime.kernels import ONNX, Constraint, Kernel, pinned_kernels

MICROSOFT, ML = "com.microsoft", "ai.onnx.ml"

Forms: TypeAlias = Callable[[Target], Iterator[Form]]

_OLDEST_OPSET = 7
_COMMON_OPSET = 13  # every release reads it
_GONE_AT_OPSET_10 = ("Affine", "Crop", "DynamicSlice", "ImageScaler", "ParametricSoftplus", "Scale", "ScaledTanh")
_TOLERANCES = {"bfloat16": 2e-2, "float16": 3e-3, "float64": 1e-10}


@dataclass(frozen=True)
class _Entry:
    domain: str
    op: str
    varied: Sequence[str]
    forms: Forms
    has_neighbours: bool
    data_sets: int


class Table:
    """The ops of one kind. A module makes one, and names it `recipes`."""

    def __init__(self, data_sets: int = 4) -> None:
        """`data_sets` is how many of a form's each type gets but the first, which gets all."""
        self._entries: list[_Entry] = []
        self._data_sets = data_sets

    def of(self, ops: str, by: str = "T", domain: str = ONNX, *, neighbours: bool = True) -> Callable[[Forms], Forms]:
        """Takes a function for the forms of these ops. `by` names the constraints whose types are to vary."""

        def add(forms: Forms) -> Forms:
            self._entries += [_Entry(domain, op, by.split(), forms, neighbours, self._data_sets) for op in ops.split()]
            return forms

        return add

    def __call__(self) -> Iterator[Recipe]:
        return (case for entry in self._entries for case in _cases(entry))

    def cases_of(self, domain: str, op: str) -> Iterator[Recipe]:
        return (case for entry in self._entries if (entry.domain, entry.op) == (domain, op) for case in _cases(entry))

    def ops(self) -> set[tuple[str, str]]:
        return {(entry.domain, entry.op) for entry in self._entries}


def _cases(entry: _Entry) -> Iterator[Recipe]:
    """Each type gets each form once, in the version that most releases read. The first type gets each in every one.

    Every kernel gets the plain form, whatever its types have had in other versions. A tensor is a file, so only the
    first type is sure to have every data set, and a form that comes again has one.
    """
    kernels = [k for k in pinned_kernels()[entry.domain, entry.op] if _opset_of(k) <= (k.last or _opset_of(k))]
    kernels.sort(key=lambda kernel: (not kernel.spans(_COMMON_OPSET), kernel.first < _COMMON_OPSET, kernel.first))
    choices = [(kernel, _choices(kernel, entry.varied)) for kernel in kernels]
    first_types = min((types for _, each in choices for types in each), key=lambda types: list(map(_rank, types)))
    had: set[object] = set()
    for kernel, each in choices:
        halves = _in_half_too(kernel, entry, first_types) if first_types in each else []
        for types in (*each, *halves):
            target = Target(entry.domain, entry.op, _opset_of(kernel), dict(zip(entry.varied, types, strict=True)))
            for form in entry.forms(target):
                is_new, is_first = (types, form.name) not in had, types == first_types
                is_due = is_new or is_first or (types == each[0] and not form.name)
                if is_due and (types, form.name, target.opset) not in had:
                    data_sets = form.feeds if is_new and is_first else form.feeds[: entry.data_sets if is_new else 1]
                    yield (case := _case(target, replace(form, feeds=data_sets)))
                    if entry.has_neighbours and is_first and not form.name:
                        yield from among_neighbours(case, is_first_version=is_new)
                    had |= {(types, form.name), (types, form.name, target.opset)}


def _opset_of(kernel: Kernel) -> int:
    if kernel.domain != ONNX:
        return kernel.first
    is_common = kernel.spans(_COMMON_OPSET) and kernel.op not in _GONE_AT_OPSET_10
    return _COMMON_OPSET if is_common else max(kernel.first, _OLDEST_OPSET)


def _choices(kernel: Kernel, varied: Sequence[str]) -> list[tuple[str, ...]]:
    """The first type of each constraint, and then each other type in turn."""
    options: list[list[str]] = []
    for name in varied:
        constraint = _constraint(kernel, name) if not options else kernel.constraints.get(name)
        stated = constraint.types if constraint else ()
        plain = [each for each in stated if "(" not in each] or stated
        # A kernel without it has the type of the first, or takes any.
        options.append(sorted(map(_numpy_name, plain), key=_rank) or [options[0][0] if options else "uint8"])
    first = tuple(each[0] for each in options)
    others = [(*first[:at], other, *first[at + 1 :]) for at, each in enumerate(options) for other in each[1:]]
    return [first, *others]


def _constraint(kernel: Kernel, name: str) -> Constraint | None:
    """An older version may call its one constraint otherwise."""
    return kernel.constraints.get(name) or next(iter(kernel.constraints.values()), None)


def _in_half_too(kernel: Kernel, entry: _Entry, types: tuple[str, ...]) -> list[tuple[str, ...]]:
    """An op that has no kernel for float16 runs between Casts, which is how most models in that type run."""
    if types[:1] != ("float32",) or entry.domain != ONNX or not onnx.defs.has(entry.op, _opset_of(kernel)):
        return []
    place = (_constraint(kernel, entry.varied[0]) or Constraint(-1, ())).place
    is_allowed = (
        place >= 0 and "tensor(float16)" in onnx.defs.get_schema(entry.op, _opset_of(kernel)).inputs[place].types
    )
    return [tuple("float16" if each == "float32" else each for each in types)] * is_allowed


def _numpy_name(name: str) -> str:
    """A sequence goes by the type of its elements, and a map by `key-value`."""
    inner = name.rpartition("(")[2].strip(")").split(",")
    types = [helper.tensor_dtype_to_np_dtype(onnx.TensorProto.DataType.Value(each.upper())).name for each in inner]
    return "-".join(types).replace("object", "string")


def _rank(dtype: str) -> int:
    preferred = ("float32", "uint8", "int64")
    return preferred.index(dtype) if dtype in preferred else len(preferred)


def _case(target: Target, form: Form) -> Recipe:
    is_shared = target.domain == MICROSOFT and (ONNX, target.op) in pinned_kernels()
    version = "" if target.domain == MICROSOFT else f"v{target.opset}"
    types = [name for name, _ in itertools.groupby(target.types.values())]
    where = "".join([f" of opset {target.opset}" * bool(version), f" in {' and '.join(types)}" * bool(types)])
    stated = [_TOLERANCES.get(name, 1e-5) for name in target.types.values() if "float" in name]
    tolerance = max(stated, default=None) if form.tolerance is None else form.tolerance
    rtol, atol = tolerance if isinstance(tolerance, tuple) else (tolerance, tolerance)
    case = grid_case(
        " ".join(["contrib" * is_shared, target.op, version, *types, form.name]),
        f"{target.op}{where} is right {form.what}.",
        form.outputs,
        *form.feeds,
        before=form.before,
        constants=form.constants,
        opset=target.opset if target.domain == ONNX else _COMMON_OPSET if target.domain == ML else _opset_for(types),
        about=[target.op],
        rtol=rtol,
        atol=atol,
        types=form.types,
    )
    return replace(case, ml_opset=target.opset if target.domain == ML else 0)


def _opset_for(types: Sequence[str]) -> int:
    """The opset beside a contrib op decides the IR version, which must know the types."""
    needs = {"float4": 23, "int4": 21, "float8": 19}
    return max([_COMMON_OPSET, *(opset for part, opset in needs.items() if any(part in name for name in types))])
