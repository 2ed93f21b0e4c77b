"""Writes the reports that a command was asked for, and its last screen."""

import importlib
import os
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple, NoReturn

import typer

from epgate.cli.options import Command, with_options
from epgate.common.errors import EpgateError, FileError

if TYPE_CHECKING:
    from epgate.engine.request import Request
    from epgate.reports.view import View
    from epgate.results.changes import Comparison
    from epgate.results.schema import Results

_COMMANDS = ("run", "compare", "coverage", "report", "bisect", "explain")


class ReportFormat(NamedTuple):
    """A line of `reports.toml`."""

    renderer: str
    head: str
    help: str


REPORTS = {
    kind: ReportFormat(**line)
    for kind, line in tomllib.loads(Path(__file__).with_name("reports.toml").read_text("utf-8")).items()
}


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
    """The report files that a command line names, even one that does not parse."""
    kinds = {f"--{kind}": kind for kind in REPORTS}
    named = {}
    for word, following in zip(arguments, [*arguments[1:], ""], strict=False):
        if word == "--" or arguments[0] not in _COMMANDS:
            break
        option, is_joined, value = word.partition("=")
        if option in kinds:
            named[kinds[option]] = Path(value if is_joined else following)
    return [Before.of(kind, path) for kind, path in named.items()]


@dataclass(frozen=True)
class Outputs:
    """The file that each kind of report is to go to."""

    files: Mapping[str, Path]

    def check(self, request: "Request | None", inputs: Iterable[Path | str | None] = ()) -> None:
        """Refuses a file that cannot be written or that is one of the inputs. Call it before the run."""
        from epgate.engine.overwriting import check_outputs

        check_outputs({f"--{kind}": path for kind, path in self.files.items()}, request, inputs)

    def deliver(self, subject: "Results | Comparison", *, verbose: bool = False) -> NoReturn:
        """Writes each report and the last screen, and exits. A file that cannot be written costs no other."""
        from epgate.cli.terminal import show, write
        from epgate.common.cache import cache_root
        from epgate.reports import annotations
        from epgate.reports.new_lane import new_builds
        from epgate.reports.screen import last_screen
        from epgate.reports.view import view_of

        view, faults, files = view_of(subject), [], dict(self.files)
        if not view.comparison and "json" not in files and new_builds(view.results):  # for the command that records it
            files["json"] = cache_root() / "first-run.json"
        for kind, path in files.items():
            try:
                _write(kind, path, view)
            except FileError as error:
                faults.append(error)
        if os.environ.get("GITHUB_ACTIONS") == "true":
            write(annotations.render(view))
        show(last_screen(view, verbose=verbose, results_file=str(files.get("json", ""))))
        if faults:
            raise NotWrittenError(faults)
        raise typer.Exit(view.exit_code)


def with_report_options(command: Command) -> Command:
    """Gives a command an option for each of `REPORTS`, and hands it their files as its argument `outputs`."""
    flags = {kind: typer.Option(f"--{kind}", metavar="FILE", help=line.help) for kind, line in REPORTS.items()}
    added = {kind.replace("-", "_"): (Annotated[Path | None, flag], None) for kind, flag in flags.items()}
    decorate = with_options("outputs", added, lambda given: Outputs({k.replace("_", "-"): given[k] for k in given}))
    return decorate(command)


def write_report(kind: str, path: Path, results: "Results") -> None:
    from epgate.reports.view import view_of

    _write(kind, path, view_of(results))


def _write(kind: str, path: Path, view: "View") -> None:
    from epgate.common.files import write_atomically

    content = importlib.import_module(f"epgate.reports.{REPORTS[kind].renderer}").render(view)
    write_atomically(path, content.encode() if isinstance(content, str) else content)
