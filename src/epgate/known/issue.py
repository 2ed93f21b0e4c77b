"""A known issue, and the rows that it speaks of."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import get_args

import msgspec

from epgate.builds.lanes import DEFAULT_LANE, Api
from epgate.cases.moved import names_of
from epgate.common.machine import CPU_FEATURES
from epgate.common.spelling import composed
from epgate.common.suggest import did_you_mean
from epgate.common.versions import in_range, parse_range
from epgate.common.vocabulary import MODES, Level, Outcome
from epgate.guest.adapters.onnxruntime import CPU_PROVIDER
from epgate.known.names import ends_of, is_path, matcher, paths_from, whole_path
from epgate.known.record import Recorded
from epgate.known.trigger import check_trigger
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
    api: str = "python"

    @classmethod
    def of(cls, build: BuildRecord, cpu_features: tuple[str, ...]) -> "Platform":
        return cls(
            (build.lane, *build.extends),
            build.version,
            build.cpu_features or cpu_features,
            build.provider not in ("", CPU_PROVIDER),
            build.api,
        )

    def on_the_cpu(self) -> "Platform":
        return Platform((DEFAULT_LANE,), self.version, self.cpu_features, api=self.api)

    def has(self, conditions: tuple[str, ...]) -> bool:
        """Whether the CPU has each feature or, after `!`, lacks it."""
        return all((c.removeprefix("!") in self.cpu_features) != c.startswith("!") for c in conditions)


class IssueKind(StrEnum):
    """Only a fault is a bug."""

    FAULT = "fault"
    MISSING_FEATURE = "missing-feature"
    DELIBERATE = "deliberate"
    HARDWARE = "hardware"

    @classmethod
    def usual_for(cls, outcomes: set[Outcome]) -> "IssueKind":
        return cls.FAULT if any(outcome.is_failure for outcome in outcomes) else cls.MISSING_FEATURE


class Varies(StrEnum):
    """Why a failure is not the same on every run or build."""

    NEVER = ""
    VALUES = "values"
    """The wrong values are whatever memory held, or what rounding left."""
    MEMORY = "memory"
    """Memory is used out of bounds or after it was freed."""
    RACE = "race"

    @property
    def outcomes(self) -> tuple[Outcome, ...]:
        """The outcomes that stand in for each other."""
        of_memory = (Outcome.WRONG, Outcome.ERROR, Outcome.CRASH, Outcome.FLAKY)
        return {Varies.MEMORY: of_memory, Varies.RACE: (*of_memory, Outcome.TIMEOUT)}.get(self, ())


class Expectation(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, dict=True, cache_hash=True):
    """One way in which an issue shows."""

    cases: tuple[str, ...] = ()
    ops: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    modes: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()
    """Of a `fallback`: ops, each with the types in which the provider takes no case of the corpus."""
    but: tuple[str, ...] = ()
    """The cases of those subjects that it does take."""
    outcome: Outcome
    lane: str = DEFAULT_LANE
    versions: str = ""
    cpu: tuple[str, ...] = ()
    """Features that the CPU must have or, after `!`, must lack."""
    api: str = ""
    """The one API of ONNX Runtime that has the issue, such as `python`."""
    check: str = "outputs"
    levels: tuple[Level, ...] = tuple(Level)
    message: str = ""
    """Text that the failure's detail must contain."""
    intermittent: bool = False
    """It does not show on every run, so a pass does not mean that it is fixed."""
    varies: Varies = Varies.NEVER

    record: tuple[Recorded, ...] = ()
    """Its part of the record beside its file."""
    folder: str = ""
    """The folder of a user's file, at which a path in `cases` or in the record begins."""

    def __post_init__(self) -> None:
        parse_range(self.versions)
        if (self.subjects or self.but) and self.outcome is not Outcome.FALLBACK:
            raise ValueError(f"`subjects` and `but` are for a fallback, and not for the outcome {self.outcome}")
        if not (self.cases or self.subjects or self.ops or self.types or self.modes):
            raise ValueError("needs `cases`, or else `ops`, `types` or `modes` to select them")
        if self.api and self.api not in get_args(Api):
            raise ValueError(f"`api` must be one of {', '.join(get_args(Api))}, not {self.api!r}")
        if not self.levels:
            raise ValueError("`levels` must not be empty")
        if self.outcome in (Outcome.PASS, Outcome.INVALID):
            raise ValueError(f"`outcome` cannot be {self.outcome}")
        if self.varies and not self.outcome.is_failure:
            raise ValueError(f"`varies` is for a failure, and not for the outcome {self.outcome}")
        if self.modes and self.check != MODES:
            raise ValueError(f"`modes` belong to the check {MODES}, and not to {self.check}")
        for feature in (condition.removeprefix("!") for condition in self.cpu):
            if feature not in CPU_FEATURES:
                raise ValueError(f"`cpu` names the unknown feature {feature!r}.{did_you_mean(feature, CPU_FEATURES)}")

    @property
    def is_selector(self) -> bool:
        """Whether it only groups, and leaves it to the record which cases fail, on which releases and levels."""
        return bool(self.ops or self.types or not (self.cases or self.subjects))

    @cached_property
    def by_case(self) -> dict[str, list[Recorded]]:
        failures: dict[str, list[Recorded]] = {}
        for failure in self.record:
            failures.setdefault(failure.case, []).append(failure)
        return failures

    def applies_to(self, platform: Platform) -> bool:
        is_there = self.lane in platform.lanes and self.api in ("", platform.api)
        return is_there and in_range(platform.version, self.versions) and platform.has(self.cpu)

    def shows_in(self, release: str) -> bool:
        """Whether the release has the issue, on its lane and on some CPU."""
        return in_range(release, self.versions) and any(in_range(release, each) for each in self._ranges)

    def names(self, case: str, path: str | None = None) -> bool:
        """Whether it speaks of the case. A user's file is given the path too, for names depend on where a run began."""
        return bool(self.recorded_of(case, path)) if self.is_selector else self.has_pattern_for(case, path)

    def has_subject_of(self, row: Row) -> bool:
        return row.subject in self.each_subject and row.case not in self.but

    @cached_property
    def each_subject(self) -> set[str]:
        """As a row has them: `Abs float int8` is `Abs float` and `Abs int8`."""
        return {f"{line.split()[0]} {name}" for line in self.subjects for name in line.split()[1:]}

    def has_pattern_for(self, case: str, path: str | None = None) -> bool:
        if any(map(self._matches_name, names_of(composed(case)))):
            return True
        return bool(path and self.patterns_for(case, path))

    def patterns_for(self, case: str, path: str | None = None) -> list[str]:
        """Those of `cases` that match the case's name, its path from the file, or the end of its path."""
        names, ends = names_of(composed(case)), ends_of(path) if path else []

        def subjects(pattern: str) -> tuple[str, ...]:
            if is_path(pattern):
                return paths_from(self.folder, case, path) if path and self.folder else ()
            # As many folders as the pattern has, or `gemm*` would cover whatever lies below /home/gemm-team.
            return *names, *ends[pattern.rstrip("/").count("/") :][:1]

        literals, starred = self._patterns
        named = {*names, *ends, *subjects("./")}
        return [*(literals & named), *(each for each in starred if any(map(matcher((each,)), subjects(each))))]

    def recorded_of(self, case: str, path: str | None = None, *, in_corpus: bool = True) -> list[Recorded]:
        """The recorded failures of a case."""
        if not self.record:
            return []
        names = [composed(case)] if in_corpus else []
        names += paths_from(self.folder, case, path) if path and self.folder else ()
        return [failure for name in names for failure in self.by_case.get(name, ())]

    def has_pattern_of(self, recorded: str) -> bool:
        return self.has_pattern_for(recorded) or (is_path(recorded) and bool(self.patterns_of(recorded)))

    def patterns_of(self, recorded: str) -> set[str]:
        """Those of `cases` that match a case of the record, wherever a run may begin."""
        if not is_path(recorded):
            return {*self.patterns_for(recorded)}
        path = whole_path(self.folder, recorded)
        return {pattern for name in ends_of(path) if not is_path(name) for pattern in self.patterns_for(name, path)}

    @cached_property
    def recorded_patterns(self) -> set[str]:
        """Those of `cases` for which something is recorded. They cover no case beyond the record."""
        return {pattern for case in self.by_case for pattern in self.patterns_of(case)}

    def may_name_one_of(self, family: str) -> bool:
        return (
            bool(self.subjects) or composed(family) in self._families or any("*" in first for first in self._families)
        )

    def matches(self, row: Row) -> bool:
        """Whether its own keys describe the row's failure. The record may still tell the two apart."""
        if {row.outcome, self.outcome} <= {*self.varies.outcomes}:
            return self.speaks_of(row)
        return self.outcome is row.outcome and composed(self.message) in composed(row.detail) and self.speaks_of(row)

    def speaks_of(self, row: Row) -> bool:
        """Whether the row's check, level and mode are among those that it covers.

        An entry for `outputs` covers every mode. And a model that does not load for `outputs` loads for no check.
        """
        if self.check == "outputs" and row.check == MODES:
            return True
        same_check = self.check == row.check or (self.check == "outputs" and row.outcome is not Outcome.WRONG)
        in_mode = not self.modes or matcher(self.modes)(row.mode or "")
        return same_check and in_mode and (row.level is None or row.level in self.levels)

    @property
    def is_steady(self) -> bool:
        """Whether it shows on every run, so that a pass means that it is gone."""
        return not self.intermittent and self.varies is not Varies.RACE

    def expects_failure_of(self, row: Row) -> bool:
        """Whether its own keys say that this row must fail. A mode must fail only where it is stated."""
        is_stated = self.check == row.check and (row.check != MODES or bool(self.modes))
        return is_stated and self.is_steady and self.speaks_of(row)

    @cached_property
    def _patterns(self) -> tuple[set[str], list[str]]:
        """`cases`, as the plain names and those with a star."""
        patterns = [composed(pattern).rstrip("/") for pattern in self.cases]
        return {each for each in patterns if "*" not in each}, [each for each in patterns if "*" in each]

    @cached_property
    def _matches_name(self) -> Callable[[str], bool]:
        return matcher(self.cases)

    @cached_property
    def _families(self) -> set[str]:
        return {composed(name).partition("/")[0] for name in (self.by_case if self.is_selector else self.cases)}

    @cached_property
    def _ranges(self) -> set[str]:
        return {failure.versions for failure in self.record} if self.is_selector else {""}


