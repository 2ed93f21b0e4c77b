"""A build that cases can be run on."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from epgate.builds.resolve import Installation
from epgate.cases.case import Case
from epgate.tensors.values import Value
from epgate.vocabulary import Level
from epgate.worker.guest import adapter, wire
from epgate.worker.process import WorkerLostError, WorkerProcess


class FaultKind(StrEnum):
    ERROR = adapter.ERROR
    REFUSED = adapter.REFUSED
    NO_KERNEL = adapter.NO_KERNEL
    TOO_NEW = adapter.TOO_NEW
    CRASH = "crash"
    TIMEOUT = "timeout"


@dataclass(frozen=True, slots=True)
class Fault:
    kind: FaultKind
    message: str
    where: str = ""
    """`at load`, or the data set."""


@dataclass(frozen=True, slots=True)
class Run:
    """One session at one level: the outputs of each data set, as far as it got."""

    level: Level
    outputs: Sequence[Sequence[Value]]
    fault: Fault | None = None


class Build:
    """Keeps one worker for as long as it lives, and starts another when it does not."""

    def __init__(self, installation: Installation, levels: Sequence[Level], timeout: float) -> None:
        self.installation = installation
        self.levels = levels
        self._timeout = timeout
        self._worker: WorkerProcess | None = None

    def run(self, case: Case) -> list[Run]:
        """One run per level. A level that loses the worker costs no other."""
        inputs = [wire.pack(data_set.inputs) for data_set in case.data_sets]
        runs: list[Run] = []
        while remaining := self.levels[len(runs) :]:
            worker = self._running_worker()
            request = {"ask": "run", "model": str(case.model_file), "inputs": inputs}
            try:
                worker.send({**request, "levels": [level.value for level in remaining]}, self._timeout)
                for level in remaining:
                    runs.append(_run_from(worker.receive(self._timeout), level, case))
            except WorkerLostError as lost:
                kind = FaultKind.TIMEOUT if lost.timed_out else FaultKind.CRASH
                runs.append(Run(self.levels[len(runs)], (), Fault(kind, str(lost))))
        return runs

    def close(self) -> None:
        if self._worker:
            self._worker.stop()
            self._worker = None

    def _running_worker(self) -> WorkerProcess:
        if self._worker is None or not self._worker.is_alive:
            self.close()
            self._worker = WorkerProcess(self.installation)
        return self._worker


def _run_from(answer: dict[str, Any], level: Level, case: Case) -> Run:
    outputs = wire.unpack(answer["outputs"])
    if answer["fault"] is None:
        return Run(level, outputs)
    kind, stage, message = answer["fault"]
    where = "at load" if stage == "load" else case.data_sets[len(outputs)].name
    return Run(level, outputs, Fault(FaultKind(kind), message, where))
