"""The worker's loop, and the care of its process."""

from __future__ import annotations

import contextlib
import gc
import mmap
import os
import select
import signal
import sys
from pathlib import Path
from typing import IO, Any

from . import tasks, wire
from .adapters import adapter_for, capabilities_of
from .protocol import DESCRIBE, KERNELS, QUIT, RESTART, Died

_PR_SET_PDEATHSIG = 1
_FIRST_LIMITS: dict[str, tuple[int, int]] = {}


class _Pipes:
    """A process that dies within a message leaves a part of it, which nobody may read as the start of the next."""

    def __init__(self, requests: IO[bytes], answers: IO[bytes]) -> None:
        self._requests, self._answers = requests, answers
        self._within_a_message = mmap.mmap(-1, 1)  # shared with each fork

    @property
    def are_torn(self) -> bool:
        return bool(self._within_a_message[0])

    def receive(self) -> Any:
        if sys.platform == "linux":
            select.select([self._requests], [], [])
        self._within_a_message[0] = 1
        request = wire.receive(self._requests)
        self._within_a_message[0] = 0
        return request

    def send(self, answer: object) -> None:
        self._within_a_message[0] = 1
        wire.send(self._answers, answer)
        self._within_a_message[0] = 0


def main() -> None:
    requests, answers = sys.stdin.buffer, _claim_stdout()
    _leave_nothing_behind()
    _volunteer_for_the_oom_killer()
    answers.write(wire.GREETING)
    answers.flush()
    lane = wire.receive(requests)
    try:
        adapter = adapter_for(lane)
    except Exception as error:
        cannot_import = f"it cannot import {lane['runtime']}: " if isinstance(error, ImportError) else ""
        wire.send(answers, f"{cannot_import}{error}")
        return
    gc.freeze()  # it was off for the imports, which make no garbage
    gc.enable()
    pipes = _Pipes(requests, answers)
    with contextlib.suppress(EOFError, BrokenPipeError):
        pipes.send(None)
        if capabilities_of(lane["runtime"], lane["provider"], lane["api"]).forking and sys.platform == "linux":
            _fork_a_worker_each_time_one_dies(requests, pipes)
        worker = tasks.Tasks(adapter)
        while (request := pipes.receive()) != QUIT:
            if request in (DESCRIBE, KERNELS):
                pipes.send(worker.describe() if request == DESCRIBE else worker.kernels())
                continue
            _limit_memory(request.memory)
            for settings in request.settings:
                pipes.send(worker.answer(request, settings))
    os._exit(0)  # a runtime's own teardown is slow, and nobody is left to hear of its faults


def _fork_a_worker_each_time_one_dies(requests: IO[bytes], pipes: _Pipes) -> None:
    """Returns only in a child. This process has imported the runtime and run nothing, so a crash costs no new start."""
    server = os.getpid()
    while child := os.fork():
        status = os.waitpid(child, 0)[1]
        code = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
        if pipes.are_torn:
            _end_with(code)
        os.write(2, wire.LAST_WORDS_END)
        pipes.send(Died(code))
        left_unread = False
        while wire.receive(requests) != RESTART:
            left_unread = True
        pipes.send(left_unread)
    _leave_nothing_behind()
    if os.getppid() != server:  # it died before we could ask to die with it
        os._exit(1)


def _end_with(code: int) -> None:
    """As the child did, since that is the status that epgate will report."""
    if code < 0:
        with contextlib.suppress(OSError):
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    os._exit(abs(code))


def _claim_stdout() -> IO[bytes]:
    """Runtimes print on stdout, so we take the pipe for ourselves and send theirs to stderr."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return answers


def _leave_nothing_behind() -> None:
    """No core files, and on Linux no orphan even if epgate is killed while the runtime hangs."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        with contextlib.suppress(ImportError, OSError):
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))


def _volunteer_for_the_oom_killer() -> None:
    """When the machine runs out of memory, Linux then ends a worker, and neither epgate nor the user's other work."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000")


def _limit_memory(size: int) -> None:
    """Zero puts back the limit that the process was started with."""
    if sys.platform == "linux":
        import resource

        soft, hard = _FIRST_LIMITS.setdefault("data", resource.getrlimit(resource.RLIMIT_DATA))
        resource.setrlimit(resource.RLIMIT_DATA, (size if size and not 0 <= soft < size else soft, hard))
