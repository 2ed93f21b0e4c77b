"""What a build says about itself. Asking also proves that it starts."""

from pathlib import Path

import msgspec

from epgate.builds.notes import read_note, write_note
from epgate.builds.resolve import Installation
from epgate.common.errors import BuildError
from epgate.guest.protocol import DESCRIBE, KERNELS
from epgate.runtime.process import TRIES, WorkerLostError, WorkerProcess

_SECONDS = 120


class Facts(msgspec.Struct, frozen=True):
    version: str
    providers: tuple[str, ...]
    sha256: str
    """Of the runtime's native libraries."""
    python: str
    numpy: str
    kernels: tuple[str, ...]
    """Those that it registers for the lane's provider, if it tells."""
    folder: str
    """That of its Python package, if it has one."""
    interface: dict[str, str]
    """A text for each public name and each schema of an op."""
    ops: tuple[str, ...] = ()
    """The operators that it has a schema of, if it tells."""


def facts_of(build: Installation) -> Facts:
    """A build in the cache is asked once. An interpreter of the user's may have changed, and is asked every time."""
    if build.folder is None:
        return _ask(build)
    kept = Path(build.folder) / f"epgate-{build.lane.name}-{build.lane.provider}-facts.json"
    if facts := read_note(kept, Facts):
        return facts
    facts = _ask(build)
    write_note(kept, facts)
    return facts


def _ask(build: Installation, tries: int = TRIES) -> Facts:
    worker = WorkerProcess(build)
    try:
        worker.send(DESCRIBE, _SECONDS)
        return msgspec.convert({**worker.receive(_SECONDS), "kernels": _kernels_of(worker)}, Facts)
    except WorkerLostError as lost:
        if not (lost.is_from_outside and tries > 1):
            raise BuildError(f"the build {build.label} does not start: {lost}") from None
    finally:
        worker.stop()
    return _ask(build, tries - 1)


def _kernels_of(worker: WorkerProcess) -> list[str]:
    """To list them, ORT starts every provider that it has, and crashes where that is OpenVINO's or oneDNN's."""
    try:
        worker.send(KERNELS, _SECONDS)
        return list(worker.receive(_SECONDS))
    except WorkerLostError as lost:
        if lost.is_from_outside:
            raise
        return []
