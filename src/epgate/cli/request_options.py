"""The options that make a `Request`. Each is declared here once, and a command names those that it takes."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

from epgate.cli import options
from epgate.cli.options import Command, with_options
from epgate.common.vocabulary import DEFAULT_TIMEOUT

_SHARD = "Run one part in N, from 1. `epgate report` merges them."


def _repeatable(flag: str, text: str) -> Any:
    return Annotated[list[str] | None, typer.Option(flag, metavar="NAME", help=f"{text} Repeatable.")]


def _flag(flag: str, text: str) -> Any:
    return Annotated[bool, typer.Option(flag, help=text)]


_OPTIONS: dict[str, tuple[Any, object]] = {
    "checks": (_repeatable("--check", "Run this check only."), None),
    "levels": (_repeatable("--level", "none, basic, extended or all. Default: each of them."), None),
    "modes": (_repeatable("--mode", "Use the runtime in this way, such as `threads`."), None),
    "ops": (_repeatable("--op", "Only cases that hold or execute this op."), None),
    "optimizers": (_repeatable("--optimizer", "Only cases that this optimizer or rule changes."), None),
    "quick": (_flag("--quick", "Leave out modes and generated cases."), False),
    "keyword": (options.Keyword, ""),
    "allow_unsupported": (_flag("--allow-unsupported", "Do not fail a case of yours that lacks a kernel."), False),
    "allow_fallback": (_flag("--allow-fallback", "Do not fail a case that the provider left to the CPU."), False),
    "strict": (_flag("--strict", "Fail when a known issue no longer fails."), False),
    "ignore_known": (_flag("--ignore-known", "Read no known issues, so that every failure fails the run."), False),
    "shard": (Annotated[str | None, typer.Option(metavar="I/N", help=_SHARD)], None),
    "timeout": (options.Timeout, DEFAULT_TIMEOUT),
    "python": (options.Python, None),
    "known": (options.Known, None),
    "config": (options.Config, None),
}
SELECTION = ("checks", "levels", "modes", "ops", "optimizers", "quick", "keyword", "allow_unsupported")
SETUP = ("timeout", "python", "known", "config")


def with_request(*names: str) -> Callable[[Command], Command]:
    """Gives a command these options, and hands it their values as its argument `request`."""
    return with_options("request", {name: _OPTIONS[name] for name in names}, _request)


def _request(given: dict[str, Any]) -> object:
    from epgate.engine.request import Request

    return Request(**given)
