"""What a build says about itself. Asking also proves that it starts."""

import contextlib
from pathlib import Path

import msgspec

from epgate.builds.resolve import Installation
from epgate.errors import BuildError, FileError
from epgate.files import write_atomically
from epgate.worker.process import WorkerLostError, WorkerProcess

_SECONDS = 120


class Facts(msgspec.Struct, frozen=True):
    version: str
    providers: tuple[str, ...]
    sha256: str
    """Of the runtime's native libraries."""
    python: str
    numpy: str


def facts_of(build: Installation) -> Facts:
    """A build in the cache is asked once. An interpreter of the user's may have changed, and is asked every time."""
    if build.folder is None:
        return _ask(build)
    kept = Path(build.folder) / f"epgate-facts-{build.lane.name}-{build.lane.provider}.json"
    with contextlib.suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(kept.read_bytes(), type=Facts)
    facts = _ask(build)
    with contextlib.suppress(FileError):
        write_atomically(kept, msgspec.json.encode(facts))
    return facts


def _ask(build: Installation) -> Facts:
    worker = WorkerProcess(build)
    try:
        worker.send({"ask": "describe"}, _SECONDS)
        return msgspec.convert(worker.receive(_SECONDS), Facts)
    except WorkerLostError as lost:
        raise BuildError(f"the build {build.label} does not start: {lost}") from None
    finally:
        worker.stop()
