"""The pages on the bugs for which no upstream report was found, each with its smallest model."""

import math
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from epgate.builds.lanes import DEFAULT_LANE
from epgate.cases.case import Case
from epgate.common.errors import FileError
from epgate.common.vocabulary import Level, Outcome
from epgate.corpus.page_text import NO_REPORT, NOTICE, WORST_FIRST, escaped, how_it_shows, table
from epgate.known.file import CORPUS_FOLDER
from epgate.known.issue import Expectation, IssueKind, KnownIssue
from epgate.model.graph import graphs_in
from epgate.model.text import graph_lines
from epgate.reports.text import spans_of
from epgate.tensors.values import tensors_in

_LINES_SHOWN = 40
_METHOD = f"""\
- **The search** was by meaning, in a stored copy of public GitHub issues and pull requests, with the op or the
  optimizer and the symptom as the query. The copy may be incomplete or behind, and a report in other words can be
  missed. So "{NO_REPORT}" does not mean that there is none: search again before you file one.
- **The causes** are model-labelled, and so is the judgement that no result was the same bug. Upstream has confirmed
  none of them, and may hold some to be by design.
- **The model** is the smallest of the entry's cases, by nodes and then by data, among those that fail on the newest
  release that has the bug, and on any CPU if there are such. Long constants and the bodies of subgraphs are left out;
  `epgate corpus show CASE` prints the bodies, the inputs and the goldens.

A fault is listed when its [known issue](../known-issues.md#format) has `searched = true`. [Bugs](bugs.md) also has
those of the CPU provider that have a report, may have one, or were not searched for."""


@dataclass(frozen=True)
class _Bug:
    issue: KnownIssue
    case: Case
    way: Expectation
    """How the issue shows on that case."""
    releases: str
    build: str

    @property
    def family(self) -> str:
        """The family of its page. The CPU's files are named after families, and a lane's after outcomes."""
        file = Path(self.issue.file)
        return file.stem if file.parent.name == CORPUS_FOLDER else self.case.folder.name.partition("/")[0]

    @property
    def page(self) -> str:
        return f"unreported/{self.way.lane}-{self.family}.md"


def unreported_pages(issues: Sequence[KnownIssue], cases: Sequence[Case], releases: Sequence[str]) -> dict[str, str]:
    """An index, and a page for each lane and family."""
    bugs = sorted(
        (_bug(issue, cases, releases) for issue in issues if issue.searched and issue.kind is IssueKind.FAULT),
        key=lambda b: (b.way.lane != DEFAULT_LANE, b.way.lane, WORST_FIRST.index(b.way.outcome), b.family, b.issue.id),
    )
    by_page: dict[str, list[_Bug]] = defaultdict(list)
    for bug in bugs:
        by_page[bug.page].append(bug)
    lines = {"unreported.md": _index(bugs), **{name: _page(members) for name, members in sorted(by_page.items())}}
    return {name: "\n".join(page) + "\n" for name, page in lines.items()}


def _bug(issue: KnownIssue, cases: Sequence[Case], releases: Sequence[str]) -> _Bug:
    lane = issue.expectations[0].lane
    ways = [way for way in issue.expectations if way.lane == lane]
    # Other lanes have releases of their own, which the corpus does not list.
    life = [r for r in releases if lane == DEFAULT_LANE and any(way.shows_in(r) for way in ways)]
    current = [way for way in ways if not life or way.shows_in(life[-1])]
    shown = [(way, case) for way in current for case in cases if way.names(case.folder.name)]
    if not shown:
        raise FileError(Path(issue.file), f"the issue {issue.id!r} names no case of the corpus")
    way, case = min(shown, key=lambda pair: (*_remoteness(pair[0]), *_size(pair[1]), pair[1].folder.name))
    if life:
        return _Bug(issue, case, way, spans_of(life, releases), build=life[-1])
    return _Bug(issue, case, way, way.versions or "all", build=lane)


def _remoteness(way: Expectation) -> tuple[bool, bool]:
    """A missing kernel shows less of a bug than a failure does, and a failure on some CPUs is harder to repeat."""
    return way.outcome in (Outcome.UNSUPPORTED, Outcome.FALLBACK), bool(way.cpu)


def _size(case: Case) -> tuple[int, int]:
    """Its nodes, and the elements of its constants and inputs."""
    graphs = list(graphs_in(case.model.graph))
    constants = sum(math.prod(tensor.dims) for graph in graphs for tensor in graph.initializer)
    inputs = sum(tensor.size for data_set in case.data_sets for tensor in tensors_in(data_set.inputs))
    return sum(len(graph.node) for graph in graphs), constants + inputs


def _index(bugs: Sequence[_Bug]) -> Iterator[str]:
    yield from (f"# Bugs with {NO_REPORT}", "", NOTICE, "")
    yield f"epgate found the faults of these {len(bugs)} entries, and a search upstream found no report of them."
    yield from ("Each links to its smallest model. Crashes and wrong values come first.", "", _METHOD)
    for lane in dict.fromkeys(bug.way.lane for bug in bugs):
        links = ((f"[{b.issue.id}]({b.page}#{b.issue.id})", b) for b in bugs if b.way.lane == lane)
        rows = [
            [link, b.family, how_it_shows(b.way), escaped(b.releases), escaped(b.issue.reason)] for link, b in links
        ]
        yield from ("", f"## {lane}", "")
        yield from table(["Issue", "Family", "Shows as", "Releases", "Cause"], rows)


def _page(bugs: Sequence[_Bug]) -> Iterator[str]:
    yield from (f"# Bugs with {NO_REPORT}: {bugs[0].family} on {bugs[0].way.lane}", "")
    yield f"{NOTICE} The causes are model-labelled; [the index](../unreported.md) says what was searched."
    for bug in bugs:
        yield from _entry(bug)


def _entry(bug: _Bug) -> Iterator[str]:
    way, name = bug.way, bug.case.folder.name
    levels = "all four" if set(way.levels) == set(Level) else ", ".join(way.levels)
    outcome = how_it_shows(way) + (", not on every run" if way.intermittent else "")
    releases = escaped(bug.releases) + (f" ({' '.join(way.cpu)})" if way.cpu else "")
    link = f"[{name}](../../../corpus/{quote(name)})"
    row = [outcome, releases, levels, NO_REPORT, name if bug.case.folder.generated else link]
    yield from ("", f"## {bug.issue.id}", "", escaped(bug.issue.reason), "")
    yield from table(["Shows as", "Releases", "Levels", "Upstream", "Smallest case"], [row])
    yield from ("", "```text", *_model_lines(bug.case), "```")
    yield from ("", "```console", shlex.join(["epgate", "explain", name, "--build", bug.build]), "```")


def _model_lines(case: Case) -> list[str]:
    opsets = ", ".join(f"{opset.domain} {opset.version}".strip() for opset in case.model.opset_import)
    lines = [f"opset {opsets}", *graph_lines(case.model.graph)]
    if len(lines) > _LINES_SHOWN + 1:
        return [*lines[:_LINES_SHOWN], f"... and {len(lines) - _LINES_SHOWN} more lines"]
    return lines
