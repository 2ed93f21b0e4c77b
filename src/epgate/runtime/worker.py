"""Puts requests to a build's process, and turns each fault, death and timeout into a failure."""

from collections.abc import Sequence

from epgate.builds.emulation import SLOWDOWN
from epgate.builds.resolve import Installation
from epgate.guest import wire
from epgate.guest.protocol import LOADING, Answer, Request
from epgate.runtime.failure import Failure, Kind, Stage
from epgate.runtime.messages import op_in, with_memory_noted
from epgate.runtime.process import TRIES, WorkerLostError, WorkerProcess
from epgate.runtime.spill import Spilled

_LONGEST_MESSAGE = 2000


class Worker:
    """Keeps one process for as long as it lives, and starts another when it does not."""

    def __init__(self, installation: Installation, timeout: float) -> None:
        self._installation, self._timeout = installation, timeout * (SLOWDOWN if installation.lane.emulator else 1)
        self._process: WorkerProcess | None = None
        self.generation = 0
        """Goes up whenever the process that ran the cases so far is gone."""

    def ask(self, request: Request, data_sets: Sequence[str]) -> list[tuple[Answer, Failure | None]]:
        """An answer for each of the settings, with its outputs unpacked. A lost process costs only one of them."""
        answers: list[tuple[Answer, Failure | None]] = []
        plain = [each._replace(level=each.level and each.level.value) for each in request.settings]  # type: ignore[arg-type]
        tries = TRIES
        while remaining := plain[len(answers) :]:
            process = self._running_process()
            try:
                process.send(request._replace(settings=remaining), self._timeout)
                for _ in remaining:
                    answer = _unpacked(process.receive(self._timeout))
                    answers.append((answer, _fault_in(answer, data_sets)))
            except WorkerLostError as lost:
                self.generation += 1
                if lost.was_idle and lost.is_from_outside and (tries := tries - 1) > 0:
                    continue  # nothing of the case had run, and no case was the cause
                kind = Kind.TIMEOUT if lost.timed_out else Kind.CRASH
                failure = Failure(kind, _message(str(lost)), *_place(lost.step, data_sets), signal=lost.signal)
                answers.append((Answer(), failure))
        return answers

    @property
    def stderr(self) -> str:
        """The end of what the process has written since the last request."""
        return self._process.last_words() if self._process else ""

    def renew(self) -> None:
        """Gives the next request a process that has run nothing. On a lane that forks, that costs no new start."""
        self.generation += 1
        if self._process and self._process.is_usable:
            self._process.retire()

    def close(self) -> None:
        if self._process:
            self.generation += 1
            self._process.stop()
            self._process = None

    def _running_process(self) -> WorkerProcess:
        if self._process is None or not self._process.is_usable:
            if self._process:
                self._process.stop()
            self._process = WorkerProcess(self._installation)
        return self._process


def _unpacked(answer: Answer) -> Answer:
    packed = list(answer.outputs)
    return answer._replace(
        outputs=Spilled(packed) if wire.size_of(packed) >= wire.LARGE else wire.unpack(packed),
        other_outputs=[(position, wire.unpack(outputs)) for position, outputs in answer.other_outputs],
    )


def _fault_in(answer: Answer, data_sets: Sequence[str]) -> Failure | None:
    if (fault := answer.fault) is None:
        return None
    stage, data_set = (Stage(fault.stage), "") if fault.stage else _place(fault.step, data_sets)
    return Failure(Kind(fault.kind), _message(fault.message), stage, data_set, op=op_in(fault.message))


def _place(step: int | None, data_sets: Sequence[str]) -> tuple[Stage | None, str]:
    """The stage and the data set of a step of the protocol."""
    if step is None:
        return None, ""
    if step == LOADING:
        return Stage.LOAD, ""
    return (Stage.RUN, data_sets[step - 1]) if step <= len(data_sets) else (Stage.END, "")


def _message(text: str) -> str:
    return with_memory_noted(text.strip()[:_LONGEST_MESSAGE])
