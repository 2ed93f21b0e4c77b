"""Carries out a request on a runtime."""

from __future__ import annotations

import contextlib
import hashlib
import mmap
import os
import platform
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np

from . import timing, wire
from .adapters import Adapter, FaultError, Session
from .inputs import Inputs
from .protocol import LOADING, Answer, Fault, Request, Settings

_LONGEST_LOG = 2**24
_MOST_REPEATS = 200
_MOST_OTHER_OUTPUTS = 16


class Tasks:
    def __init__(self, adapter: Adapter) -> None:
        self._adapter = adapter
        self._outputs: list[Any] = []
        with Path(tempfile.gettempdir(), wire.STEP_FILE).open("w+b") as file:
            file.truncate(4)
            self._step = memoryview(mmap.mmap(file.fileno(), 4)).cast("i")

    def describe(self) -> dict[str, Any]:
        facts = {"folder": "", "interface": {}, **self._adapter.describe()}
        digest = hashlib.sha256()
        for library in facts.pop("libraries"):
            digest.update(Path(library).read_bytes())
        return {**facts, "sha256": digest.hexdigest(), "python": platform.python_version(), "numpy": np.__version__}

    def kernels(self) -> list[str]:
        return list(getattr(self._adapter, "kernels", list)())

    def answer(self, request: Request, settings: Settings) -> Answer:
        if not settings.log:
            return self._attempt(request, settings)
        with tempfile.TemporaryFile() as log:
            with _stderr_into(log):
                answer = self._attempt(request, settings)
            size = min(log.seek(0, os.SEEK_END), _LONGEST_LOG)
            log.seek(0)
            text = log.read(size).replace(b"\0", b"").decode(errors="replace")  # Windows logs UTF-16
        return answer._replace(log=text)

    def _attempt(self, request: Request, settings: Settings) -> Answer:
        self._step[0] = LOADING
        try:
            answer: Answer = getattr(self, f"_{request.task}")(request, settings)
            return answer
        except Exception as error:
            return Answer(self._fault_of(error), self._outputs)
        finally:
            self._outputs = []

    def _fault_of(self, error: Exception) -> Fault:
        message = str(error) or type(error.__context__ or error).__name__
        fault = error.fault if isinstance(error, FaultError) else Fault("error", message)
        return fault._replace(message=message, step=self._step[0])

    def _run(self, request: Request, settings: Settings) -> Answer:
        """Runs each data set. The session ends before the answer is sent, so a crash then is blamed on this task."""
        session = self._adapter.load(request.model, settings, is_timed=False)
        changed, unread = [], []
        for position, packed in enumerate(request.inputs):
            self._step[0] += 1
            inputs = Inputs(packed)  # an output can alias an input, so the inputs outlive the packing
            outputs = session.run(inputs.fed)
            changed += [(position, name) for name in inputs.changed()]
            if settings.calling == "refill":
                inputs.overwrite()
                unread.append((inputs, outputs))
            else:
                self._outputs.append(wire.pack(inputs.apart_from(outputs)))
            del inputs, outputs
        self._outputs += [wire.pack(inputs.apart_from(outputs)) for inputs, outputs in unread]
        others = self._repeat(session, request, settings.repeat_for) if settings.repeat_for else []
        self._step[0] = len(request.inputs) + 1
        model = getattr(session, "optimized", None)
        return Answer(None, self._outputs, others, changed, placement=session.placement(), model=model)

    def _repeat(self, session: Session, request: Request, seconds: float) -> list[tuple[int, Any]]:
        """Runs the data sets again, at least once, and returns the outputs that differ from all earlier ones."""
        end, each_inputs = time.monotonic() + seconds, list(map(Inputs, request.inputs))
        others: list[tuple[int, Any]] = []
        for _ in range(_MOST_REPEATS):
            for position, inputs in enumerate(each_inputs):
                self._step[0] = position + 1
                packed = wire.pack(inputs.apart_from(session.run(inputs.fed)))
                if packed != self._outputs[position] and (position, packed) not in others:
                    others.append((position, packed))
            is_full = len(others) >= _MOST_OTHER_OUTPUTS or wire.size_of([each for _, each in others]) >= wire.LARGE
            if is_full or time.monotonic() > end:
                break
        return others

    def _refuse(self, request: Request, settings: Settings) -> Answer:
        """Runs every data set, since the one after a clean error may crash. Answers with the first error."""
        session = self._adapter.load(request.model, settings, is_timed=False)
        faults, answered = [], []
        for position, packed in enumerate(request.inputs):
            self._step[0] += 1
            try:
                session.run(Inputs(packed).fed)
            except FaultError as error:
                if error.fault.kind != "error":
                    raise
                faults.append(self._fault_of(error))
            except Exception as error:
                faults.append(self._fault_of(error))
            else:
                answered.append(position)
        self._step[0] += 1
        placement = session.placement()
        return Answer(answered=answered[0], placement=placement) if answered else Answer(faults[0])

    def _optimize(self, request: Request, settings: Settings) -> Answer:
        return self._adapter.optimize(request.model, settings)

    def _time(self, request: Request, settings: Settings) -> Answer:
        clock = timing.Clock()
        session = self._adapter.load(request.model, settings, is_timed=True)
        times = [clock.read()]
        with timing.on_one_core(settings.core):
            for packed in request.inputs:
                self._step[0] += 1
                times.append(timing.fastest(session, Inputs(packed).fed, request.seconds))
        return Answer(times=times)

    def _weigh(self, request: Request, settings: Settings) -> Answer:
        each_inputs = list(map(Inputs, request.inputs))
        scales = timing.Scales()
        session = self._adapter.load(request.model, settings, is_timed=True)
        for inputs in each_inputs:
            self._step[0] += 1
            session.run(inputs.fed)
            session.run(inputs.fed)  # ORT plans its memory from the first run
        return Answer(memory=scales.read())


@contextlib.contextmanager
def _stderr_into(file: IO[bytes]) -> Iterator[None]:
    stderr = os.dup(2)
    os.dup2(file.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
