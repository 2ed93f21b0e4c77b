"""The words that every layer shares: levels, outcomes and exit codes."""

from enum import IntEnum, StrEnum


class Level(StrEnum):
    """A graph optimization level of ONNX Runtime, from the lowest to the highest."""

    NONE = "none"
    BASIC = "basic"
    EXTENDED = "extended"
    ALL = "all"

    @property
    def in_onnxruntime(self) -> str:
        return "ORT_DISABLE_ALL" if self is Level.NONE else f"ORT_ENABLE_{self.name}"


class Outcome(StrEnum):
    """What became of one check of one case, on one build, at one level."""

    PASS = "pass"
    WRONG = "wrong"
    ERROR = "error"
    CRASH = "crash"
    TIMEOUT = "timeout"
    FLAKY = "flaky"
    FALLBACK = "fallback"
    UNSUPPORTED = "unsupported"
    INVALID = "invalid"

    @property
    def is_failure(self) -> bool:
        """The build took the case on, and did not get it right."""
        return self in _FAILURES

    @property
    def is_fatal(self) -> bool:
        """The process that ran the case was lost."""
        return self in (Outcome.CRASH, Outcome.TIMEOUT)

    @property
    def really_ran(self) -> bool:
        """The provider under test was put to work."""
        return self is Outcome.PASS or self.is_failure


_FAILURES = frozenset({Outcome.WRONG, Outcome.ERROR, Outcome.CRASH, Outcome.TIMEOUT, Outcome.FLAKY})


class Exit(IntEnum):
    """The exit code of every command."""

    GREEN = 0
    REGRESSION = 1
    NOT_JUDGED = 2


DEFAULT_TIMEOUT = 30.0
"""The seconds that one level of one case may take."""

MODES = "modes"
"""The check that uses the runtime in other ways than `outputs` does."""

SPEED = "speed"
"""The one check that is no suite: it holds one build against another, and runs only when asked for."""

FEW_COLLECTIONS = 20_000
"""A threshold for the garbage collector of our own processes. At Python's own, it takes a fifth of their start."""
