"""What `coverage` finds: each kernel and each optimizer of a build, with the cases that ran it."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Annotated, Self

import msgspec

from epgate.common.described import doc
from epgate.guest.adapters.onnxruntime import CPU_PROVIDER
from epgate.results.schema import Results, Use
from epgate.runtime.kernels import ONNX, KernelKey, OpKernels, by_op


class KernelRow(msgspec.Struct, frozen=True):
    """A kernel in one type. For a provider it is an op, a type and opsets that some case offered it."""

    domain: Annotated[str, doc("The op's domain. The default one is `ai.onnx`.")]
    op: Annotated[str, doc("The op's name.")]
    versions: Annotated[str, doc("The opsets that it serves: `13+`, `7-12` or `13`.")]
    type: Annotated[str, doc("The type of its main operand, and then any others that tell it from its like.")]
    cases: Annotated[list[str], doc("The cases that ran it to their end.")]
    passed: Annotated[int, doc("How many of them gave their goldens wherever it ran.")]
    left: Annotated[int, doc("In how many cases the provider did not take it.")] = 0

    @property
    def key(self) -> KernelKey:
        return KernelKey(self.domain, self.op, self.versions, self.type)


class OptimizerRow(msgspec.Struct, frozen=True):
    """An optimizer or a rewrite rule."""

    name: Annotated[str, doc("The name by which it is switched off.")]
    cases: Annotated[list[str], doc("The cases that it changed, and that then ran to their end.")]
    passed: Annotated[int, doc("How many of them gave their goldens.")]


class Coverage(msgspec.Struct, frozen=True):
    """What `coverage` adds to a results file."""

    kernels: Annotated[list[KernelRow], doc("Each kernel of the build.")]
    optimizers: Annotated[list[OptimizerRow], doc("Each optimizer of the build. A provider's table has none.")]

    @classmethod
    def of(cls, results: Results) -> Self:
        [build], cases = results.builds, results.corpus.cases
        by_kernel = _by_subject({name: case.kernels for name, case in cases.items()})
        by_optimizer = _by_subject({name: case.optimizers for name, case in cases.items()})
        is_the_cpu = build.provider == CPU_PROVIDER
        registered = [key for each in by_op(build.kernels).values() for key in OpKernels(each).keys()] * is_the_cpu  # noqa: SIM118
        keys = dict.fromkeys([*registered, *sorted(map(KernelKey.parse, by_kernel))])
        return cls(
            [KernelRow(*key, *_ran(uses := by_kernel[str(key)]), [*uses.values()].count(Use.LEFT)) for key in keys],
            [
                OptimizerRow(name, *_ran(by_optimizer[name]))
                for name in dict.fromkeys([*build.optimizers * is_the_cpu, *by_optimizer])
            ],
        )

    def by_op(self) -> dict[str, list[KernelRow]]:
        """By the op's name, with its domain unless that is the default one."""
        found = defaultdict(list)
        for row in self.kernels:
            found[row.op if row.domain == ONNX else f"{row.domain}.{row.op}"].append(row)
        return found


def _by_subject(uses: Mapping[str, Mapping[str, Use]]) -> defaultdict[str, dict[str, Use]]:
    found: defaultdict[str, dict[str, Use]] = defaultdict(dict)
    for case, own in uses.items():
        for subject, use in own.items():
            found[subject][case] = use
    return found


def _ran(uses: Mapping[str, Use]) -> tuple[list[str], int]:
    return [case for case, use in uses.items() if use is not Use.LEFT], [*uses.values()].count(Use.PASSED)
