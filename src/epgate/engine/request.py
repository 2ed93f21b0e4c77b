"""What the user asked for, whether of the command or of pytest."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from epgate.common.errors import EpgateError
from epgate.common.suggest import chosen
from epgate.common.vocabulary import DEFAULT_TIMEOUT, MODES, SPEED, Level
from epgate.engine.suites import suite_files
from epgate.runtime import modes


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
    ignore_known: bool = False
    strict: bool = False
    config: Path | None = None
    allow_fallback: bool = False
    allow_unsupported: bool = False
    modes: Sequence[str] = ()
    ops: Sequence[str] = ()
    optimizers: Sequence[str] = ()
    quick: bool = False
    shard: str | None = None
    """`I/N`."""
    records: bool = False
    """The results are to be compared, now or from a file, and need what only that needs."""

    def repeated_options(self) -> list[str]:
        """The options that another command needs, to run a case as this one does."""
        timeout = None if self.timeout == DEFAULT_TIMEOUT else f"{self.timeout:g}"
        given = {"--timeout": timeout, "--python": self.python, "--config": self.config}
        return [word for option, value in given.items() if value for word in (option, str(value))]

    def selects_nothing(self) -> bool:
        return not (self.paths or self.keyword.strip() or self.ops or self.optimizers)

    def selection(self) -> str:
        """What narrows the cases and levels, as it was typed."""
        options = {
            "-k": [self.keyword] * bool(self.keyword),
            "--op": self.ops,
            "--optimizer": self.optimizers,
            "--level": self.levels,
        }
        return " ".join(
            [*map(str, self.paths), *(f"{option} {value}" for option, own in options.items() for value in own)]
        )

    def chosen_checks(self) -> list[str]:
        """The suites to run: by default, all of them."""
        if SPEED in self.named_checks():
            raise EpgateError(f"the check {SPEED} needs two builds: epgate compare BASE CANDIDATE --check {SPEED}")
        checks = chosen("check", self.checks, list(suite_files()))
        if self.asks_for_modes():
            if self.quick:
                raise EpgateError("--quick leaves out the modes, so it cannot go with --mode or --check modes")
            if Level.ALL not in self.chosen_levels():
                raise EpgateError("the modes run at the level `all`, which --level leaves out")
        elif self.quick or Level.ALL not in self.chosen_levels() or MODES not in checks:
            return [check for check in checks if check != MODES]
        return checks if MODES in checks else [*checks, MODES]

    def asks_for_modes(self) -> bool:
        return MODES in self.named_checks()

    def chosen_modes(self) -> list[str]:
        return chosen("mode", self.modes, list(modes.MODES))

    def named_checks(self) -> list[str]:
        """The checks that were asked for by name, `speed` among them."""
        named = chosen("check", self.checks, [*suite_files(), SPEED]) if self.checks else []
        return [*named, MODES] if self.modes and MODES not in named else named

    def chosen_levels(self) -> list[Level]:
        return [Level(name) for name in chosen("level", self.levels, list(Level))]