class KnownIssue(msgspec.Struct, frozen=True, kw_only=True, cache_hash=True):
    """One cause."""

    id: str
    reason: str
    kind: IssueKind = IssueKind.FAULT
    upstream: tuple[str, ...] = ()
    fixed_by: tuple[int, ...] = ()
    introduced_by: tuple[int, ...] = ()
    searched: bool = False
    """Upstream's issues and pull requests were searched, and no report was found."""
    triggers: tuple[str, ...] = ()
    """What a hunt knows it by. With none, a finding must be like one of its cases."""
    recorded: bool = False
    """An update drafted it with a record, and it covers nothing beyond that."""
    expectations: tuple[Expectation, ...]
    file: str
    corpus: str | None = None
    """The corpus whose cases it is limited to. None for a file of the user's."""

    def __post_init__(self) -> None:
        for trigger in self.triggers:
            check_trigger(trigger)
        if self.searched and (self.upstream or self.fixed_by):
            other = "upstream" if self.upstream else "fixed_by"
            raise ValueError(f"`searched` says that no report was found, but `{other}` names one; remove `searched`")

    @property
    def has_reason(self) -> bool:
        return is_a_reason(self.reason)


def is_a_reason(text: str) -> bool:
    return not _NOT_A_REASON.fullmatch(text)
