"""Carries out a request on a runtime."""

from __future__ import annotations

import contextlib
import hashlib
import mmap
import os
import platform
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np

from . import timing, wire
from .adapters import Adapter, FaultError
from .protocol import LOADING, Answer, Fault, Request, Settings

_LONGEST_LOG = 2**24


class Tasks:
    def __init__(self, adapter: Adapter) -> None:
        self._adapter = adapter
        self._outputs: list[Any] = []
        with Path(tempfile.gettempdir(), wire.STEP_FILE).open("w+b") as file:
            file.truncate(4)
            self._step = memoryview(mmap.mmap(file.fileno(), 4)).cast("i")

    def describe(self) -> dict[str, Any]:
        facts = self._adapter.describe()
        digest = hashlib.sha256()
        for library in facts.pop("libraries"):
            digest.update(Path(library).read_bytes())
        return {**facts, "sha256": digest.hexdigest(), "python": platform.python_version(), "numpy": np.__version__}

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
            return {"run": self._run, "optimize": self._optimize, "time": self._time}[request.task](request, settings)
        except Exception as error:
            message = str(error) or type(error.__context__ or error).__name__
            fault = error.fault if isinstance(error, FaultError) else Fault("error", message)
            return Answer(fault._replace(message=message, step=self._step[0]), self._outputs)
        finally:
            self._outputs = []

    def _run(self, request: Request, settings: Settings) -> Answer:
        """The session is gone before the answer is sent, so a crash in its destructor is blamed on these settings."""
        session = self._adapter.load(request.model, settings, is_timed=False)
        for packed in request.inputs:
            self._step[0] += 1
            # An output can alias an input, so the inputs outlive the packing. They are copies, since a faulty kernel
            # can write to them.
            inputs = _unpacked(packed)
            outputs = session.run(inputs)
            self._outputs.append(wire.pack([_apart_from(inputs, output) for output in outputs]))
            del inputs, outputs
        self._step[0] += 1
        return Answer(outputs=self._outputs, placement=session.placement())

    def _optimize(self, request: Request, settings: Settings) -> Answer:
        return self._adapter.optimize(request.model, settings)

    def _time(self, request: Request, settings: Settings) -> Answer:
        session = self._adapter.load(request.model, settings, is_timed=True)
        self._step[0] += 1
        return Answer(times=timing.repetitions(session, list(map(_unpacked, request.inputs)), request.seconds))


@contextlib.contextmanager
def _stderr_into(file: IO[bytes]) -> Iterator[None]:
    stderr = os.dup(2)
    os.dup2(file.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


def _apart_from(inputs: dict[str, Any], output: Any) -> Any:
    """Copies a large output that shares memory with an input, since packing does not."""
    if isinstance(output, list):
        return [_apart_from(inputs, element) for element in output]
    if not isinstance(output, np.ndarray) or output.nbytes < wire.LARGE:
        return output
    fed = [array for value in inputs.values() for array in (value if isinstance(value, list) else [value])]
    return output.copy() if any(isinstance(x, np.ndarray) and np.may_share_memory(x, output) for x in fed) else output


def _unpacked(packed: dict[str, Any]) -> dict[str, Any]:
    values = {name: wire.unpack(value) for name, value in packed.items()}
    return {name: value.copy() if isinstance(value, np.ndarray) else value for name, value in values.items()}
