"""What a pull request touches, by the files that its commit changes."""

import re
from functools import reduce
from operator import or_
from pathlib import PurePosixPath

from epgate.common.machine import Machine
from epgate.results.picks import Touches
from epgate.triage.picks.commits import Commit
from epgate.triage.picks.names import MACHINES, PROVIDERS, Names, of_mlas, with_any

# In each table, the first that matches a path stands.
_OUTSIDE = {
    "tests": r"(^|/)tests?/|testdata/",
    "docs": r"^docs/|^samples/|\.(md|rst)$",
    "CI": r"^\.|^tools/ci_build/github/|^dockerfiles/",
    "language bindings": r"^(csharp|java|js|objectivec|rust|winml|go)/",
    "Python tools": r"^onnxruntime/python/(tools|backend|datasets)/|^tools/python/",
    "training": r"^orttraining/",
    "packaging": r"^(cgmanifests|tools/nuget)/|^(VERSION_NUMBER|setup\.py|pyproject\.toml|[^/]*\.txt)$",
    "build files": r"^(cmake/(?!deps\.txt|external/|patches/|vcpkg-ports/)|tools/|build\.)",
}
_KERNELS = ("onnxruntime/core/providers/cpu", "onnxruntime/contrib_ops/cpu")
_OPTIMIZERS = ("onnxruntime/core/optimizer",)
_OPTIMIZER_FOLDERS = {
    "transpose_optimization": "TransposeOptimizer",
    "layout_transformation": "TransposeOptimizer",
    "selectors_actions": "QDQSelectorActionTransformer",
}
_LISTS_EVERY_OP = r"_execution_provider\.cc$|_contrib_kernels\.cc$|/contrib_ops/\w*(defs|opset)\.(cc|h)$"
_REGISTERED = re.compile(r"\b(?=[A-Z\d_]*(?:KERNEL|OPERATOR|REG))([A-Z][A-Z\d_]+)\s*\(\s*([A-Za-z]\w*)\s*[,)]")
_SCHEMA = re.compile(r"(?:OPERATOR_SET_SCHEMA|OPERATOR_SCHEMA\w*)\(\s*(\w+)")
_DEFINED = re.compile(r'\b(?:GraphTransformer|RewriteRule|SelectorActionTransformer)\s*[({]\s*"(\w+)"')
_MOST_FILES_OF_A_HELPER = 30  # that include it. One that more do is shared code


def touched_by_commit(commit: Commit, names: Names, lanes: tuple[str, ...], machine: Machine) -> Touches:
    """Where it changes code that ran here, only the lanes are kept of its other files.

    Otherwise, a change to CUDA's Gather beside one to the CPU's Tile would read as exercised by the CPU's Gather.
    """
    each = [_touched_by_file(commit, path, names) for path in commit.files()]
    here = [one for one in each if not one.is_elsewhere(lanes, machine)]
    if not any(one.ops or one.optimizers or one.shared or one.lanes for one in here):
        return reduce(or_, each, Touches(source="commit"))
    others = tuple(lane for one in each if one not in here for lane in one.lanes)
    return reduce(or_, here, Touches(lanes=others and (*others, lanes[0]), source="commit"))


