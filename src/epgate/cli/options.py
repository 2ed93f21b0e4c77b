"""The options that several commands share."""

import functools
import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from epgate.common.errors import EpgateError

Command = Callable[..., None]


def _as_cases_are_named(text: str) -> str:
    from epgate.common.spelling import composed

    return composed(text)


def case_path(text: str) -> Path:
    from epgate.cases.discover import typed_path

    return typed_path(text)


Paths = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[PATH]...",
        help="A case, a folder of cases at any depth, or a name in the corpus. Default: the corpus and your cases.",
        parser=case_path,
        show_default=False,
    ),
]
OneCase = Annotated[
    Path, typer.Argument(metavar="PATH", help="A case: its folder, or its name in the corpus.", parser=case_path)
]
OneBuild = Annotated[
    str | None,
    typer.Option("--build", metavar="SPEC", help="The build on which it fails. Default: the pinned release."),
]
Keyword = Annotated[
    str,
    typer.Option(
        "-k",
        metavar="EXPR",
        help="Only cases whose names match: 'resize/ and not cubic'.",
        show_default=False,
        callback=_as_cases_are_named,
    ),
]
Processes = Annotated[
    str, typer.Option("-n", metavar="N", help="How many pytest-xdist workers to use. 0 runs without xdist.")
]
Timeout = Annotated[float, typer.Option(metavar="SECONDS", help="How long one level of one case may take.")]
Python = Annotated[
    str | None,
    typer.Option("--python", metavar="PYTHON", help="The version or path of the Python to install builds for."),
]
Known = Annotated[
    list[Path] | None,
    typer.Option("--known", metavar="FILE", help="Your own known issues. Repeatable. Default: your project's."),
]
Config = Annotated[
    Path | None,
    typer.Option(
        "--config",
        metavar="FILE",
        help="Your cases, known issues and lanes. Default: the nearest epgate.toml or [tool.epgate].",
    ),
]
Json = Annotated[Path | None, typer.Option("--json", metavar="FILE", help="Write the results file.")]
Tx = Annotated[
    list[str] | None,
    typer.Option(
        "--tx", metavar="SPEC", help="Run on another machine: 4*ssh=HOST//python=PATH//lane=cuda. Repeatable."
    ),
]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="List every finding and every case.")]


def with_options(
    argument: str, options: Mapping[str, tuple[Any, object]], gather: Callable[[dict[str, Any]], object]
) -> Callable[[Command], Command]:
    """Replaces a command's argument with options, each a type and a default. `gather` makes it of those not None."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gathering(**arguments: Any) -> None:
            given = {name: value for name in options if (value := arguments.pop(name)) is not None}
            command(**arguments, **{argument: gather(given)})

        kept = dict(inspect.signature(command).parameters)
        old = kept.pop(argument)
        added = [old.replace(name=name, annotation=kind, default=default) for name, (kind, default) in options.items()]
        vars(gathering)["__signature__"] = inspect.Signature([*kept.values(), *added])  # which Typer reads
        gathering.__annotations__ = {}  # or Typer evaluates that of `argument`, whose type is not imported
        return gathering

    return decorate


def process_count(text: str) -> int | None:
    if text.strip().lower() == "auto":
        return None
    if not text.strip().isdecimal():
        raise EpgateError(f"-n must be `auto` or a number, zero or more, not {text!r}")
    return int(text)
