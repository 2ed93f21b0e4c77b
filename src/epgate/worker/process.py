"""One worker process: its pipes, its deadline, and what it said before it died."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from epgate import bundled
from epgate.builds.resolve import Installation
from epgate.errors import BuildError
from epgate.worker.guest import wire

_START_SECONDS = 120
_STDERR_BYTES = 2**16
_LAST_WORDS_LENGTH = 1500
# Rust prints one when a panic reaches C, whatever RUST_BACKTRACE says, and it would push out the panic's message.
_RUST_BACKTRACE = re.compile(r"^stack backtrace:\n(?: .*\n)*", re.MULTILINE)
_WATCH_SECONDS = 0.05

# Loads `guest/` as a package of its own, since epgate is not installed in the build, and keeps the working folder off
# the path, since in an ORT checkout it holds a folder named `onnxruntime`.
_BOOTSTRAP = """
import sys
sys.path[:] = [entry for entry in sys.path if entry]
import gc, importlib, types
gc.disable()
sys.modules["epgate_guest"] = package = types.ModuleType("epgate_guest")
package.__path__ = [sys.argv[1]]
try:
    serve = importlib.import_module("epgate_guest.serve")
except ImportError as error:
    sys.exit("it cannot import its runtime, which needs NumPy: %s" % error)
serve.main()
"""

_ENVIRONMENT = {
    "ORT_DISABLE_TELEMETRY": "1",
    # glibc fills fresh memory with junk, so an output that a kernel never writes cannot pass on the last run's answer.
    "MALLOC_PERTURB_": "165",
    "OPENBLAS_NUM_THREADS": "1",
}


class WorkerLostError(Exception):
    """The process died, or was killed for not answering."""

    def __init__(self, *, timed_out: bool, ending: str, stderr: str) -> None:
        super().__init__(f"{ending}; its stderr ends: {stderr}" if stderr else f"{ending}, with nothing on stderr")
        self.timed_out = timed_out


class WorkerProcess:
    def __init__(self, build: Installation) -> None:
        isolated = ["-I"] if build.folder else []
        self._scratch = tempfile.TemporaryDirectory(prefix="epgate-", ignore_cleanup_errors=True)
        try:
            # In a session of its own, Ctrl-C does not reach it, and so never looks like a crash.
            self._process = subprocess.Popen(
                [*build.lane.launcher, build.python, *isolated, "-c", _BOOTSTRAP, str(Path(wire.__file__).parent)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={**os.environ, **_ENVIRONMENT, "TMPDIR": self._scratch.name, **build.lane.environment},
                start_new_session=True,
            )
        except OSError as error:
            raise BuildError(f"the build {build.label} does not start: {build.python}: {error.strerror}") from None
        assert self._process.stdin
        assert self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout
        self._stderr = b""
        self._deadline: float | None = None
        self._timed_out = False
        self._drain = threading.Thread(target=self._keep_end_of_stderr, daemon=True)
        self._drain.start()
        threading.Thread(target=self._enforce_deadlines, daemon=True).start()
        try:
            refusal = self._greet(build)
        except WorkerLostError as lost:
            refusal = str(lost)
        if refusal:
            self.stop()
            raise BuildError(f"the build {build.label} does not start: {refusal}")

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def send(self, request: object, seconds: float) -> None:
        self._stderr = wire.LAST_WORDS_END if self._stderr.endswith(wire.LAST_WORDS_END) else b""
        with self._within(seconds):
            wire.send(self._requests, request)

    def receive(self, seconds: float) -> Any:
        with self._within(seconds):
            answer = wire.receive(self._answers)
            if "died" not in answer:
                return answer
            while wire.LAST_WORDS_END not in self._stderr and self._drain.is_alive() and not self._timed_out:
                time.sleep(0.001)
            lost = WorkerLostError(timed_out=False, ending=_ending(answer["died"]), stderr=self.last_words())
            self._stderr = b""
            wire.send(self._requests, "restart")
            wire.receive(self._answers)
        raise lost

    def stop(self) -> None:
        self._kill()
        self._process.wait()
        self._drain.join(1)
        for pipe in (self._requests, self._answers):
            with contextlib.suppress(OSError):
                pipe.close()
        self._scratch.cleanup()

    def _greet(self, build: Installation) -> str | None:
        with self._within(_START_SECONDS):
            if not any(line.endswith(wire.GREETING) for line in self._answers):
                raise EOFError
            wire.send(self._requests, {**msgspec.to_builtins(build.lane), "probe": str(bundled.PROBE / "model.onnx")})
            refusal: str | None = wire.receive(self._answers)
        return refusal

    @contextlib.contextmanager
    def _within(self, seconds: float) -> Iterator[None]:
        """The caller blocks on a pipe. At the deadline the process is killed, which ends that wait on any system."""
        self._deadline = time.monotonic() + seconds
        try:
            yield
        except (EOFError, OSError):
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(5)  # for its own exit status, and not that of our kill
            self.stop()
            ending = f"no answer within {seconds:g} s" if self._timed_out else _ending(self._process.returncode)
            raise WorkerLostError(timed_out=self._timed_out, ending=ending, stderr=self.last_words()) from None
        except BaseException:
            self.stop()
            raise
        finally:
            self._deadline = None

    def last_words(self) -> str:
        text = self._stderr.replace(wire.LAST_WORDS_END, b"").decode(errors="replace")
        return _RUST_BACKTRACE.sub("", text).strip()[-_LAST_WORDS_LENGTH:]

    def _enforce_deadlines(self) -> None:
        while self._process.returncode is None:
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
                self._stderr = (self._stderr + chunk)[-_STDERR_BYTES:]

    def _kill(self) -> None:
        """With its children: the interpreter may be a script that starts the real one."""
        if self._process.returncode is None:
            with contextlib.suppress(OSError):
                if hasattr(os, "killpg"):
                    os.killpg(self._process.pid, signal.SIGKILL)
                self._process.kill()


def _ending(status: int) -> str:
    if status >= 0:
        return f"the worker exited with status {status if status < 256 else hex(status)}"
    try:
        return f"the worker was killed by {signal.Signals(-status).name} ({signal.strsignal(-status)})"
    except ValueError:
        return f"the worker was killed by signal {-status}"
