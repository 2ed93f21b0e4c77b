"""One worker process: its pipes, its deadline, and what it said before it died."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from epgate.builds import nvidia
from epgate.builds.cache import Entry
from epgate.builds.resolve import Installation
from epgate.common import bundled
from epgate.common.errors import BuildError
from epgate.guest import wire
from epgate.guest.protocol import QUIT, RESTART, Died

_START_SECONDS = 120
_STDERR_BYTES = 2**16
_LAST_WORDS_LENGTH = 1500
# Rust prints one when a panic reaches C, whatever RUST_BACKTRACE says, and it would push out the panic's message.
_RUST_BACKTRACE = re.compile(r"^stack backtrace:\n(?: .*\n)*", re.MULTILINE)
_WATCH_SECONDS = 0.05
_PARTING_SECONDS = 5
_FROM_OUTSIDE = (-9, -15)  # SIGKILL and SIGTERM, which no fault of a runtime raises

TRIES = 3
"""For a worker that is killed from outside before it has run anything of a request."""

_ENVIRONMENT = {
    "ORT_DISABLE_TELEMETRY": "1",
    # glibc fills fresh memory with junk, so an output that a kernel never writes cannot pass on the last run's answer.
    "MALLOC_PERTURB_": "165",
    "OPENBLAS_NUM_THREADS": "1",
}


class WorkerLostError(Exception):
    """The process died, or was killed for not answering. `status` is its own, and None after a timeout."""

    def __init__(self, status: int | None, *, ending: str, stderr: str, was_idle: bool, step: int | None) -> None:
        ending += " before it took this case" if was_idle else ""
        super().__init__(f"{ending}; its stderr ends: {stderr}" if stderr else f"{ending}, with nothing on stderr")
        self.timed_out = status is None
        self.was_idle = was_idle
        """It never read the request."""
        self.is_from_outside = status in _FROM_OUTSIDE
        self.signal = _signal_name(-status) if status and status < 0 else ""
        self.step = None if was_idle else step
        """The step of its task that it was at, if that is known."""


class WorkerProcess:
    def __init__(self, build: Installation) -> None:
        """Starts the process. A start that is killed from outside says nothing of the build, and is made again."""
        for tries_left in reversed(range(TRIES)):
            self._launch(build)
            try:
                refusal = self._greet(build)
            except WorkerLostError as lost:
                if lost.is_from_outside and tries_left:
                    continue
                refusal = str(lost)
            if not refusal:
                return
            self.stop()
            if build.folder:
                Entry(Path(build.folder)).drop_bytecode()
            rule_out_damage(build)
            raise BuildError(f"the build {build.label} does not start: {refusal}")

    def _launch(self, build: Installation) -> None:
        command = [*build.lane.launcher, *build.command]
        gpu = nvidia.own_gpu() if "nvidia" in build.lane.needs else {}
        self._scratch = tempfile.TemporaryDirectory(prefix="epgate-", ignore_cleanup_errors=True)
        try:
            # In a session of its own, Ctrl-C does not reach it, and so never looks like a crash.
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={**os.environ, **_ENVIRONMENT, "TMPDIR": self._scratch.name, **gpu, **build.lane.environment},
                start_new_session=True,
            )
        except OSError as error:
            raise BuildError(f"the build {build.label} does not start: {command[0]}: {error.strerror}") from None
        assert self._process.stdin
        assert self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout
        self._stderr = b""
        self._said_all = threading.Event()
        self._deadline: float | None = None
        self._timed_out = self._is_stopped = False
        self._drain = threading.Thread(target=self._keep_end_of_stderr, daemon=True)
        self._drain.start()
        threading.Thread(target=self._enforce_deadlines, args=(self._process,), daemon=True).start()

    @property
    def is_usable(self) -> bool:
        """We have not ended it. If it has died unseen, the next request tells how."""
        return not (self._is_stopped or self._timed_out)

    def send(self, request: object, seconds: float) -> None:
        has_died = self._process.poll() is not None
        if not has_died and not self._said_all.is_set():
            self._stderr = b""
        with self._within(seconds, was_idle=has_died):
            if has_died:
                raise EOFError
            wire.send(self._requests, request)

    def receive(self, seconds: float) -> Any:
        with self._within(seconds):
            answer = wire.receive(self._answers)
            if not isinstance(answer, Died):
                return answer
            self._said_all.wait(_PARTING_SECONDS)
            status, step, last_words, self._stderr = answer.status, self._step(), self.last_words(), b""
            self._said_all.clear()
            wire.send(self._requests, RESTART)
            was_idle = wire.receive(self._answers)
        raise WorkerLostError(status, ending=_ending(status), stderr=last_words, was_idle=was_idle, step=step)

    def retire(self) -> None:
        """Ends the process that has run cases. Where that was a fork, this worker stays usable with a new one."""
        with contextlib.suppress(WorkerLostError):
            self.send(QUIT, _PARTING_SECONDS)
            self.receive(_PARTING_SECONDS)

    def stop(self) -> None:
        self._is_stopped = True
        self._kill()
        self._process.wait()
        self._drain.join(1)
        for pipe in (self._requests, self._answers):
            with contextlib.suppress(OSError):
                pipe.close()
        self._scratch.cleanup()

    def _greet(self, build: Installation) -> str | None:
        with self._within(_START_SECONDS):
            heard = b""
            while not heard.endswith(wire.GREETING):
                if not (piece := self._answers.readline(_STDERR_BYTES)):
                    raise EOFError
                heard = heard[-len(wire.GREETING) :] + piece
            wire.send(self._requests, {**msgspec.to_builtins(build.lane), "probe": str(bundled.PROBE / "model.onnx")})
            refusal: str | None = wire.receive(self._answers)
        return refusal

    @contextlib.contextmanager
    def _within(self, seconds: float, *, was_idle: bool = False) -> Iterator[None]:
        """The caller blocks on a pipe. At the deadline the process is killed, which ends that wait on any system."""
        self._deadline = time.monotonic() + seconds
        try:
            yield
        except (EOFError, OSError):
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_PARTING_SECONDS)  # for its own exit status, and not that of our kill
            step = self._step()
            self.stop()
            status = None if self._timed_out else self._process.returncode
            ending = f"no answer within {seconds:g} s" if status is None else _ending(status)
            raise WorkerLostError(
                status, ending=ending, stderr=self.last_words(), was_idle=was_idle, step=step
            ) from None
        except BaseException:
            self.stop()
            raise
        finally:
            self._deadline = None

    def _step(self) -> int | None:
        try:
            return int.from_bytes(Path(self._scratch.name, wire.STEP_FILE).read_bytes(), sys.byteorder)
        except OSError:  # a launcher may give the worker a temporary folder of its own
            return None

    def last_words(self) -> str:
        text = self._stderr.replace(wire.LAST_WORDS_END, b"").decode(errors="replace")
        return _RUST_BACKTRACE.sub("", text).strip()[-_LAST_WORDS_LENGTH:]

    def _enforce_deadlines(self, process: subprocess.Popen[bytes]) -> None:
        while process.returncode is None:
            deadline = self._deadline
            if deadline is not None and time.monotonic() > deadline:
                self._timed_out = True
                self._kill()
                return
            time.sleep(_WATCH_SECONDS)

    def _keep_end_of_stderr(self) -> None:
        assert self._process.stderr
        with self._process.stderr as stderr:
            while chunk := os.read(stderr.fileno(), 2**16):
                seam = self._stderr[1 - len(wire.LAST_WORDS_END) :]
                self._stderr = (self._stderr + chunk)[-_STDERR_BYTES:]
                if wire.LAST_WORDS_END in seam + chunk:
                    self._said_all.set()

    def _kill(self) -> None:
        """Kills its children too, since the interpreter may be a script that starts the real one."""
        if self._process.returncode is None:
            with contextlib.suppress(OSError):
                if hasattr(os, "killpg"):
                    os.killpg(self._process.pid, signal.SIGKILL)
                self._process.kill()


def rule_out_damage(build: Installation) -> None:
    """Reads a cached build byte for byte, and raises if it has changed. The next run then installs it again."""
    if build.folder and not Entry(Path(build.folder)).verify():
        raise BuildError(
            f"the build {build.label} is damaged in the cache ({build.folder}), so its results do not count. "
            "The next run installs it again"
        )


def _signal_name(number: int) -> str:
    try:
        return signal.Signals(number).name
    except ValueError:
        return f"signal {number}"


def _ending(status: int) -> str:
    if status >= 0:
        return f"the worker exited with status {status if status < 256 else hex(status)}"
    if status == -9:
        return "the worker was killed by SIGKILL (from outside, as when the machine runs out of memory)"
    return f"the worker was killed by {_signal_name(-status)} ({signal.strsignal(-status)})"
