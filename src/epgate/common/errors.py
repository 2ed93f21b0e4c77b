"""The errors that a user can cause. Each is shown as its message alone, and ends the command with exit 2."""

from pathlib import Path


class EpgateError(Exception):
    """Something kept epgate from judging."""


class FileError(EpgateError):
    """A file cannot be read or written. The message names the file and the cause."""

    def __init__(self, path: Path, cause: str | OSError) -> None:
        self.path = path
        self.cause = cause if isinstance(cause, str) else cause.strerror or str(cause)
        super().__init__(f"{path}: {self.cause}")


class BuildError(EpgateError):
    """A build cannot be found, installed or started."""
