"""The options that make a `Request`. Each is declared here once, and a command names those that it takes."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from epgate.cli import options
from epgate.common.vocabulary import DEFAULT_TIMEOUT

_OPTIONS: dict[str, tuple[Any, object]] = {
    "checks": (options.Checks, None),
    "levels": (options.Levels, None),
    "modes": (options.Modes, None),
    "quick": (options.Quick, False),
    "keyword": (options.Keyword, ""),
    "allow_unsupported": (options.AllowUnsupported, False),
    "shard": (options.Shard, None),
    "timeout": (options.Timeout, DEFAULT_TIMEOUT),
    "python": (options.Python, None),
    "known": (options.Known, None),
    "config": (options.Config, None),
}
SELECTION = ("checks", "levels", "modes", "quick", "keyword", "allow_unsupported")
SETUP = ("timeout", "python", "known", "config")


def with_request(*names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Gives a command these options, and hands it their values as its argument `request`."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def with_options(**arguments: Any) -> None:
            from epgate.engine.request import Request

            given = {name: value for name in names if (value := arguments.pop(name)) is not None}
            command(**arguments, request=Request(**given))

        parameters = dict(inspect.signature(command).parameters)
        request = parameters.pop("request")
        added = [request.replace(name=name, annotation=_OPTIONS[name][0], default=_OPTIONS[name][1]) for name in names]
        vars(with_options)["__signature__"] = inspect.Signature([*parameters.values(), *added])  # which Typer reads
        return with_options

    return decorate
