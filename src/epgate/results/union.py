"""Results that have no row in common, as those of one run."""

from collections.abc import Iterable, Sequence

import msgspec

from epgate.results.schema import CaseRecord, Corpus, Results, add_cases, in_order


def union(parts: Sequence[Results]) -> Results:
    builds = list({build.build: build for part in parts for build in part.builds}.values())
    machines = list(dict.fromkeys(machine for part in parts for machine in part.machines or [part.machine]))
    cases: dict[str, CaseRecord] = {}
    for part in parts:
        add_cases(cases, part.corpus.cases)
    return msgspec.structs.replace(
        parts[0],
        started=min(part.started for part in parts),
        seconds=round(sum(part.seconds for part in parts), 2),
        complete=all(part.complete for part in parts),
        interrupted=any(part.interrupted for part in parts),
        quick=any(part.quick for part in parts),
        from_corpus=_each_once(part.from_corpus for part in parts),
        named_checks=_each_once(part.named_checks for part in parts),
        named_modes=_each_once(part.named_modes for part in parts),
        problems=_each_once(part.problems for part in parts),
        merge_faults=[fault for part in parts for fault in part.merge_faults],
        shard=None,
        machines=machines if len(machines) > 1 else [],
        builds=builds,
        corpus=Corpus.of(cases),
        known_issues={name: issue for part in parts for name, issue in part.known_issues.items()},
        evidence={key: found for part in parts for key, found in part.evidence.items()},
        results=in_order((row for part in parts for row in part.results), builds),
    )


def _each_once(lists: Iterable[Sequence[str]]) -> list[str]:
    return list(dict.fromkeys(item for each in lists for item in each))
