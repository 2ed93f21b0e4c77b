"""What two builds of one lane register: the kernels that are gone, and the new ones that no case runs."""

from collections.abc import Collection, Iterator, Sequence

from epgate.cases.index import read_index
from epgate.common import bundled
from epgate.common.vocabulary import Outcome
from epgate.known.issue import KnownIssue, Platform
from epgate.known.selecting import selects_kernel
from epgate.reports.text import some_of
from epgate.results.changes import LostKernel
from epgate.results.schema import BuildRecord
from epgate.runtime.kernels import KernelKey, OpKernels, by_op


def lost_kernels(
    base: BuildRecord,
    candidate: BuildRecord,
    accept: Sequence[KnownIssue],
    platform: Platform,
    ops: Collection[str] | None,
) -> Iterator[LostKernel]:
    """What the base serves and the candidate does not, of these ops or of all."""
    if base.lane != candidate.lane or not candidate.kernels:
        return
    accepting = [
        (issue, entry)
        for issue in accept
        for entry in issue.expectations
        if issue.has_reason and entry.outcome is Outcome.UNSUPPORTED and entry.applies_to(platform)
    ]
    for key, opsets in _served_by_only(base, candidate):
        if ops is None or key.op in ops:
            taker = next((issue.id for issue, entry in accepting if selects_kernel(entry, key)), None)
            yield LostKernel(key.domain, key.op, key.type, opsets, taker)


def unexercised(base: BuildRecord, candidate: BuildRecord) -> Iterator[str]:
    """The candidate's new kernels and optimizers that no case of the corpus is known to run."""
    if base.lane != candidate.lane:
        return
    index = read_index(bundled.CORPUS)
    run = list(map(KernelKey.parse, index.kernels))
    by_kernel: dict[tuple[str, str], list[str]] = {}
    for key, opsets in _served_by_only(candidate, base) if base.kernels else ():
        alike = (each for each in run if (each.domain, each.op, each.type) == (key.domain, key.op, key.type))
        if not any(opsets[0] in _opsets_of(each.versions) for each in alike):
            by_kernel.setdefault((key.op, key.versions), []).append(key.type)
    yield from (f"{op} {versions} ({some_of(types, 3)})" for (op, versions), types in by_kernel.items())
    changing = {name for line in index.cases.values() for name in line.partition("|")[2].split()}
    had = base.optimizers or index.optimizers  # stored results may not list the base's
    yield from (name for name in candidate.optimizers if name not in had and name not in changing)


def _served_by_only(one: BuildRecord, other: BuildRecord) -> Iterator[tuple[KernelKey, list[int]]]:
    """A range that is split in two, or a type that has moved to another kernel, is still served."""
    theirs = by_op(other.kernels)
    for name, kernels in by_op(one.kernels).items() if one.kernels != other.kernels else ():
        own, missing = OpKernels(kernels), dict[KernelKey, set[int]]()
        for kernel in kernels:
            for opset in _opsets_of(kernel.versions):
                rivals = [each for each in theirs.get(name, ()) if each.spans(opset)]
                for key in own.keys_not_in(kernel, rivals) if kernel not in rivals else ():
                    missing.setdefault(key, set()).add(opset)
        yield from ((key, sorted(opsets)) for key, opsets in missing.items())


def _opsets_of(versions: str) -> range:
    """An open range serves its first version of the op, and says nothing of a later one."""
    first, _, last = versions.removesuffix("+").partition("-")
    return range(int(first), int(last or first) + 1)
