"""The results file. Its fields are a contract: add to them, and never rename or remove one."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec

from epgate.cases.metadata import Guard
from epgate.cases.outline import Outline
from epgate.common.machine import Machine
from epgate.common.vocabulary import SPEED, Exit, Level, Outcome
from epgate.judging.evidence import FailureEvidence
from epgate.runtime.failure import Failure, Kind

FORMAT = 1


class RowKey(NamedTuple):
    """What a row is about. On one build, no two rows have the same."""

    case: str
    check: str
    level: Level | None
    mode: str | None = None


class Row(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One check of one case, on one build, at one level."""

    case: str
    path: str
    build: str
    check: str
    level: Level | None
    outcome: Outcome
    expected: bool
    """A known issue covers it."""
    detail: str
    regression: bool = False
    """It fails the gate."""
    known: str | None = None
    """The known issue that covers it or, on a pass, the one that says it should have failed."""
    too_new: bool = False
    off_provider: bool = False
    """It is a failure, but of the CPU provider or the optimizer, and not of the provider under test."""
    repeat: str | None = None
    """The command that repeats a failure."""
    explain: str | None = None
    """The command that looks into a failure."""
    evidence: str | None = None
    """Its key in the file's `evidence`."""
    first: Outcome | None = None
    """Of a `flaky` row: the failure that did not repeat."""
    after: tuple[str, ...] = ()
    """Of a `flaky` row: the cases that bring the failure on when they run before it in the same worker."""
    unconfirmed: bool = False
    """It failed once and was not run again, since too much else had failed. It may be `flaky`."""
    failure: Failure | None = None
    """Why it is no pass. Of a `flaky` row, the failure that did not repeat."""
    mode: str | None = None
    """The way in which the runtime was used. Only a row of the check `modes` has one."""

    def __post_init__(self) -> None:
        if self.failure is None and self.outcome is not Outcome.PASS:  # as in a file that has only the words
            failure = Failure.stated(self.first or self.outcome, self.detail)
            if self.too_new or (self.check == SPEED and self.outcome is Outcome.WRONG and not self.evidence):
                failure = Failure(Kind.TOO_NEW if self.too_new else Kind.SLOWER, self.detail)
            msgspec.structs.force_setattr(self, "failure", failure)

    @property
    def key(self) -> RowKey:
        return RowKey(self.case, self.check, self.level, self.mode)

    @property
    def really_ran(self) -> bool:
        return self.outcome.really_ran and not self.off_provider

    @property
    def is_stale(self) -> bool:
        return self.outcome is Outcome.PASS and self.known is not None


class BuildRecord(msgspec.Struct, frozen=True):
    build: str
    lane: str
    version: str
    providers: tuple[str, ...] = ()
    sha256: str = ""
    """Of the wheel if one was given, and else of the runtime's native libraries."""
    python: str = ""
    numpy: str = ""
    extends: tuple[str, ...] = ()
    provider: str = ""
    options: dict[str, str] = {}


