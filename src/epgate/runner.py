"""Runs a case on a build and judges it. Every command and every suite does that through here."""

import itertools
import tempfile
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec

from epgate.builds.lanes import Options
from epgate.builds.resolve import Installation
from epgate.cases.case import Case
from epgate.cases.layout import is_ort_format
from epgate.cases.model_file import data_files_of, external_tensors, with_its_data
from epgate.cases.read import read_probe
from epgate.cases.segments import segments_of
from epgate.common.errors import FileError
from epgate.common.versions import release_of
from epgate.common.vocabulary import Level, Outcome
from epgate.guest import wire
from epgate.guest.adapters.onnxruntime import CPU_PROVIDER
from epgate.guest.protocol import Answer, Model, Request, Settings, Task
from epgate.judging.outputs import judge_outputs
from epgate.judging.verdict import Symptom, Verdict
from epgate.model.graph import ops_in
from epgate.runtime.answers import Attempt, Measured, Optimized, Placement, Run
from epgate.runtime.failure import Failure, Kind
from epgate.runtime.hub_cache import write_as_in_a_hub_cache
from epgate.runtime.messages import without_scratch
from epgate.runtime.modes import ModeChoice
from epgate.runtime.optimizers import optimizers_in
from epgate.runtime.releases import limits_of, predates
from epgate.runtime.worker import Worker
from epgate.tensors.proto import ModelProto
from epgate.tensors.tolerance import Tolerance

_Attempt = TypeVar("_Attempt", bound=Attempt)