def _touched_by_file(commit: Commit, path: str, names: Names) -> Touches:
    if outside := next((kind for kind, pattern in _OUTSIDE.items() if re.search(pattern, path)), None):
        return Touches(outside=(outside,))
    parts = PurePosixPath(path).parts
    if parts[0] == "cmake":
        return Touches(shared=("dependencies",), lanes=with_any(PROVIDERS, path))
    if "mlas" in parts:
        below = path.partition("mlas/")[2].replace("power/", "powerpc/")
        return of_mlas(below) | Touches(cpus=with_any(MACHINES, re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", below)))
    if path.startswith(_OPTIMIZERS):
        return _of_an_optimizer(commit, path, names)
    owner = re.search(r"/(?:providers|contrib_ops)/(\w+)/", path)
    if owner and owner[1] not in ("cpu", "shared", "shared_library"):
        lane = with_any(PROVIDERS, "jsep" if owner[1] == "js" else owner[1]) or (owner[1],)
        return Touches(ops=_ops_in(commit, path, names) or _ops_named_as(path, names), lanes=lane)
    if path.startswith(_KERNELS) or "contrib_ops" in parts:
        ops = _ops_of_a_kernel_file(commit, path, names)
        return (
            Touches(ops=ops, lanes=("cpu",) * path.startswith(_KERNELS))
            if ops
            else Touches(shared=("helpers of kernels",))
        )
    part = (
        "the Python binding"
        if "python" in parts
        else f"core/{parts[parts.index('core') + 1]}"
        if "core" in parts[:-1]
        else parts[0]
    )
    return Touches(shared=(part,), cpus=with_any(MACHINES, "/".join(parts[:-1])))


def _ops_in(commit: Commit, path: str, names: Names) -> tuple[str, ...]:
    """Those that a file or its source registers. In a list of all ops, those of the lines that changed."""
    if not re.search(_LISTS_EVERY_OP, path):
        texts = map(
            commit.text_of, dict.fromkeys((path, *(str(PurePosixPath(path).with_suffix(s)) for s in (".cc", ".cu"))))
        )
        found = [match for text in texts for match in _REGISTERED.findall(text)]
        return tuple(
            sorted(
                {
                    op
                    for macro, op in found
                    if op in names.ops or (macro.startswith("ONNX_") and op[0].isupper() and not op.isupper())
                }
            )
        )
    lines, ops = commit.text_of(path).split("\n"), set()
    starts = [
        (text.count("\n", 0, match.start()), match[1])
        for text in ["\n".join(lines)]
        for match in _SCHEMA.finditer(text)
    ]
    for at in (at for at in commit.changed_lines(path) if at < len(lines)):
        ops |= {op for start, op in [each for each in starts if each[0] <= at][-1:]}
        ops |= set(re.findall(r"\b(\w+)\)+>?[,;]", lines[at])) & names.ops
    return tuple(sorted(ops))


def _ops_of_a_kernel_file(commit: Commit, path: str, names: Names) -> tuple[str, ...]:
    """Its own, and those that derive from its classes, as Resize does from Upsample. A helper has its users' ops."""
    own, header = _ops_in(commit, path, names), str(PurePosixPath(path).with_suffix(".h"))
    users = [] if re.search(_LISTS_EVERY_OP, path) else commit.files_that_include(header, _KERNELS)
    if own:
        classes = {*re.findall(r"\b(?:class|struct) (\w+)", commit.text_of(header))}
        users = [user for user in users if classes & {*re.findall(r"\bpublic (?:\w+::)*(\w+)", commit.text_of(user))}]
    if len(users) > _MOST_FILES_OF_A_HELPER:
        return own
    return tuple(sorted({*own, *(op for user in users for op in _ops_in(commit, user, names))})) or _ops_named_as(
        path, names
    )


def _ops_named_as(path: str, names: Names) -> tuple[str, ...]:
    stem = PurePosixPath(path).name.partition(".")[0]
    return names.ops_like([re.sub(r"(_(impl|helpers?|base|common|op|builder|cpu|utils))+$", "", stem)])


def _of_an_optimizer(commit: Commit, path: str, names: Names) -> Touches:
    def defined_by(file: str) -> set[str]:
        place = PurePosixPath(file)
        stated = {
            name
            for suffix in (".h", ".cc")
            for name in _DEFINED.findall(commit.text_of(str(place.with_suffix(suffix))))
        }
        spelled = {name for each in stated for name in names.optimizers_like([each]) or [each]}
        return (
            spelled
            or {*names.optimizers_like([place.stem])}
            or {_OPTIMIZER_FOLDERS[part] for part in place.parts if part in _OPTIMIZER_FOLDERS}
        )

    found = defined_by(path)
    if not found:
        users = commit.files_that_include(str(PurePosixPath(path).with_suffix(".h")), _OPTIMIZERS)
        found = (
            {name for user in users for name in defined_by(user)}
            if len(users) <= _MOST_FILES_OF_A_HELPER // 3
            else set()
        )
    return Touches(optimizers=tuple(sorted(found)), shared=() if found else ("core/optimizer",))
