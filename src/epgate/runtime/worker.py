"""A build that cases can be run on."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from epgate.builds.lanes import Options
from epgate.builds.resolve import Installation
from epgate.cases.case import Case
from epgate.cases.model_file import graphs_in
from epgate.common.vocabulary import Level
from epgate.runtime.guest import adapter, wire
from epgate.runtime.process import TRIES, WorkerLostError, WorkerProcess
from epgate.runtime.spill import Spilled
from epgate.tensors.proto import GraphProto, ModelProto
from epgate.tensors.values import Value

_NO_MEMORY = re.compile(
    r"bad_alloc|bad allocation|MemoryError|Cannot allocate memory|(Failed|Unable) to allocate|memory allocation of \d+"
)


class FaultKind(StrEnum):
    ERROR = adapter.ERROR
    REFUSED = adapter.REFUSED
    NO_KERNEL = adapter.NO_KERNEL
    TOO_NEW = adapter.TOO_NEW
    CRASH = adapter.CRASH
    TIMEOUT = "timeout"


@dataclass(frozen=True, slots=True)
class Fault:
    kind: FaultKind
    message: str
    where: str = ""
    """`at load`, or the data set."""


@dataclass(frozen=True, slots=True)
class Placement:
    """The ops that ran, as the optimizer left them. A partition that a provider compiled counts as one op."""

    provider: str
    here: frozenset[str]
    elsewhere: dict[str, str]
    """By op, the other provider that ran it."""


@dataclass(frozen=True, slots=True)
class Run:
    """One session at one level: the outputs of each data set, as far as it got."""

    level: Level | None
    outputs: Sequence[Sequence[Value]]
    fault: Fault | None = None
    placement: Placement | None = None
    """None on a lane that cannot fall back."""
    log: str = ""
    """What the runtime said of its work, if it was asked to."""


@dataclass(frozen=True, slots=True)
class Optimized:
    """What the optimizer made of a model at one level. After a fault, the graph is empty."""

    level: Level | None
    graph: GraphProto
    fault: Fault | None = None
    model: ModelProto | None = None
    """The model around the graph, from a runtime that writes one."""


@dataclass(frozen=True, slots=True)
class Timing:
    """The seconds of each pass through a case's data sets, on one warm session."""

    wall: Sequence[float]
    cpu: Sequence[float]
    fault: Fault | None = None


_Answer = tuple[Level | None, dict[str, Any], Fault | None]