class Runner:
    """One build, at work in a process of its own."""

    def __init__(
        self,
        installation: Installation,
        timeout: float,
        levels: Sequence[Level] = tuple(Level),
        modes: ModeChoice | None = None,
    ) -> None:
        self._modes = modes or ModeChoice()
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

    def run_modes(self, case: Case) -> list[Run]:
        """The runs of each mode that is chosen for the case."""
        return self.run_each(case, sorted(self._modes.settings_for(case, self.lane), key=_layout))

    def run_each(self, case: Case, settings: Sequence[Settings]) -> list[Run]:
        """One run under each of the settings, with one of the case's segments if it has any."""
        runs = self._run_whole(case, settings)
        if not case.metadata.segments or all(run.fault for run in runs):
            return runs
        cut = segments_of(case)
        of_segments = self._run_whole(cut, [each._replace(keeps_graph=False) for each in settings])
        return [replace(run, segments=(own, cut)) for run, own in zip(runs, of_segments, strict=True)]

    def _run_whole(self, case: Case, settings: Sequence[Settings]) -> list[Run]:
        if self.lane.isolate and not ops_in(case.model.graph).isdisjoint(self.lane.isolate):
            self.worker.close()
        task: Task = "refuse" if case.metadata.refused else "run"
        groups = (list(group) for _, group in itertools.groupby(settings, _layout))
        return [run for group in groups for run in self._ask(task, case, group, self._as_run)]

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
        if not self.lane.capabilities.graphs:
            fault = Failure(Kind.NO_KERNEL, "this build does not show its optimized graph")
            return _as_optimized(Answer(), settings=settings, fault=fault)
        return self._ask("optimize", case, [settings], _as_optimized)[0]

    def time(self, case: Case, settings: Settings, seconds: float) -> Measured:
        """Loads a new session, and runs each data set over and over for about so long."""
        return self._ask("time", case, [settings], _as_measured, seconds)[0]

    def weigh(self, case: Case, settings: Settings) -> Measured:
        """The peak memory of a session, in a process that has run nothing else."""
        self.worker.renew()
        return self._ask("weigh", case, [settings], _as_measured)[0]

    def tolerance_of(self, case: Case, output: str = "") -> Tolerance:
        return case.tolerance_of(output).widened(case.narrowed(self.lane.least_tolerance))

    @cached_property
    def optimizers(self) -> list[str]:
        """Every optimizer and rule, from the log of a model that loads: one that raises never logs its name."""
        ask = self.optimize_once if self.lane.capabilities.saving else self.run_once
        return optimizers_in(ask(read_probe(), Settings(Level.ALL, log=True)).log) if self._has_levels else []

    def close(self) -> None:
        self.worker.close()
        if self._scratch:
            self._scratch.cleanup()
        self._scratch = self._staged = None

    def _ask(
        self,
        task: Task,
        case: Case,
        settings: Sequence[Settings],
        convert: Callable[..., _Attempt],
        seconds: float = 0,
    ) -> list[_Attempt]:
        if not self._has_levels:
            settings = [each._replace(level=None) for each in settings]
        is_large = task == "run" and any(tensor.nbytes >= wire.LARGE for tensor in case.tensors())
        file, data_files = self._files_of(case, _layout(settings[0]) if settings else "")
        model = Model(str(file), data_files, is_large, case.metadata.session, case.metadata.fixed_dimensions)
        inputs = [] if task == "optimize" else [wire.pack(data_set.inputs) for data_set in case.data_sets]
        memory = self.lane.corpus_memory_gib * 2**30 if case.folder.corpus else 0
        names = [data_set.name for data_set in case.data_sets]
        answers = self.worker.ask(Request(task, model, settings, inputs, seconds, memory), names)
        if any(answer.answered is not None for answer, _ in answers):
            self.worker.renew()  # a kernel that took invalid inputs may have written out of bounds
        attempts = [
            convert(answer, settings=own, log=answer.log, fault=self._believed(fault, answer, case))
            for own, (answer, fault) in zip(settings, answers, strict=True)
        ]
        for attempt in attempts:
            self.observer(case, attempt)
        return attempts

    def _believed(self, fault: Failure | None, answer: Answer, case: Case) -> Failure | None:
        """The fault, unless it calls a model too new that the build's release is known to read."""
        if fault is None or answer.fault is None:
            return fault
        fault = msgspec.structs.replace(fault, message=without_scratch(fault.message))
        if fault.kind is not Kind.TOO_NEW:
            return fault
        said, installed = answer.fault.release, self.installation.version
        version = installed if installed and release_of(installed) == release_of(said) else said  # it may end in .dev
        if predates(limits := limits_of(version), case.model, fault.message):
            return fault
        message = f"{fault.message} [but ONNX Runtime {version} must read up to {limits}]"
        return msgspec.structs.replace(fault, kind=Kind.NO_KERNEL, message=message)

    def _files_of(self, case: Case, layout: str) -> tuple[Path, tuple[tuple[str, str], ...]]:
        """The model's file and its `data_files`. An edited model, or one in another layout, is written first."""
        if layout == "links" or (layout and next(external_tensors(case.model), None) is not None):
            case = case.edited(with_its_data(case.model, case.model_file))
        if self.lane.infers_shapes and not (case.metadata.refused or is_ort_format(case.model_file)):
            from epgate.model.declare import with_inferred_shapes  # which imports ONNX

            case = case.edited(with_inferred_shapes(case.model))
        if not case.is_edited:
            is_opened_for_it = not self.lane.capabilities.files
            return case.model_file, data_files_of(case.model, case.model_file) if is_opened_for_it else case.data_files
        self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="epgate-", ignore_cleanup_errors=True)
        path = Path(self._scratch.name, "model.onnx")
        try:
            if layout == "links":
                return write_as_in_a_hub_cache(case.model, path.with_name("hub")), ()
            if case.model is not self._staged:
                # Not emptied first, for ext4 then writes a file to the disk at once.
                with path.open("wb" if self._staged is None else "r+b") as file:
                    file.truncate(file.write(case.model.SerializeToString()))
                self._staged = None if layout else case.model
        except OSError as error:
            raise FileError(path, error) from None
        return path, data_files_of(case.model, case.model_file)

    def _as_run(self, answer: Answer, **attempt: Any) -> Run:
        placement, own = None, self.lane.provider
        if (ran := answer.placement) is not None:
            elsewhere = {op: provider for provider, ops in ran.items() if provider != own for op in ops}
            placement = Placement(own, frozenset(ran.get(own, ())), elsewhere)
        # An optimizer may remove the invalid node, and only the CPU provider promises to look at its inputs.
        must_refuse = own == CPU_PROVIDER and attempt["settings"].level is Level.NONE
        return Run(
            outputs=answer.outputs,
            other_outputs=answer.other_outputs,
            changed_inputs=answer.changed_inputs,
            accepted=answer.answered if must_refuse else None,
            placement=placement,
            optimized=answer.model,
            least_tolerance=self.lane.least_tolerance,
            **attempt,
        )


def _layout(settings: Settings) -> str:
    """The way of loading, if it needs the weights elsewhere than a case may have them."""
    return settings.loading if settings.loading in ("bytes", "links") else ""


def _as_optimized(answer: Answer, **attempt: Any) -> Optimized:
    model = ModelProto.FromString(answer.model or b"")
    for op in answer.ops:
        model.graph.node.add(op_type=op)
    return Optimized(graph=model.graph, model=None if answer.model is None else model, **attempt)


def _as_measured(answer: Answer, **attempt: Any) -> Measured:
    return Measured(times=answer.times, memory=answer.memory, **attempt)