class CaseRecord(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    digest: str = ""
    """Of the model, the data and the tolerance. Empty if the case could not be read."""
    corpus: str | None = None
    purpose: str = ""
    about: tuple[str, ...] = ()
    upstream: tuple[str, ...] = ()
    fixed_by: tuple[int, ...] = ()
    guards: tuple[Guard, ...] = ()
    graph: Outline | None = None
    """Only of a case that some build did not pass."""
    digest_version: int = 1
    """Digests of unlike versions cannot be compared."""
    goldens: str = ""
    """The build that gave its goldens, if one did."""

    def differs_from(self, other: "CaseRecord") -> bool:
        """Whether the two are known to be different cases."""
        return self.digest_version == other.digest_version and self.digest != other.digest


def add_cases(cases: dict[str, CaseRecord], more: Mapping[str, CaseRecord]) -> dict[str, CaseRecord]:
    """Adds to `cases`, and returns it. The later record stands, unless all it would do is lose the graph."""
    for name, record in more.items():
        if record.graph or name not in cases or cases[name].digest != record.digest:
            cases[name] = record
        else:
            cases[name] = msgspec.structs.replace(record, graph=cases[name].graph)
    return cases


class Corpus(msgspec.Struct, frozen=True):
    """The cases that were run."""

    digest: str = ""
    cases: dict[str, CaseRecord] = {}

    @classmethod
    def of(cls, cases: Mapping[str, CaseRecord]) -> "Corpus":
        ordered = dict(sorted(cases.items()))
        digests = msgspec.json.encode({name: case.digest for name, case in ordered.items()})
        return cls(hashlib.sha256(digests).hexdigest(), ordered)


class Shard(msgspec.Struct, frozen=True):
    """Which part of a run the file holds."""

    index: int
    """From 1."""
    count: int
    run: dict[str, str]
    """Digests of the whole run's cases, options and known issues, which all of its shards share."""
    rows: int = 0


class IssueRecord(msgspec.Struct, frozen=True):
    reason: str
    upstream: tuple[str, ...] = ()
    fixed_by: tuple[int, ...] = ()


class Results(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    epgate: str = ""
    started: str = ""
    seconds: float = 0
    complete: bool = True
    """Everything that was asked for has its rows."""
    interrupted: bool = False
    """A signal ended the run."""
    strict: bool = False
    quick: bool = False
    """Modes and generated cases were left out."""
    config: str | None = None
    """The configuration file that was read."""
    from_corpus: list[str] = []
    """The bare names that were asked for and taken from the corpus, since no such path exists."""
    named_checks: list[str] = []
    """The checks that were asked for by name."""
    problems: list[str] = []
    """What kept the run from judging, other than an invalid case."""
    shard: Shard | None = None
    merge_faults: list[str] = []
    """The files that were missing, repeated, incomplete or of another run when this one was merged from them."""
    machine: Machine = Machine()
    machines: list[Machine] = []
    """All that took part, if they were not alike. `machine` is then the first."""
    builds: list[BuildRecord] = []
    corpus: Corpus = msgspec.field(default_factory=Corpus)
    known_issues: dict[str, IssueRecord] = {}
    evidence: dict[str, FailureEvidence] = {}
    """The worst values, pictures and optimized graphs of the failures. Equal ones are kept once."""
    results: list[Row]

    def really_run(self) -> list[Row]:
        """A look at the optimized graph runs nothing, and counts only where no more than that was asked for."""
        asked_to_run = {row.build for row in self.results if row.check != "rewrites"}
        return [r for r in self.results if r.really_ran and (r.check != "rewrites" or r.build not in asked_to_run)]

    def obstacles(self) -> Iterator[str]:
        """Each reason why these results cannot be green, even with no regression in them."""
        yield from self.merge_faults
        yield from self.problems
        if not self.complete and not self.merge_faults:
            yield "the run is incomplete"
        if invalid := {row.case for row in self.results if row.outcome is Outcome.INVALID}:
            yield f"{len(invalid)} of the cases cannot be read"
        elif self.complete and not self.problems:
            ran = {row.build for row in self.really_run()}
            for lane in dict.fromkeys(build.lane for build in self.builds):
                if not any(build.build in ran for build in self.builds if build.lane == lane):
                    yield f"no case really ran on the lane {lane}"

    def exit_code(self) -> Exit:
        if self.merge_faults:
            return Exit.NOT_JUDGED
        if any(row.regression or (self.strict and row.is_stale) for row in self.results):
            return Exit.REGRESSION
        return Exit.NOT_JUDGED if any(self.obstacles()) or not self.results else Exit.GREEN


def in_order(rows: Iterable[Row], builds: Sequence[BuildRecord]) -> list[Row]:
    """The same order however many processes or machines ran them."""
    numbers = {build.build: number for number, build in enumerate(builds)}
    levels = {level: number for number, level in enumerate((None, *Level))}
    return sorted(rows, key=lambda row: (row.case, numbers[row.build], row.check, levels[row.level]))