class Build:
    """Keeps one worker for as long as it lives, and starts another when it does not."""

    def __init__(self, installation: Installation, levels: Sequence[Level], timeout: float) -> None:
        self.installation = installation
        self.lane = installation.lane
        self.levels: Sequence[Level | None] = levels if self.lane.has_levels else [None]
        self._timeout = timeout
        self._worker: WorkerProcess | None = None
        self.generation = 0
        """Goes up whenever the process that ran the cases so far is gone."""

    def run(
        self,
        case: Case,
        options: Options | None = None,
        *,
        levels: Sequence[Level | None] | None = None,
        disabled: Collection[str] = (),
        log: bool = False,
    ) -> list[Run]:
        """One run per level. `options` are provider options beyond the lane's. `disabled` names optimizers."""
        if self._must_isolate(case):
            self.close()
        is_large = any(
            _is_large(v) for each in case.data_sets for values in (each.inputs, each.goldens) for v in values.values()
        )
        setup = {"options": options or {}, "disabled": tuple(disabled), "log": log, "is_large": is_large}
        request = {"ask": "run", "inputs": _inputs_of(case), "setup": setup}
        return [
            Run(level, a.get("outputs", []), fault, self._placement(a.get("placement")), a.get("log", ""))
            for level, a, fault in self._ask(case, request, levels or self.levels)
        ]

    def optimize(
        self, case: Case, levels: Collection[Level | None], *, disabled: Collection[str] = ()
    ) -> list[Optimized]:
        """The rewritten graph at those of these levels that the run includes."""
        request = {"ask": "optimize", "setup": {"options": {}, "disabled": tuple(disabled)}}
        return [_optimized(*answer) for answer in self._ask(case, request, [x for x in self.levels if x in levels])]

    def time(self, case: Case, level: Level | None, seconds: float) -> Timing:
        """Runs the data sets over and over on a new session, for about so long and at least three times."""
        setup = {"options": {}, "profile": False}
        request = {"ask": "time", "inputs": _inputs_of(case), "setup": setup, "seconds": seconds}
        _, answer, fault = self._ask(case, request, [level])[0]
        times = answer.get("times", ())
        return Timing([wall for wall, _ in times], [cpu for _, cpu in times], fault)

    @property
    def stderr(self) -> str:
        """The end of what the worker has written since the last request."""
        return self._worker.last_words() if self._worker else ""

    def renew(self) -> None:
        """The next request finds a process that has run nothing. On a lane that forks, that costs no new start."""
        self.generation += 1
        if self._worker and self._worker.is_usable:
            self._worker.retire()

    def close(self) -> None:
        if self._worker:
            self.generation += 1
            self._worker.stop()
            self._worker = None

    def _must_isolate(self, case: Case) -> bool:
        ops = self.lane.isolate
        return bool(ops) and any(node.op_type in ops for graph in graphs_in(case.model.graph) for node in graph.node)

    def _placement(self, ran: dict[str, list[str]] | None) -> Placement | None:
        if ran is None:
            return None
        elsewhere = {op: provider for provider, ops in ran.items() if provider != self.lane.provider for op in ops}
        return Placement(self.lane.provider, frozenset(ran.get(self.lane.provider, ())), elsewhere)

    def _running_worker(self) -> WorkerProcess:
        if self._worker is None or not self._worker.is_usable:
            if self._worker:
                self._worker.stop()
            self._worker = WorkerProcess(self.installation)
        return self._worker

    def _ask(self, case: Case, request: dict[str, Any], levels: Sequence[Level | None]) -> list[_Answer]:
        """One request, and one answer per level. A level that loses the worker costs no other."""
        answers: list[_Answer] = []
        request = {**request, "setup": {**request["setup"], "data_files": case.data_files}}
        memory = self.lane.corpus_memory_gib * 2**30 if case.folder.corpus else 0
        tries = TRIES
        while remaining := levels[len(answers) :]:
            worker = self._running_worker()
            try:
                names = [level and level.value for level in remaining]
                worker.send(
                    {**request, "model": str(case.model_file), "levels": names, "memory": memory}, self._timeout
                )
                for level in remaining:
                    answer = _unpacked(worker.receive(self._timeout))
                    answers.append((level, answer, _fault_in(answer, case)))
            except WorkerLostError as lost:
                self.generation += 1
                if lost.was_idle and lost.is_from_outside and (tries := tries - 1) > 0:
                    continue  # nothing of the case had run, and no case was the cause
                kind = FaultKind.TIMEOUT if lost.timed_out else FaultKind.CRASH
                answers.append((levels[len(answers)], {}, Fault(kind, _explained(str(lost)))))
        return answers


def _inputs_of(case: Case) -> list[Any]:
    return [wire.pack(data_set.inputs) for data_set in case.data_sets]


def _is_large(value: Value) -> bool:
    return isinstance(value, np.ndarray) and value.nbytes >= wire.LARGE


def _unpacked(answer: dict[str, Any]) -> dict[str, Any]:
    if packed := answer.get("outputs"):
        answer["outputs"] = Spilled(packed) if wire.size_of(packed) >= wire.LARGE else wire.unpack(packed)
    return answer


def _optimized(level: Level | None, answer: dict[str, Any], fault: Fault | None) -> Optimized:
    model = ModelProto.FromString(answer.get("model", b""))
    for op in answer.get("ops", ()):
        model.graph.node.add(op_type=op)
    return Optimized(level, model.graph, fault, model if "model" in answer else None)


def _fault_in(answer: dict[str, Any], case: Case) -> Fault | None:
    if answer["fault"] is None:
        return None
    kind, message = answer["fault"]
    stages = [*(data_set.name for data_set in case.data_sets), "after the last run"]
    where = stages[len(answer["outputs"])] if "outputs" in answer else "at load"
    return Fault(FaultKind(kind), _explained(message), where)


def _explained(message: str) -> str:
    """Each allocator has its own words for it."""
    return f"{message.rstrip()} [out of memory]" if _NO_MEMORY.search(message) else message
