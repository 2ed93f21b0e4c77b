"""`--op` and `--optimizer`: keeps the cases that hold or execute an op, or that an optimizer changes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from epgate.cases.case import CaseFolder
from epgate.cases.index import Exercised, read_index
from epgate.cases.read import read_case
from epgate.common import bundled
from epgate.common.errors import EpgateError, FileError
from epgate.common.suggest import did_you_mean
from epgate.engine.request import Request
from epgate.model.graph import ops_in
from epgate.results.schema import CaseRecord
from epgate.runtime.kernels import KernelKey
from epgate.runtime.ops import released_ops


@dataclass(frozen=True)
class Subjects:
    """The names that were asked for, as they were typed. A case needs one of them."""

    ops: Sequence[str]
    optimizers: Sequence[str]

    @classmethod
    def of(cls, request: Request) -> Self:
        ops, optimizers = (
            [name.strip() for text in texts for name in text.split(",")] for texts in (request.ops, request.optimizers)
        )
        return cls([name.rpartition(".")[2] for name in ops], optimizers)

    def __bool__(self) -> bool:
        return bool(self.ops or self.optimizers)

    def are_in(self, exercised: Exercised) -> bool:
        return any(_is_among(name, exercised.ops) for name in self.ops) or any(
            _is_among(name, exercised.optimizers) for name in self.optimizers
        )

    def may_be_in(self, case: CaseFolder) -> bool:
        """A case that no index lists is kept until a survey has told."""
        exercised = indexed(case)
        return exercised is None or self.are_in(exercised)

    def refuse_any_without_a_case(self, found: Sequence[Exercised]) -> None:
        """Or a typo beside a good name, or a name that nothing exercises, would read as tested."""
        known = read_index(bundled.CORPUS).optimizers
        for names, kind, every, present, verb in (
            (self.ops, "op", released_ops(), {op for each in found for op in each.ops}, "holds or executes"),
            (
                self.optimizers,
                "optimizer",
                known,
                {name for each in found for name in each.optimizers},
                "is changed by",
            ),
        ):
            for name in (name for name in names if not _is_among(name, present)):
                if _is_among(name, every):
                    raise EpgateError(
                        f"none of these cases {verb} the {kind} {name}; `epgate coverage` lists what none runs"
                    )
                raise EpgateError(
                    f"there is no {kind} {name!r} in these cases or in ONNX Runtime.{did_you_mean(name, every)}"
                )


def indexed(case: CaseFolder) -> Exercised | None:
    return read_index(case.corpus).of(case.name) if case.corpus else None


def expected_of(name: str, case: CaseRecord) -> Exercised:
    """What it runs on the pinned release. Of a case that no index lists, results tell only what it is about."""
    listed = read_index(bundled.CORPUS).of(name) if case.corpus else None
    return listed or Exercised(frozenset(case.about), frozenset(case.optimizers))


def surveyed(case: CaseFolder, record: CaseRecord | None) -> Exercised | None:
    """What a survey found. None for a case that cannot be read, which must stay in a run to be reported."""
    try:
        held = ops_in(read_case(case).model.graph)
    except FileError:
        return None
    record = record or CaseRecord()
    return Exercised(
        frozenset({*held, *(KernelKey.parse(key).op for key in record.kernels)}), frozenset(record.optimizers)
    )


def _is_among(typed: str, names: Iterable[str]) -> bool:
    """`PadFusion` is `Pad_Fusion`, and `GeluFusion` is each of `GeluFusionL1` and `GeluFusionL2`."""
    wanted = typed.replace("_", "").lower()
    return any(
        wanted in (name.replace("_", "").lower(), re.sub(r"(?<=Fusion)L\d$", "", name).lower()) for name in names
    )
