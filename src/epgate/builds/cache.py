"""The cache of installed builds: one virtual environment each, shared safely between processes."""

import contextlib
import os
import re
import shutil
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from epgate.builds.integrity import BYTECODE, checksum_of, stamp_of
from epgate.builds.notes import read_note, write_note
from epgate.common.cache import cache_root
from epgate.common.errors import BuildError
from epgate.common.files import write_atomically
from epgate.common.progress import Notify

_RECEIPT = "epgate-receipt.json"


class Receipt(msgspec.Struct, frozen=True):
    """Written last, so a folder without one is an install that was cut short."""

    source: str
    files: int
    size: int
    checksum: int
    proof: str = ""
    times: int = 0
    """The sum of the files' times when the checksum was last found right."""


@dataclass(frozen=True)
class Entry:
    """A place in the cache, which may be empty."""

    folder: Path
    proof: str = ""
    """The file that it is there for, if that is not a Python."""

    @property
    def python(self) -> Path:
        return self.folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    def receipt(self) -> Receipt | None:
        return read_note(self.folder / _RECEIPT, Receipt)

    def is_intact(self) -> bool:
        """Checks that the files are as they were installed. They are read only if their times have changed."""
        receipt = self.receipt()
        if receipt is None or not (self.folder / receipt.proof if receipt.proof else self.python).exists():
            return False
        files, size, times = stamp_of(self.folder)
        return (receipt.files, receipt.size) == (files, size) and (receipt.times == times or self.verify())

    def verify(self) -> bool:
        """Checks every byte. From now on, `is_intact` gives the same answer."""
        receipt, times, is_whole = self.receipt(), stamp_of(self.folder).times, False
        with contextlib.suppress(OSError):
            is_whole = receipt is not None and receipt.checksum == checksum_of(self.folder)
        if receipt and is_whole != (receipt.times == times):
            write_note(self.folder / _RECEIPT, msgspec.structs.replace(receipt, times=times if is_whole else 0))
        return is_whole

    def drop_bytecode(self) -> None:
        """Removes the bytecode, which no checksum covers. Python does not start on a file of it that is cut."""
        for folder in list(self.folder.rglob(BYTECODE)):
            shutil.rmtree(folder, ignore_errors=True)

    def days_unused(self) -> float:
        receipt = self.folder / _RECEIPT
        return (time.time() - (receipt if receipt.exists() else self.folder).stat().st_mtime) / 86400

    def provide(self, source: str, install: Callable[[bool], None], notify: Notify) -> None:
        """Installs into it unless it is intact, and marks it as used. `install` is told whether this is a repair."""
        if not self.is_intact():
            with self._locked(notify):
                if not self.is_intact():  # or another process got there first
                    self._fill(source, install, notify)
        with contextlib.suppress(OSError):  # a cache may be read-only
            os.utime(self.folder / _RECEIPT)

    def _fill(self, source: str, install: Callable[[bool], None], notify: Notify) -> None:
        if is_repair := self.folder.exists():
            notify(f"{self.folder.name} is damaged or incomplete in the cache, and is made again.")
        shutil.rmtree(self.folder, ignore_errors=True)
        try:
            install(is_repair)
            files, size, times = stamp_of(self.folder)
            receipt = Receipt(source, files, size, checksum_of(self.folder), self.proof, times)
            write_atomically(self.folder / _RECEIPT, msgspec.json.encode(receipt))
        except BaseException:
            shutil.rmtree(self.folder, ignore_errors=True)
            raise

    def remove(self, notify: Notify) -> None:
        with self._locked(notify):
            (self.folder / _RECEIPT).unlink(missing_ok=True)
            shutil.rmtree(self.folder)

    @contextlib.contextmanager
    def _locked(self, notify: Notify) -> Iterator[None]:
        import filelock

        lock = filelock.FileLock(self.folder.with_name(f"{self.folder.name}.lock"))
        try:
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire(timeout=5)
            except filelock.Timeout:
                notify(f"Waiting for another process that is installing {self.folder.name}")
                lock.acquire()
            try:
                yield
            finally:
                lock.release()
        except OSError as error:
            raise BuildError(f"{self.folder}: {error.strerror or error} (EPGATE_CACHE moves the cache)") from None


def entry_for(key: str, proof: str = "") -> Entry:
    return Entry(cache_root() / "builds" / re.sub(r"[^\w.+-]", "_", key), proof)


def entries() -> list[Entry]:
    """Lists what installs have left, finished or not. A folder of someone else's has no lock beside it."""
    folders = (cache_root() / "builds").glob("*")
    ours = (f for f in folders if f.is_dir() and (f.with_name(f"{f.name}.lock").exists() or (f / _RECEIPT).exists()))
    return [Entry(folder) for folder in sorted(ours)]
