"""A known issue, and the rows that it speaks of."""

import fnmatch
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import msgspec

from epgate.builds.lanes import DEFAULT_LANE
from epgate.common.machine import CPU_FEATURES
from epgate.common.spelling import composed
from epgate.common.suggest import did_you_mean
from epgate.common.versions import in_range, parse_range
from epgate.common.vocabulary import Level, Outcome
from epgate.guest.adapters.onnxruntime import CPU_PROVIDER
from epgate.results.schema import BuildRecord, Row

_NOT_A_REASON = re.compile(r"\W*((todo|tbd|fixme|xxx)\b.*)?", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Platform:
    """A build on a machine."""

    lanes: tuple[str, ...]
    """The build's own, and those that it extends."""
    version: str
    cpu_features: tuple[str, ...]
    can_fall_back: bool = False

    @classmethod
    def of(cls, build: BuildRecord, cpu_features: tuple[str, ...]) -> "Platform":
        return cls((build.lane, *build.extends), build.version, cpu_features, build.provider not in ("", CPU_PROVIDER))

    def on_the_cpu(self) -> "Platform":
        return Platform((DEFAULT_LANE,), self.version, self.cpu_features)


class Expectation(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """One way in which an issue shows."""

    cases: tuple[str, ...]
    outcome: Outcome
    lane: str = "cpu"
    versions: str = ""
    cpu: tuple[str, ...] = ()
    """Features that the CPU must have or, after `!`, must lack."""
    check: str = "outputs"
    levels: tuple[Level, ...] = tuple(Level)
    message: str = ""
    """Text that the failure's detail must contain."""
    intermittent: bool = False
    """It does not show on every run, so a pass does not mean that it is fixed."""

    def __post_init__(self) -> None:
        parse_range(self.versions)
        if not self.cases or not self.levels:
            raise ValueError("`cases` and `levels` must not be empty")
        if self.outcome in (Outcome.PASS, Outcome.INVALID):
            raise ValueError(f"`outcome` cannot be {self.outcome}")
        for feature in (condition.removeprefix("!") for condition in self.cpu):
            if feature not in CPU_FEATURES:
                raise ValueError(f"`cpu` names the unknown feature {feature!r}.{did_you_mean(feature, CPU_FEATURES)}")

    def applies_to(self, platform: Platform) -> bool:
        return (
            self.lane in platform.lanes
            and in_range(platform.version, self.versions)
            and all((c.removeprefix("!") in platform.cpu_features) != c.startswith("!") for c in self.cpu)
        )

    def names(self, case: str, path: str | None = None) -> bool:
        """Whether it names the case, or the end of its path: a user's case is named from where the run began."""
        if _matcher(self.cases)(composed(case)):
            return True
        if not path:
            return False
        # As many folders as the name has, or `gemm*` would cover whatever lies below /home/gemm-team.
        parts = re.split(r"[/\\]", composed(path))
        ends = ((name, "/".join(parts[-1 - name.rstrip("/").count("/") :])) for name in self.cases)
        return any(_matcher((name,))(end) for name, end in ends)

    def may_name_one_of(self, family: str) -> bool:
        family = composed(family)
        return any((first := composed(name).partition("/")[0]) == family or "*" in first for name in self.cases)

    def expects_failure_of(self, row: Row) -> bool:
        """Whether it says that this row must fail."""
        return self.check == row.check and self._includes(row.level) and not self.intermittent

    def matches(self, row: Row) -> bool:
        """Whether it describes the row's failure. A model that does not load for `outputs` loads for no check."""
        same_check = self.check == row.check or (self.check == "outputs" and self.outcome is not Outcome.WRONG)
        same_failure = self.outcome is row.outcome and composed(self.message) in composed(row.detail)
        return same_check and same_failure and self._includes(row.level)

    def _includes(self, level: Level | None) -> bool:
        return level is None or level in self.levels


class KnownIssue(msgspec.Struct, frozen=True, kw_only=True):
    """One cause."""

    id: str
    reason: str
    upstream: tuple[str, ...] = ()
    fixed_by: tuple[int, ...] = ()
    searched: bool = False
    """Upstream's issues and pull requests were searched, and no report was found."""
    expectations: tuple[Expectation, ...]
    file: str
    corpus: str | None = None
    """The corpus whose cases it is limited to. None for a file of the user's."""

    def __post_init__(self) -> None:
        if self.searched and (self.upstream or self.fixed_by):
            other = "upstream" if self.upstream else "fixed_by"
            raise ValueError(f"`searched` says that no report was found, but `{other}` names one; remove `searched`")

    @property
    def has_reason(self) -> bool:
        return not _NOT_A_REASON.fullmatch(self.reason)


@cache
def _matcher(cases: tuple[str, ...]) -> Callable[[str], bool]:
    """`*` stands for any text. Every other character stands for itself, as folder names may hold brackets."""
    names = {composed(case).rstrip("/") for case in cases}
    patterns = [fnmatch.translate(re.sub(r"([\[?])", r"[\1]", name)) for name in names if "*" in name]
    if not patterns:
        return names.__contains__
    pattern = re.compile("|".join(patterns))
    return lambda name: name in names or bool(pattern.match(name))
