"""Puts results files together: the shards of a run, or runs of other builds or other cases."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from epgate.common.errors import FileError
from epgate.results.changes import Comparison, Finding, in_report_order, nothing_compared
from epgate.results.comparison_file import comparison_in
from epgate.results.drift import Sameness
from epgate.results.file import read_document, results_in
from epgate.results.schema import BuildRecord, Results
from epgate.results.union import union

_NUMBERS_SHOWN = 10


@dataclass(frozen=True)
class _Part:
    path: Path
    results: Results
    comparison: Comparison | None

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(build.build for build in self.results.builds)


def results_files(paths: Sequence[Path], but: Path | None = None) -> list[Path]:
    """The files that the paths name. A folder, such as a job's artifacts, stands for the `.json` files in it."""
    found = []
    for path in paths:
        inside = [f for f in sorted(path.rglob("*.json")) if not but or f.resolve() != but.resolve()]
        if os.path.isdir(path) and not inside:  # noqa: PTH112 - this one never raises
            raise FileError(path, "holds no .json file")
        found += inside or [path]
    return found


def merge_files(paths: Sequence[Path]) -> Results | Comparison:
    """Merges results files. One that does not fit is left out and named in `merge_faults`, for the reports."""
    parts: list[_Part] = []
    faults: list[str] = []
    seen: dict[object, Path] = {}
    for part in map(_read, paths):
        if objection := _objection(part, parts) or _overlap(part, seen):
            faults.append(f"{part.path} was left out: {objection}")
        else:
            parts.append(part)
    if len(paths) == 1 and not parts[0].results.shard:
        return parts[0].comparison or parts[0].results
    faults += _gaps(parts)
    results = union(
        [part.results for part in sorted(parts, key=lambda p: p.results.shard.index if p.results.shard else 0)]
    )
    results.merge_faults += faults
    results.complete &= not faults
    comparisons = [part.comparison for part in parts if part.comparison]
    return _merged_comparison(comparisons, results) if comparisons else results


def _read(path: Path) -> _Part:
    document = read_document(path)
    comparison = comparison_in(document, path)
    return _Part(path, comparison.results if comparison else results_in(document, path), comparison)


def _objection(part: _Part, others: Sequence[_Part]) -> str | None:
    shard = part.results.shard
    for other in others:
        if (part.comparison or other.comparison) and not (
            part.comparison and other.comparison and shard and other.results.shard and part.labels == other.labels
        ):
            return f"a comparison merges only with its own shards, and {other.path} is not of this one"
        if part.results.strict != other.results.strict:
            return f"only one of it and {other.path} ran with --strict"
        theirs = {build.build: _identity(build) for build in other.results.builds}
        for build in part.results.builds:
            if theirs.get(build.build, _identity(build)) != _identity(build):
                return f"its {build.build} is another build than that of {other.path}"
        for name in part.results.corpus.cases.keys() & other.results.corpus.cases.keys():
            if part.results.corpus.cases[name].differs_from(other.results.corpus.cases[name]):
                return f"its case {name} is another than that of {other.path}"
        if shard and (twin := other.results.shard) and part.labels == other.labels:
            differing = [what for what in shard.run if shard.run[what] != twin.run.get(what)]
            if differing := differing + ["number of shards"] * (shard.count != twin.count):
                return f"it is a shard of another run than {other.path}, which differs in its {' and '.join(differing)}"
            if shard.index == twin.index:
                return f"it repeats shard {shard.index}/{shard.count}, which is {other.path}"
    return None


def _identity(build: BuildRecord) -> object:
    return build.lane, build.version, build.sha256, build.provider, build.options


def _overlap(part: _Part, seen: dict[object, Path]) -> str | None:
    keys = [(row.key, row.build) for row in part.results.results]
    if repeated := next((key for key in keys if key in seen), None):
        return f"it repeats {repeated[0].case} on {repeated[1]}, which {seen[repeated]} has"
    seen.update(dict.fromkeys(keys, part.path))
    return None


def _gaps(parts: Sequence[_Part]) -> Iterator[str]:
    present: dict[tuple[tuple[str, ...], int], set[int]] = defaultdict(set)
    for part in parts:
        shard = part.results.shard
        if not part.results.complete or (shard and shard.rows != len(part.results.results)):
            yield f"{part.path} is incomplete"
        if shard:
            present[part.labels, shard.count].add(shard.index)
    for (labels, count), indices in present.items():
        if missing := [f"{index}/{count}" for index in range(1, count + 1) if index not in indices]:
            listed = ", ".join(missing[:_NUMBERS_SHOWN]) + (", ..." if len(missing) > _NUMBERS_SHOWN else "")
            of = f" of {', '.join(labels)}" if len(present) > 1 else ""
            yield f"the shards {listed}{of} are missing" if missing[1:] else f"the shard {listed}{of} is missing"


def _merged_comparison(parts: Sequence[Comparison], results: Results) -> Comparison:
    findings: dict[object, Finding] = {}
    for finding in (finding for part in parts for finding in part.findings):
        twin = findings.get(key := (finding.change, finding.accepted, finding.title, finding.reason))
        findings[key] = (
            replace(finding, rows=sorted([*twin.rows, *finding.rows], key=lambda r: r.case)) if twin else finding
        )
    unknown: dict[str, list[str]] = defaultdict(list)
    for why, cases in (item for part in parts for item in part.sameness.unknown.items()):
        unknown[why] += cases
    # What a shard's rows lack, another's may have.
    own = [o for part in parts for o in part.obstacles if o not in _obstacles_in(part.results, part)]
    return replace(
        parts[0],
        results=results,
        changes=sorted((row for part in parts for row in part.changes), key=lambda row: row.case),
        findings=in_report_order(findings.values()),
        lost_kernels=list({repr(kernel): kernel for part in parts for kernel in part.lost_kernels}.values()),
        drift=sorted((row for part in parts for row in part.drift), key=lambda row: row.case),
        sameness=Sameness(sum(part.sameness.identical for part in parts), dict(unknown)),
        compared=sum(part.compared for part in parts),
        notes=list(dict.fromkeys(note for part in parts for note in part.notes)),
        unused=[name for name in parts[0].unused if all(name in part.unused for part in parts)],
        obstacles=list(dict.fromkeys([*_obstacles_in(results, parts[0]), *own])),
    )


def _obstacles_in(results: Results, comparison: Comparison) -> list[str]:
    return list(results.obstacles(each_build=False)) or nothing_compared(results, comparison.base, comparison.candidate)
