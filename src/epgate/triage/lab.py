"""Experiments on one build: a case, or an edit of it, at one level, judged as the gate judges."""

import re
import tempfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from epgate.builds.resolve import Installation
from epgate.cases.case import Case, DataSet
from epgate.cases.model_file import checker_objection, with_its_data
from epgate.common.errors import FileError
from epgate.common.vocabulary import Level, Outcome
from epgate.judging.outputs import judge_outputs
from epgate.judging.verdict import Verdict
from epgate.runtime.messages import symptom_in
from epgate.runtime.optimizers import optimizers_of
from epgate.runtime.worker import Build, Optimized, Run
from epgate.tensors.proto import ModelProto

_SIGNAL = re.compile(r"killed by (SIG\w+)")


@dataclass(frozen=True)
class Symptom:
    """What two failures must share to be the same."""

    outcome: Outcome
    message: str
    off_provider: bool

    @classmethod
    def of(cls, verdict: Verdict, case: Case) -> Self:
        """Of an error, the message without what an edit of the graph changes. Of a crash, the signal."""
        message = ""
        if verdict.outcome is Outcome.ERROR:
            message = symptom_in(verdict.detail, case.model)
        elif verdict.outcome is Outcome.CRASH and (signal := _SIGNAL.search(verdict.detail)):
            message = signal[1]
        return cls(verdict.outcome, message, verdict.off_provider)


class Lab:
    def __init__(self, installation: Installation, timeout: float) -> None:
        self.build = Build(installation, list(Level), timeout)
        self.timeout = timeout
        self._scratch = tempfile.TemporaryDirectory(prefix="epgate-", ignore_cleanup_errors=True)
        self._file = Path(self._scratch.name, "model.onnx")
        self._written: ModelProto | None = None

    @cached_property
    def optimizers(self) -> list[str]:
        return optimizers_of(self.build)

    def edited(self, case: Case, model: ModelProto, data_sets: Sequence[DataSet] | None = None) -> Case:
        """The case with another model, which is written out when it is run, and must not be changed after that."""
        data = case.data_sets if data_sets is None else tuple(data_sets)
        return replace(case, model=model, model_file=self._file, data_sets=data)

    def whole(self, case: Case) -> Case:
        """The case with its external data inside its model, so that it can be edited."""
        return self.edited(case, with_its_data(case.model, case.model_file))

    def run(self, case: Case, level: Level | None, disabled: Collection[str] = (), *, log: bool = False) -> Run:
        return self.build.run(self._staged(case), levels=[level], disabled=disabled, log=log)[0]

    def verdict(self, case: Case, level: Level | None, disabled: Collection[str] = ()) -> Verdict:
        return judge_outputs(self.run(case, level, disabled), case.on(self.build.lane.least_tolerance))

    def symptom(self, case: Case, level: Level | None, disabled: Collection[str] = ()) -> Symptom:
        return Symptom.of(self.verdict(case, level, disabled), case)

    def passes(self, case: Case, level: Level | None, disabled: Collection[str] = ()) -> bool:
        """The values are right, whichever provider gave them."""
        return self.verdict(case, level, disabled).outcome in (Outcome.PASS, Outcome.FALLBACK)

    def optimized(self, case: Case, level: Level | None, disabled: Collection[str] = ()) -> Optimized:
        return self.build.optimize(self._staged(case), [level], disabled=disabled)[0]

    def is_valid(self, case: Case) -> bool:
        """ONNX's checker does not object to its model."""
        return checker_objection(self._staged(case).model_file) is None

    def close(self) -> None:
        self.build.close()
        self._scratch.cleanup()

    def _staged(self, case: Case) -> Case:
        if case.model_file == self._file and case.model is not self._written:
            try:
                # Not emptied first, for ext4 then writes a file to the disk at once.
                with self._file.open("wb" if self._written is None else "r+b") as file:
                    file.truncate(file.write(case.model.SerializeToString()))
            except OSError as error:
                raise FileError(self._file, error) from None
            self._written = case.model
        return case
