"""What the user asked for, whether of the command or of pytest."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from epgate.common.errors import EpgateError
from epgate.common.suggest import chosen
from epgate.common.vocabulary import DEFAULT_TIMEOUT, SPEED, Level
from epgate.engine.suites import suite_files


@dataclass(frozen=True, kw_only=True)
class Request:
    """The options of a run. What is left empty means all of it, or the default."""

    paths: Sequence[Path] = ()
    builds: Sequence[str] = ()
    checks: Sequence[str] = ()
    levels: Sequence[str] = ()
    keyword: str = ""
    timeout: float = DEFAULT_TIMEOUT
    python: str | None = None
    known: Sequence[Path] = ()
    strict: bool = False
    config: Path | None = None
    allow_fallback: bool = False
    allow_unsupported: bool = False
    modes: Sequence[str] = ()
    quick: bool = False
    shard: str | None = None
    """`I/N`."""

    def repeated_options(self) -> list[str]:
        """The options that another command needs, to run a case as this one does."""
        timeout = None if self.timeout == DEFAULT_TIMEOUT else f"{self.timeout:g}"
        given = {"--timeout": timeout, "--python": self.python, "--config": self.config}
        return [word for option, value in given.items() if value for word in (option, str(value))]

    def chosen_checks(self) -> list[str]:
        """The suites to run: by default, all of them."""
        if SPEED in self.named_checks():
            raise EpgateError(f"the check {SPEED} needs two builds: epgate compare BASE CANDIDATE --check {SPEED}")
        return chosen("check", self.checks, list(suite_files()))

    def named_checks(self) -> list[str]:
        """The checks that were asked for by name, `speed` among them."""
        return chosen("check", self.checks, [*suite_files(), SPEED]) if self.checks else []

    def chosen_levels(self) -> list[Level]:
        return [Level(name) for name in chosen("level", self.levels, list(Level))]
