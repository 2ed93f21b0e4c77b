"""The pages of the manual that are made from the corpus."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import onnx
from onnx import helper

from epgate.cases.case import Case
from epgate.cases.read import read_case
from epgate.cases.select import select_cases
from epgate.corpus.page_text import NO_REPORT, NOTICE, WORST_FIRST, escaped, how_it_shows, table
from epgate.corpus.unreported import unreported_pages
from epgate.known.file import checked_releases, load_issues
from epgate.known.issue import Expectation, IssueKind, KnownIssue
from epgate.model.graph import graphs_in
from epgate.recipes.left_out import LEFT_OUT
from epgate.reports.groups import grouped
from epgate.reports.text import spans_of

_PULL = "https://github.com/microsoft/onnxruntime/pull"
_NO_FAULTS = {
    IssueKind.MISSING_FEATURE: "Missing kernels and features",
    IssueKind.DELIBERATE: "Deliberate",
    IssueKind.HARDWARE: "Limits of the hardware",
}


def pages(corpus: Path) -> dict[str, str]:
    """The text of each page, by its path in the manual."""
    releases = checked_releases(corpus)
    cases = [read_case(folder) for folder in select_cases([corpus], "")]
    of_every_lane = load_issues([corpus], [])
    texts = {
        "bugs.md": "\n".join(_bugs(load_issues([corpus], [], []), releases)),
        "coverage.md": "\n".join(_coverage(cases)),
        "provider-faults.md": "\n".join(_provider_faults(of_every_lane)),
        **unreported_pages(of_every_lane, cases, releases),
    }
    return {f"generated/{name}": text for name, text in texts.items()}


def _provider_faults(issues: Sequence[KnownIssue]) -> Iterator[str]:
    yield from ("# The faults of the other lanes", "", NOTICE, "")
    yield "Their causes are model-labelled. `epgate known list --build LANE` gives the cases, and what is no fault."
    faults = (issue for issue in issues if issue.kind is IssueKind.FAULT and not _on_cpu(issue))
    for lane, own in sorted(grouped(faults, lambda issue: issue.expectations[0].lane).items()):
        worst_first = sorted(own, key=lambda issue: min(WORST_FIRST.index(e.outcome) for e in issue.expectations))
        rows = [
            [i.id, ", ".join(dict.fromkeys(map(how_it_shows, i.expectations))), escaped(i.reason)] for i in worst_first
        ]
        yield from ("", f"## {lane}", "")
        yield from table(["Issue", "Shows as", "Cause"], rows)
    yield ""


def _bugs(all_issues: Sequence[KnownIssue], releases: Sequence[str]) -> Iterator[str]:
    issues = [issue for issue in all_issues if _on_cpu(issue)]
    bugs = [issue for issue in issues if issue.kind is IssueKind.FAULT]
    alive = sum(releases[-1] in _releases_with(issue, releases) for issue in bugs)
    yield from ("# Which bug lives in which release", "", NOTICE, "")
    first, last = releases[0], releases[-1]
    yield (
        f"On the CPU provider, the corpus knows {len(bugs)} faults of the {len(releases)} releases from {first} to "
        f"{last}, and {alive} of them in {last}. Their causes are model-labelled, and so is what "
        "is no fault and stands apart at the end. "
        f"`epgate run --build {first}..{last} --strict` checks every range, and `epgate known list -k ID` "
        f"names an entry's cases. Those with [{NO_REPORT}](unreported.md) were searched for upstream. "
        "An empty last column means that it was not searched for, or that a similar report may be the same bug."
    )
    yield from _patch_releases(issues, releases)
    by_family: dict[str, list[KnownIssue]] = defaultdict(list)
    for issue in bugs:
        by_family[Path(issue.file).stem].append(issue)
    for kind, title in _NO_FAULTS.items():
        by_family[title] = [issue for issue in issues if issue.kind is kind]
    for family, members in by_family.items():
        yield from ("", f"## {family}", "")
        yield from table(["Issue", "Releases", "Shows as", "Cause", "Upstream"], [_row(i, releases) for i in members])
    yield ""


def _patch_releases(issues: Sequence[KnownIssue], releases: Sequence[str]) -> Iterator[str]:
    pairs = [(a, b) for a, b in itertools.pairwise(releases) if a.split(".")[:2] == b.split(".")[:2]]
    lives = {issue.id: _releases_with(issue, releases) for issue in issues}

    def only_in(one: str, other: str) -> str:
        return ", ".join(name for name, life in lives.items() if one in life and other not in life)

    rows = [[f"{old} → {new}", only_in(old, new), only_in(new, old)] for old, new in pairs]
    told = sum(any(row[1:]) for row in rows)
    yield from ("", "## Patch releases", "", f"The corpus tells apart {told} of these {len(pairs)} pairs.", "")
    yield from table(["Pair", "Ends", "Begins"], rows)


def _on_cpu(issue: KnownIssue) -> list[Expectation]:
    return [expectation for expectation in issue.expectations if expectation.lane == "cpu"]


def _releases_with(issue: KnownIssue, releases: Sequence[str]) -> list[str]:
    return [release for release in releases if any(e.shows_in(release) for e in _on_cpu(issue))]


def _row(issue: KnownIssue, releases: Sequence[str]) -> list[str]:
    expectations = _on_cpu(issue)
    ways = dict.fromkeys(map(how_it_shows, expectations))
    cpus = dict.fromkeys(" ".join(e.cpu) for e in expectations)
    where = spans_of(_releases_with(issue, releases), releases) + ("" if "" in cpus else f" ({'; '.join(cpus)})")
    fixes = [f"{_PULL}/{number}" for number in issue.fixed_by]
    links = [f"[{_link_text(url)}]({url})" for url in issue.upstream if url not in fixes]
    links += [f"fixed by [{_link_text(url)}]({url})" for url in fixes]
    return [issue.id, where, ", ".join(ways), escaped(issue.reason), NO_REPORT if issue.searched else ", ".join(links)]


def _link_text(url: str) -> str:
    number = re.search(r"github\.com/[^/]+/([^/]+)/\w+/(\d+)", url)
    return f"{number[1].removeprefix('onnxruntime')}#{number[2]}" if number else "report"


def _coverage(cases: Sequence[Case]) -> Iterator[str]:
    families: dict[str, list[Case]] = defaultdict(list)
    uses: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for case in cases:
        families[case.folder.name.partition("/")[0]].append(case)
        for op, opset, dtype in _uses(case.model):
            for kind, value in (("cases", case.folder.name), ("opsets", opset), ("types", dtype)):
                uses[op][kind].add(value)
    yield from ("# What the corpus covers", "", NOTICE, "", "## Families", "")
    counts = [
        [
            name,
            *(
                f"{sum(map(test, members)):,}"
                for test in (bool, _is_generated, _is_refused, _has_contract, _has_profiles)
            ),
        ]
        for name, members in {**families, "all": cases}.items()
    ]
    yield from table(
        ["Family", "Cases", "Generated", "To be refused", "With a contract", "With shape profiles"], counts
    )
    yield from ("", "## Ops", "", "An opset is the model's, and a type is that of the node's first input.", "")
    opsets = [str(number) for number in range(100)]
    rows = [
        [op, str(len(use["cases"])), spans_of(use["opsets"], opsets), ", ".join(sorted(use["types"] - {""}))]
        for op, use in sorted(uses.items())
    ]
    yield from table(["Op", "Cases", "Opsets", "Types"], rows)
    yield from ("", "## Ops without a table", "")
    yield from table(["Op", "Why"], [[f"`{op}`", reason] for op, reason in LEFT_OUT.items()])
    yield ""


def _is_generated(case: Case) -> bool:
    return case.folder.generated


def _is_refused(case: Case) -> bool:
    return case.metadata.refused


def _has_contract(case: Case) -> bool:
    return any(contract.lane == "cpu" for contract in case.metadata.rewrites)


def _has_profiles(case: Case) -> bool:
    return bool(case.metadata.profiles)


def _uses(model: onnx.ModelProto) -> Iterator[tuple[str, str, str]]:
    opsets = {opset.domain: str(opset.version) for opset in model.opset_import}
    graphs = list(graphs_in(onnx.shape_inference.infer_shapes(model).graph))
    types = {v.name: v.type.tensor_type.elem_type for g in graphs for v in (*g.input, *g.value_info, *g.output)}
    types |= {tensor.name: tensor.data_type for graph in graphs for tensor in graph.initializer}
    for node in (node for graph in graphs for node in graph.node):
        element = types.get([*node.input, *node.output][0])
        dtype = helper.tensor_dtype_to_np_dtype(element).name.replace("object", "string") if element else ""
        yield f"{node.domain}.{node.op_type}".lstrip("."), opsets[node.domain], dtype
