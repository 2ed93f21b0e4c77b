"""Starts the command as a fork of a process that has imported the libraries, which halves the time of most tests."""

import atexit
import io
import multiprocessing
import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

_LIBRARIES = ["jinja2", "ml_dtypes", "msgspec", "numpy", "onnx", "onnx.reference.ops", "onnx_ir", "pytest", "tomlkit"]
_OURS = [
    f"epgate.{name}"
    for name in (
        *("cli", "cli.outputs", "cli.terminal", "adding.add", "engine.checking", "engine.gate", "known.update"),
        *("triage.causes.naming", "triage.compare.changes", "triage.explain.command", "triage.reduce.command"),
    )
]


def _read_at_start():
    return {name: value for name, value in os.environ.items() if name.startswith(("PYTHON", "LC_", "LANG", "TMP"))}


@cache
def _server():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([*_LIBRARIES, *_OURS, __name__])
    return context, _read_at_start()


def can_fork():
    return sys.platform == "linux" and _server()[1] == _read_at_start()


def run_forked(arguments, timeout):
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, name) for name in ("stdout", "stderr")]
        process = _server()[0].Process(target=_main, args=(arguments, dict(os.environ), files))
        process.start()
        process.join(timeout)
        if process.exitcode is None:
            process.kill()
            raise subprocess.TimeoutExpired(arguments, timeout)
        return subprocess.CompletedProcess(arguments, process.exitcode, *(file.read_text() for file in files))


def _main(arguments, environment, files):
    from epgate.__main__ import main

    os.environ.clear()
    os.environ.update(environment)
    for number, file in enumerate(files, 1):
        os.dup2(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_APPEND), number)
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(io.FileIO(n, "w", closefd=False), errors="backslashreplace") for n in (1, 2)
    )
    sys.argv[:] = ["epgate", *arguments]
    multiprocessing.set_start_method(None, force=True)
    try:
        main()
    finally:
        atexit._run_exitfuncs()
