"""Writes the reports that a command was asked for, and its last screen."""

import importlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, NoReturn

import typer

from epgate.common.errors import EpgateError, FileError

if TYPE_CHECKING:
    from epgate.results.changes import Comparison
    from epgate.results.schema import Results

_COMMANDS = ("run", "compare", "report", "bisect", "explain")


class NotWrittenError(EpgateError):
    """Some reports could not be written."""

    def __init__(self, faults: Sequence[FileError]) -> None:
        super().__init__("\n".join(map(str, faults)))
        self.paths = [fault.path for fault in faults]


class Before(NamedTuple):
    """A file that a report was to go to, as it was when the command began."""

    kind: str
    path: Path
    state: tuple[int, int] | None

    @classmethod
    def of(cls, kind: str, path: Path) -> "Before":
        try:
            status = path.stat()
        except OSError:
            return cls(kind, path, None)
        return cls(kind, path, (status.st_ino, status.st_mtime_ns))


def reports_named_in(arguments: Sequence[str]) -> list[Before]:
    """Read from the raw arguments, since it must be known of those that do not parse too."""
    kinds = {_option_of(kind): kind for kind in vars(Outputs())}
    named = {}
    for word, following in zip(arguments, [*arguments[1:], ""], strict=False):
        if word == "--" or arguments[0] not in _COMMANDS:
            break
        option, is_joined, value = word.partition("=")
        if option in kinds:
            named[kinds[option]] = Path(value if is_joined else following)
    return [Before.of(kind, path) for kind, path in named.items()]


def _option_of(kind: str) -> str:
    return f"--{kind.replace('_', '-')}"


@dataclass(frozen=True)
class Outputs:
    """Each file but the first is rendered by the module of its name under `epgate.reports`."""

    json: Path | None = None
    junit: Path | None = None
    html: Path | None = None
    markdown: Path | None = None

    def check(self, inputs: Iterable[Path | str | None] = ()) -> None:
        """Before a long run, and not after it."""
        from epgate.cli.overwriting import check_outputs

        check_outputs({_option_of(kind): path for kind, path in self._wanted()}, inputs)

    def deliver(self, subject: "Results | Comparison", *, verbose: bool = False) -> NoReturn:
        """One file that cannot be written costs no other, nor the last screen."""
        from epgate.cli.terminal import show, write
        from epgate.reports.comparison import comparison_report
        from epgate.reports.run import run_report
        from epgate.results.schema import Results

        faults = []
        for kind, path in self._wanted():
            try:
                write_report(kind, path, subject)
            except FileError as error:
                faults.append(error)
        if os.environ.get("GITHUB_ACTIONS") == "true":
            write(_rendered("annotations", subject))
        show(run_report(subject) if isinstance(subject, Results) else comparison_report(subject, verbose=verbose))
        if faults:
            raise NotWrittenError(faults)
        raise typer.Exit(subject.exit_code())

    def _wanted(self) -> list[tuple[str, Path]]:
        return [(kind, path) for kind, path in vars(self).items() if path]


def write_report(kind: str, path: Path, subject: "Results | Comparison") -> None:
    from epgate.common.files import write_atomically
    from epgate.results.comparison_file import write_comparison
    from epgate.results.file import write_results
    from epgate.results.schema import Results

    if kind != "json":
        write_atomically(path, _rendered(kind, subject).encode())
    elif isinstance(subject, Results):
        write_results(path, subject)
    else:
        write_comparison(path, subject)


def _rendered(kind: str, subject: "Results | Comparison") -> str:
    text: str = importlib.import_module(f"epgate.reports.{kind}").render(subject)
    return text
