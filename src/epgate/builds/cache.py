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
import platformdirs

from epgate.builds.integrity import BYTECODE, Stamp, checksum_of, stamp_of
from epgate.builds.notes import read_note, write_note
from epgate.common.errors import BuildError, FileError
from epgate.common.files import write_atomically
from epgate.common.progress import Notify

_RECEIPT = "epgate-receipt.json"
_VERIFIED = "epgate-verified.json"


class Receipt(msgspec.Struct, frozen=True):
    """Written last, so a folder without one is an install that was cut short."""

    source: str
    files: int
    size: int
    proof: str = ""
    checksum: int | None = None
    """None in a receipt from before there were checksums, which gets one when it is first verified."""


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
        try:
            return msgspec.json.decode((self.folder / _RECEIPT).read_bytes(), type=Receipt)
        except (OSError, msgspec.DecodeError, UnicodeError, RecursionError):
            return None

    def is_intact(self) -> bool:
        """It is installed, and its files are as they were. They are read only if their times have changed."""
        receipt = self.receipt()
        if receipt is None or not (self.folder / receipt.proof if receipt.proof else self.python).exists():
            return False
        stamp = stamp_of(self.folder)
        if (receipt.files, receipt.size) != (stamp.files, stamp.size):
            return False
        return read_note(self.folder / _VERIFIED, Stamp) == stamp or self.verify()

    def verify(self) -> bool:
        """Reads every file. From now on, `is_intact` gives the same answer."""
        receipt, stamp = self.receipt(), stamp_of(self.folder)
        with contextlib.suppress(OSError):
            if receipt and receipt.checksum in (None, checksum := checksum_of(self.folder)):
                if receipt.checksum is None:
                    with contextlib.suppress(FileError):
                        self._sign(msgspec.structs.replace(receipt, checksum=checksum))
                write_note(self.folder / _VERIFIED, stamp)
                return True
        with contextlib.suppress(OSError):
            (self.folder / _VERIFIED).unlink()
        return False

    def drop_bytecode(self) -> None:
        """No checksum covers it, and Python does not start on a file of it that is cut. It writes them again."""
        for folder in list(self.folder.rglob(BYTECODE)):
            shutil.rmtree(folder, ignore_errors=True)

    def mark_used(self) -> None:
        with contextlib.suppress(OSError):  # a cache may be read-only
            os.utime(self.folder / _RECEIPT)

    def days_unused(self) -> float:
        receipt = self.folder / _RECEIPT
        return (time.time() - (receipt if receipt.exists() else self.folder).stat().st_mtime) / 86400

    def fill(self, source: str, install: Callable[[], None], notify: Notify) -> None:
        """Installs into it, unless another process gets there first."""
        with self._locked(notify):
            if self.is_intact():
                return
            if self.folder.exists():
                notify(f"{self.folder.name} is damaged or incomplete in the cache, and is made again.")
            shutil.rmtree(self.folder, ignore_errors=True)
            try:
                install()
                stamp = stamp_of(self.folder)
                write_note(self.folder / _VERIFIED, stamp)
                self._sign(Receipt(source, stamp.files, stamp.size, self.proof, checksum_of(self.folder)))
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

    def _sign(self, receipt: Receipt) -> None:
        write_atomically(self.folder / _RECEIPT, msgspec.json.encode(receipt))


def cache_root() -> Path:
    return Path(os.environ.get("EPGATE_CACHE") or platformdirs.user_cache_dir("epgate")).expanduser().absolute()


def entry_for(key: str, proof: str = "") -> Entry:
    return Entry(cache_root() / "builds" / re.sub(r"[^\w.+-]", "_", key), proof)


def entries() -> list[Entry]:
    """Everything that an install has left, finished or not. A folder of someone else's has no lock beside it."""
    folders = (cache_root() / "builds").glob("*")
    ours = (f for f in folders if f.is_dir() and (f.with_name(f"{f.name}.lock").exists() or (f / _RECEIPT).exists()))
    return [Entry(folder) for folder in sorted(ours)]
