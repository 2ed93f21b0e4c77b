"""The worker's loop: one request is a whole case, and each level gets its own answer."""

from __future__ import annotations

import contextlib
import gc
import hashlib
import importlib
import mmap
import os
import platform
import select
import signal
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np

from . import timing, wire
from .adapter import ERROR, Adapter, RuntimeFaultError, Setup

_PR_SET_PDEATHSIG = 1
_LONGEST_LOG = 2**24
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
        adapter = importlib.import_module(f".{lane['runtime'].replace('-', '_')}_adapter", __package__).Adapter(lane)
    except Exception as error:
        cannot_import = f"it cannot import {lane['runtime']}: " if isinstance(error, ImportError) else ""
        wire.send(answers, f"{cannot_import}{error}")
        return
    gc.freeze()  # it was off for the imports, which make no garbage
    gc.enable()
    pipes = _Pipes(requests, answers)
    with contextlib.suppress(EOFError, BrokenPipeError):
        pipes.send(None)
        if lane["provider"] == "CPUExecutionProvider" and sys.platform == "linux":
            _fork_a_worker_each_time_one_dies(requests, pipes)
        while (request := pipes.receive())["ask"] != "quit":
            _answer(adapter, request, pipes)
    os._exit(0)  # a runtime's own teardown is slow, and nobody is left to hear of its faults


def _fork_a_worker_each_time_one_dies(requests: IO[bytes], pipes: _Pipes) -> None:
    """Returns only in a child. This process has imported the runtime and run nothing, so a crash costs no new start.

    Other providers start threads as they load, which a fork would lose.
    """
    server = os.getpid()
    while child := os.fork():
        status = os.waitpid(child, 0)[1]
        code = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
        if pipes.are_torn:
            _end_with(code)
        os.write(2, wire.LAST_WORDS_END)
        pipes.send({"died": code})
        left_unread = False
        while wire.receive(requests) != "restart":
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


def _answer(adapter: Adapter, request: dict[str, Any], pipes: _Pipes) -> None:
    if request["ask"] == "describe":
        pipes.send(_describe(adapter))
        return
    _limit_memory(request["memory"])
    work = {"run": _run, "optimize": _optimize, "time": _time}[request["ask"]]
    for level in request["levels"]:
        answer: dict[str, Any] = {"fault": None}
        setup = Setup(request["model"], level, **request["setup"])
        try:
            with _keeping_stderr(answer) if setup.log else contextlib.nullcontext():
                work(adapter, setup, request, answer)
        except Exception as error:
            kind = error.kind if isinstance(error, RuntimeFaultError) else ERROR
            answer["fault"] = (kind, str(error) or type(error.__context__ or error).__name__)
        pipes.send(answer)


@contextlib.contextmanager
def _keeping_stderr(answer: dict[str, Any]) -> Iterator[None]:
    with tempfile.TemporaryFile() as log:
        stderr = os.dup(2)
        os.dup2(log.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)
            size = min(log.seek(0, os.SEEK_END), _LONGEST_LOG)
            log.seek(0)
            answer["log"] = log.read(size).replace(b"\0", b"").decode(errors="replace")  # Windows logs UTF-16


def _describe(adapter: Adapter) -> dict[str, Any]:
    facts = adapter.describe()
    digest = hashlib.sha256()
    for library in facts.pop("libraries"):
        digest.update(Path(library).read_bytes())
    return {**facts, "sha256": digest.hexdigest(), "python": platform.python_version(), "numpy": np.__version__}


def _run(adapter: Adapter, setup: Setup, request: dict[str, Any], answer: dict[str, Any]) -> None:
    """The session is gone before the answer is sent, so a crash in its destructor is blamed on this level."""
    session = adapter.load(setup)
    answer["outputs"] = []
    for packed in request["inputs"]:
        # An output can alias an input, so the inputs outlive the packing. They are copies, since a faulty kernel can
        # write to them.
        inputs = _inputs(packed)
        outputs = session.run(inputs)
        answer["outputs"].append(wire.pack([_apart_from(inputs, output) for output in outputs]))
        del inputs, outputs
    answer["placement"] = session.placement()


def _optimize(adapter: Adapter, setup: Setup, request: dict[str, Any], answer: dict[str, Any]) -> None:
    answer.update(adapter.optimize(setup))


def _time(adapter: Adapter, setup: Setup, request: dict[str, Any], answer: dict[str, Any]) -> None:
    session = adapter.load(setup)
    answer["outputs"] = []
    answer["times"] = timing.repetitions(session, list(map(_inputs, request["inputs"])), request["seconds"])


def _apart_from(inputs: dict[str, Any], output: Any) -> Any:
    """Packing does not copy a large tensor."""
    if isinstance(output, list):
        return [_apart_from(inputs, element) for element in output]
    if not isinstance(output, np.ndarray) or output.nbytes < wire.LARGE:
        return output
    fed = [array for value in inputs.values() for array in (value if isinstance(value, list) else [value])]
    return output.copy() if any(isinstance(x, np.ndarray) and np.may_share_memory(x, output) for x in fed) else output


def _inputs(packed: dict[str, Any]) -> dict[str, Any]:
    return {name: _writable(wire.unpack(value)) for name, value in packed.items()}


def _writable(value: Any) -> Any:
    return value.copy() if isinstance(value, np.ndarray) else value
