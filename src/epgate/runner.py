"""Runs a case on a build and judges it. Every command and every suite does that through here."""

import tempfile
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from epgate.builds.lanes import Options
from epgate.builds.resolve import Installation
from epgate.cases.case import Case
from epgate.cases.model_file import data_files_of
from epgate.cases.read import read_probe
from epgate.common.errors import FileError
from epgate.common.vocabulary import Level, Outcome
from epgate.guest import wire
from epgate.guest.protocol import Answer, Model, Request, Settings
from epgate.judging.outputs import judge_outputs
from epgate.judging.verdict import Symptom, Verdict
from epgate.model.graph import ops_in
from epgate.runtime.answers import Attempt, Optimized, Placement, Run, Timing
from epgate.runtime.optimizers import optimizers_in
from epgate.runtime.worker import Worker
from epgate.tensors.proto import ModelProto
from epgate.tensors.tolerance import Tolerance

_Attempt = TypeVar("_Attempt", bound=Attempt)


class Runner:
    """One build, at work in a process of its own."""

    def __init__(self, installation: Installation, timeout: float, levels: Sequence[Level] = tuple(Level)) -> None:
        self.installation, self.lane, self.timeout = installation, installation.lane, timeout
        self._has_levels = self.lane.capabilities.levels
        self.levels: Sequence[Level | None] = levels if self._has_levels else [None]
        self.worker = Worker(installation, timeout)
        self.observer: Callable[[Case, Attempt], None] = lambda case, attempt: None
        """Is told of every session."""
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._staged: ModelProto | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(self, case: Case, options: Options | None = None) -> list[Run]:
        """One run at each level. `options` are provider options beyond the lane's."""
        return self.run_each(case, [Settings(level, provider_options=options or {}) for level in self.levels])

    def run_each(self, case: Case, settings: Sequence[Settings]) -> list[Run]:
        if self.lane.isolate and not ops_in(case.model.graph).isdisjoint(self.lane.isolate):
            self.worker.close()
        return self._ask("run", case, settings, self._as_run)

    def run_once(self, case: Case, settings: Settings) -> Run:
        return self.run_each(case, [settings])[0]

    def judge(self, case: Case, settings: Settings) -> Verdict:
        return judge_outputs(self.run_once(case, settings), case)

    def symptom(self, case: Case, settings: Settings) -> Symptom:
        return self.judge(case, settings).symptom(case.model)

    def passes(self, case: Case, settings: Settings) -> bool:
        """Whether the values are right, whichever provider gave them."""
        return self.judge(case, settings).outcome in (Outcome.PASS, Outcome.FALLBACK)

    def optimize(self, case: Case, levels: Collection[Level | None]) -> list[Optimized]:
        """The rewritten graph at those of these levels that the run includes."""
        return self._ask("optimize", case, [Settings(each) for each in self.levels if each in levels], _as_optimized)

    def optimize_once(self, case: Case, settings: Settings) -> Optimized:
        return self._ask("optimize", case, [settings], _as_optimized)[0]

    def time(self, case: Case, settings: Settings, seconds: float) -> Timing:
        """Runs the data sets over and over on a new session, for about so long and at least three times."""
        return self._ask("time", case, [settings], _as_timing, seconds)[0]

    def tolerance_of(self, case: Case) -> Tolerance:
        return case.tolerance.widened(self.lane.least_tolerance)

    @cached_property
    def optimizers(self) -> list[str]:
        """Every optimizer and rule, from the log of a model that loads: one that raises never logs its name."""
        return optimizers_in(self.run_once(read_probe(), Settings(Level.ALL, log=True)).log) if self._has_levels else []

    def close(self) -> None:
        self.worker.close()
        if self._scratch:
            self._scratch.cleanup()
        self._scratch = self._staged = None

    def _ask(
        self,
        task: Literal["run", "optimize", "time"],
        case: Case,
        settings: Sequence[Settings],
        convert: Callable[..., _Attempt],
        seconds: float = 0,
    ) -> list[_Attempt]:
        if not self._has_levels:
            settings = [each._replace(level=None) for each in settings]
        is_large = task == "run" and any(tensor.nbytes >= wire.LARGE for tensor in case.tensors())
        model = Model(str(self._file_of(case)), _data_files(case), is_large)
        inputs = [] if task == "optimize" else [wire.pack(data_set.inputs) for data_set in case.data_sets]
        memory = self.lane.corpus_memory_gib * 2**30 if case.folder.corpus else 0
        names = [data_set.name for data_set in case.data_sets]
        answers = self.worker.ask(Request(task, model, settings, inputs, seconds, memory), names)
        attempts = [convert(a, settings=own, fault=fault) for own, (a, fault) in zip(settings, answers, strict=True)]
        for attempt in attempts:
            self.observer(case, attempt)
        return attempts

    def _file_of(self, case: Case) -> Path:
        """The model's file. An edited model is written to one first."""
        if not case.is_edited:
            return case.model_file
        self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="epgate-", ignore_cleanup_errors=True)
        path = Path(self._scratch.name, "model.onnx")
        if case.model is not self._staged:
            try:
                # Not emptied first, for ext4 then writes a file to the disk at once.
                with path.open("wb" if self._staged is None else "r+b") as file:
                    file.truncate(file.write(case.model.SerializeToString()))
            except OSError as error:
                raise FileError(path, error) from None
            self._staged = case.model
        return path

    def _as_run(self, answer: Answer, **attempt: Any) -> Run:
        placement, own = None, self.lane.provider
        if (ran := answer.placement) is not None:
            elsewhere = {op: provider for provider, ops in ran.items() if provider != own for op in ops}
            placement = Placement(own, frozenset(ran.get(own, ())), elsewhere)
        least = self.lane.least_tolerance
        return Run(outputs=answer.outputs, placement=placement, least_tolerance=least, log=answer.log, **attempt)


def _as_optimized(answer: Answer, **attempt: Any) -> Optimized:
    model = ModelProto.FromString(answer.model or b"")
    for op in answer.ops:
        model.graph.node.add(op_type=op)
    return Optimized(graph=model.graph, model=None if answer.model is None else model, **attempt)


def _as_timing(answer: Answer, **attempt: Any) -> Timing:
    return Timing(wall=[wall for wall, _ in answer.times], cpu=[cpu for _, cpu in answer.times], **attempt)


def _data_files(case: Case) -> tuple[tuple[str, str], ...]:
    """The files of external data that are not beside the model as plain files, as none are beside an edited one."""
    return data_files_of(case.model, case.model_file) if case.is_edited else case.data_files
