"""The results file. Its fields are a contract: add to them, and never rename or remove one."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Annotated, NamedTuple

import msgspec

from epgate.cases.metadata import Guard
from epgate.cases.outline import Outline
from epgate.common.described import doc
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


class Fingerprint(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """What a pass of the check `outputs` gave, and what gave it. Only a case's highest level has every field."""

    bits: Annotated[str, doc("A hash of every output.")]
    error: Annotated[float, doc("The largest distance of a value from its golden.")] = 0
    ops: Annotated[tuple[str, ...], doc("The ops of the graph that ran. The level `none` has them too.")] = ()
    optimizers: Annotated[tuple[str, ...], doc("The optimizers that say that they changed the graph.")] = ()
    graph: Annotated[str, doc("A hash of the optimized graph's nodes and attributes.")] = ""
    unsteady: Annotated[bool, doc("Another session of the same build gave other bits.")] = False


class Row(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One check of one case, on one build, at one level."""

    case: Annotated[str, doc("The case's name.")]
    path: Annotated[str, doc("The case's folder.")]
    build: Annotated[str, doc("The build's name in `builds`.")]
    check: Annotated[str, doc("The check's name, such as `outputs`.")]
    level: Annotated[Level | None, doc("The graph optimization level, or null where levels do not apply.")]
    outcome: Annotated[Outcome, doc("What became of the check.")]
    expected: Annotated[bool, doc("A known issue covers it.")]
    detail: Annotated[str, doc("What went wrong, or what was measured.")]
    regression: Annotated[bool, doc("It fails the gate.")] = False
    known: Annotated[str | None, doc("The known issue that covers it, or that a pass disproves.")] = None
    too_new: Annotated[bool, doc("The opset or IR version is newer than the build.")] = False
    off_provider: Annotated[bool, doc("The CPU provider or the optimizer failed, not the provider.")] = False
    repeat: Annotated[str | None, doc("The command that repeats a failure.")] = None
    explain: Annotated[str | None, doc("The command that looks into a failure.")] = None
    evidence: Annotated[str | None, doc("Its key in the file's `evidence`.")] = None
    first: Annotated[Outcome | None, doc("Of a `flaky` row: the failure that did not repeat.")] = None
    after: Annotated[tuple[str, ...], doc("Of a `flaky` row: the earlier cases that bring it on.")] = ()
    unconfirmed: Annotated[bool, doc("It was not run again, since too much else had failed.")] = False
    failure: Annotated[Failure | None, doc("Why it is no pass, or what was `flaky`.")] = None
    mode: Annotated[str | None, doc("How the runtime was used. Only the check `modes` has one.")] = None
    unsigned: Annotated[bool, doc("Its known issue records no signature, and covers any such outcome.")] = False
    varies: Annotated[str, doc("What its known issue lets vary: `values`, or all for `memory` and `race`.")] = ""
    subject: Annotated[str, doc("For a corpus on a lane that can fall back: the case's ops and type.")] = ""
    time_ratio: Annotated[float | None, doc("Of the check `speed`: its time over the other build's.")] = None
    fingerprint: Annotated[Fingerprint | None, doc("Of a pass of `outputs`: its bits and its graph.")] = None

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
    """A lane on one installed runtime."""

    build: Annotated[str, doc("The release, or else the spec as it was given.")]
    lane: Annotated[str, doc("The lane's name.")]
    version: Annotated[str, doc("The runtime's version.")]
    providers: Annotated[tuple[str, ...], doc("The execution providers that the runtime offers.")] = ()
    sha256: Annotated[str, doc("The hash of the wheel that was given, or else of the native libraries.")] = ""
    python: Annotated[str, doc("The version of the build's Python.")] = ""
    numpy: Annotated[str, doc("The version of the build's NumPy.")] = ""
    extends: Annotated[tuple[str, ...], doc("The lanes that this lane extends.")] = ()
    provider: Annotated[str, doc("The execution provider under test.")] = ""
    options: Annotated[dict[str, str], doc("The provider's options.")] = {}
    api: Annotated[str, doc("How the runtime was called: `python`, `c`, `minimal-c`, `node` or `web`.")] = "python"
    plugin: Annotated[str, doc("The provider's plugin: a library, or a Python package.")] = ""
    plugin_sha256: Annotated[str, doc("The hash of the plugin, if that is a library.")] = ""
    cpu_features: Annotated[tuple[str, ...], doc("Those of an emulated CPU. Empty for the machine's own.")] = ()
    selection: Annotated[str, doc("What the lane ran of the corpus by default, if that is only a part.")] = ""
    is_new: Annotated[bool, doc("It is a provider of whose lane no known issue speaks yet.")] = False
    kernels: Annotated[tuple[str, ...], doc("Each kernel that it registers: domain, op, opsets and types.")] = ()
    optimizers: Annotated[tuple[str, ...], doc("Its optimizers and rules. `compare` and `coverage` ask.")] = ()
    package: Annotated[dict[str, str], doc("The build as an artifact: its metadata, files, libraries and API.")] = {}


class Use(StrEnum):
    """What became of a case where a kernel or an optimizer had a part in it, from the worst to the best."""

    LEFT = "left"
    """The provider did not take the node."""
    FAILED = "failed"
    PASSED = "passed"


class CaseRecord(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """What identifies a case, and what it says of itself."""

    digest: Annotated[str, doc("A hash of the model, data, tolerance and contracts. Empty if unreadable.")] = ""
    corpus: Annotated[str | None, doc("The folder of the corpus that it belongs to.")] = None
    purpose: Annotated[str, doc("What it guards.")] = ""
    about: Annotated[tuple[str, ...], doc("The ops that it is about.")] = ()
    upstream: Annotated[tuple[str, ...], doc("The addresses of upstream reports.")] = ()
    fixed_by: Annotated[tuple[int, ...], doc("The numbers of the pull requests that fix it.")] = ()
    guards: Annotated[tuple[Guard, ...], doc("The pull requests that it tests on one lane only.")] = ()
    graph: Annotated[Outline | None, doc("Its graph, kept only if some build did not pass it.")] = None
    digest_version: Annotated[int, doc("Digests of unlike versions cannot be compared.")] = 1
    goldens: Annotated[str, doc("The build that gave its goldens, if one did.")] = ""
    generated: Annotated[bool, doc("It was written into the cache from a recipe.")] = False
    refused: Annotated[bool, doc("Its model or inputs are invalid, so a clean error is the pass.")] = False
    kernels: Annotated[dict[str, Use], doc("By `coverage`: each kernel that it ran, or that a provider left.")] = {}
    optimizers: Annotated[dict[str, Use], doc("By `coverage`: each optimizer that changed it.")] = {}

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

    digest: Annotated[str, doc("A hash of the names and digests of all cases.")] = ""
    cases: Annotated[dict[str, CaseRecord], doc("Each case, by its name.")] = {}

    @classmethod
    def of(cls, cases: Mapping[str, CaseRecord]) -> "Corpus":
        ordered = dict(sorted(cases.items()))
        digests = msgspec.json.encode({name: case.digest for name, case in ordered.items()})
        return cls(hashlib.sha256(digests).hexdigest(), ordered)


class Shard(msgspec.Struct, frozen=True):
    """Which part of a run the file holds."""

    index: Annotated[int, doc("Its number, from 1.")]
    count: Annotated[int, doc("How many shards the run has.")]
    run: Annotated[dict[str, str], doc("Digests of the whole run's cases, options and known issues.")]
    rows: Annotated[int, doc("How many rows it was written with.")] = 0


class IssueRecord(msgspec.Struct, frozen=True):
    """A known issue."""

    reason: Annotated[str, doc("Why the failure is expected.")]
    upstream: Annotated[tuple[str, ...], doc("The addresses of upstream reports.")] = ()
    fixed_by: Annotated[tuple[int, ...], doc("The numbers of the pull requests that fix it.")] = ()
    kind: Annotated[str, doc("`fault`, `missing-feature`, `deliberate` or `hardware`.")] = ""
    introduced_by: Annotated[tuple[int, ...], doc("The numbers of the pull requests that brought it in.")] = ()


class Results(msgspec.Struct, kw_only=True):
    """What `--json` writes. Fields are only ever added to a format, so ignore those that you do not know."""

    format: Annotated[int, doc("The version of this format.")] = FORMAT
    epgate: Annotated[str, doc("The version of epgate that wrote it.")] = ""
    started: Annotated[str, doc("When the run began, in ISO 8601 and UTC.")] = ""
    seconds: Annotated[float, doc("How long it took.")] = 0
    complete: Annotated[bool, doc("Everything that was asked for has its rows.")] = True
    interrupted: Annotated[bool, doc("A signal ended the run.")] = False
    strict: Annotated[bool, doc("A known issue that no longer fails is to fail the run.")] = False
    quick: Annotated[bool, doc("Modes and generated cases were left out.")] = False
    quick_on: Annotated[list[str], doc("The builds on which those were left out, as not asked for.")] = []
    config: Annotated[str | None, doc("The configuration file that was read. Empty if there was none.")] = None
    from_corpus: Annotated[list[str], doc("The bare names that were taken from the corpus.")] = []
    named_checks: Annotated[list[str], doc("The checks that were asked for by name.")] = []
    named_modes: Annotated[list[str], doc("The modes that were asked for by name.")] = []
    problems: Annotated[list[str], doc("What kept the run from judging, other than an invalid case.")] = []
    shard: Annotated[Shard | None, doc("Which part of a run the file holds, or null for a whole run.")] = None
    merge_faults: Annotated[list[str], doc("The files that did not fit when this one was merged.")] = []
    machine: Annotated[Machine, doc("The machine that it ran on.")] = Machine()
    machines: Annotated[list[Machine], doc("All that took part, if they were not alike.")] = []
    builds: Annotated[list[BuildRecord], doc("The builds that were run.")] = []
    corpus: Annotated[Corpus, doc("The cases that were run.")] = msgspec.field(default_factory=Corpus)
    known_issues: Annotated[dict[str, IssueRecord], doc("Each known issue that a row names, by its id.")] = {}
    evidence: Annotated[dict[str, FailureEvidence], doc("What reports show of each failure.")] = {}
    results: Annotated[list[Row], doc("One row for each case, build, check, level and mode.")]

    def really_run(self) -> list[Row]:
        """The rows that put a provider to work. One of `rewrites` counts only where nothing else was asked for."""
        asked_to_run = {row.build for row in self.results if row.check != "rewrites"}
        return [r for r in self.results if r.really_ran and (r.check != "rewrites" or r.build not in asked_to_run)]

    def obstacles(self, *, each_build: bool = True) -> Iterator[str]:
        """Each reason why these results cannot be green, even with no regression in them.

        A comparison and a bisection expect some builds to be too old for their cases, and ask only about each lane.
        """
        yield from self.merge_faults
        yield from self.problems
        if not self.complete and not self.merge_faults:
            yield "the run is incomplete"
        if invalid := {row.case for row in self.results if row.outcome is Outcome.INVALID}:
            yield f"{len(invalid)} of the cases cannot be read"
        elif self.complete and not self.problems:
            yield from self._idle_builds(each_build=each_build and not self.shard)
            yield from () if self.shard else self._idle_checks()
            if not self.builds and not self.merge_faults:
                yield "there are no results"

    def _idle_builds(self, *, each_build: bool) -> Iterator[str]:
        ran = {row.build for row in self.really_run()}
        for lane in dict.fromkeys(build.lane for build in self.builds):
            labels = [build.build for build in self.builds if build.lane == lane]
            if ran.isdisjoint(labels):
                yield f"no case really ran on the lane {lane}"
            elif each_build and (idle := [label for label in labels if label not in ran]):
                yield f"no case really ran on {', '.join(idle)}"

    def _idle_checks(self) -> Iterator[str]:
        checks, modes = {row.check for row in self.results}, {row.mode for row in self.results}
        for what, named, run in (("check", self.named_checks, checks), ("mode", self.named_modes, modes)):
            yield from (
                f"the {what} {name} applies to none of these cases and builds" for name in named if name not in run
            )

    def exit_code(self) -> Exit:
        if self.merge_faults:
            return Exit.NOT_JUDGED
        if any(row.regression or (self.strict and row.is_stale) for row in self.results):
            return Exit.REGRESSION
        return Exit.NOT_JUDGED if any(self.obstacles()) or not self.results else Exit.GREEN


def in_order(rows: Iterable[Row], builds: Sequence[BuildRecord]) -> list[Row]:
    """Sorts rows by case, build, check, level and mode, however many processes or machines ran them."""
    numbers = {build.build: number for number, build in enumerate(builds)}
    levels = {level: number for number, level in enumerate((None, *Level))}
    return sorted(rows, key=lambda row: (row.case, numbers[row.build], row.check, levels[row.level], row.mode or ""))
