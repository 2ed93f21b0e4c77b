"""What runs on another machine before its pytest workers start: it takes in cases and wheels, and installs builds."""

import contextlib
import hashlib
import os
import shlex
import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from epgate.builds.lanes import Lane
from epgate.builds.spec import parse_spec
from epgate.common import bundled
from epgate.common.cache import cache_root
from epgate.common.errors import EpgateError
from epgate.common.machine import this_machine
from epgate.engine.build_probe import planned_builds
from epgate.engine.suites import suite_files

_DAYS_KEPT = 7


def code_digest() -> str:
    """Both ends must be the same epgate, and between two releases the version does not tell."""
    package = bundled.PACKAGE
    sources = sorted(path.relative_to(package).as_posix() for path in package.rglob("*.py"))
    files = [*(package / name for name in sources if not name.startswith("_bundled/")), *suite_files().values()]
    return hashlib.sha256(b"".join(file.read_bytes().replace(b"\r", b"") for file in files)).hexdigest()[:12]


def serve(channel: Any) -> None:
    """Answers each request with `("done", value)` or `("failed", message)`, after any number of `("news", line)`."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    channel.send(("done", code_digest()))
    for ask, *arguments in iter(channel.receive, None):
        try:
            channel.send(("done", _store(channel, *arguments) if ask == "store" else _install(channel, *arguments)))
        except (EpgateError, OSError) as error:
            channel.send(("failed", str(error)))


def point_pytest_at_the_suites(checks: list[str]) -> None:
    """The controller's arguments cannot name them, since they lie elsewhere on every machine."""
    os.environ.pop("PYTEST_PLUGINS", None)
    arguments = [f"--rootdir={bundled.SUITES}", *(str(suite_files()[check]) for check in checks)]
    os.environ["PYTEST_ADDOPTS"] = shlex.join(arguments)


def _store(channel: Any, digest: str) -> str:
    """Takes in an upload, unless one of that content is here. It gets its name only when it is whole."""
    uploads = cache_root() / "shipped"
    uploads.mkdir(parents=True, exist_ok=True)
    upload = uploads / digest
    if not upload.is_dir():
        with tempfile.TemporaryDirectory(dir=uploads, ignore_cleanup_errors=True) as draft:
            _receive(channel, Path(draft, digest))
            with contextlib.suppress(OSError):  # another run was quicker
                Path(draft, digest).rename(upload)
    os.utime(upload)
    for other in uploads.iterdir():
        with contextlib.suppress(OSError):
            if time.time() - other.stat().st_mtime > _DAYS_KEPT * 86400:
                shutil.rmtree(other.rename(other.with_suffix(".old")))
    return str(upload)


def _receive(channel: Any, folder: Path) -> None:
    """Each batch is asked for, so that no more than one is ever in memory."""
    folder.mkdir()
    channel.send(("more", None))
    while batch := channel.receive():
        for name, piece in batch:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            if piece is None:
                (folder / name).mkdir(exist_ok=True)
                continue
            with (folder / name).open("ab") as file:
                file.write(piece)
        channel.send(("more", None))


def _install(channel: Any, lanes: bytes, specs: dict[str, str], python: str | None) -> bytes:
    """`specs` has each spec as the user typed it, and as it reads here."""
    known = msgspec.json.decode(lanes, type=dict[str, Lane])
    parsed = {typed: parse_spec(own, known) for typed, own in specs.items()}
    labelled = {
        typed: spec if typed == specs[typed] else replace(spec, text=typed.strip()) for typed, spec in parsed.items()
    }
    builds = planned_builds(labelled, python, lambda line: channel.send(("news", line)), with_package=True)
    return msgspec.json.encode([builds, this_machine()])
