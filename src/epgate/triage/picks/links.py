"""Which cases speak of which pull requests, whether or not the run had them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec

from epgate.cases.case import CaseFolder
from epgate.cases.discover import CORPUS_MARKER
from epgate.cases.generated import generated_metadata
from epgate.cases.metadata import Guard, Metadata, read_metadata
from epgate.cases.select import select
from epgate.common import bundled
from epgate.common.errors import FileError
from epgate.config.project import load_project
from epgate.known.file import load_issues
from epgate.known.issue import Expectation, KnownIssue
from epgate.results.schema import Results


@dataclass(frozen=True)
class Link:
    """One way in which one case speaks of a pull request."""

    case: str
    lane: str = ""
    """Empty if any will do."""
    check: str = ""
    claims_a_fix: bool = True
    issue: str | None = None
    expectation: Expectation | None = None


@dataclass(frozen=True)
class _Entry:
    name: str
    path: str
    corpus: str | None
    fixed_by: frozenset[int]
    guards: tuple[Guard, ...]


class Catalog:
    """The cases of a run, those around them that it left out, and the known issues of every lane."""

    def __init__(
        self, results: Results, paths: Sequence[Path], known: Sequence[Path], config: Path | None = None
    ) -> None:
        records = results.corpus.cases
        homes = {home: _on_this_machine(home) for home in {record.corpus for record in records.values()} if home}
        self.corpora = sorted(set(homes.values()))
        self.issues = load_issues(self.corpora, known)
        places = {row.case: row.path for row in results.results}
        names = {path: name for name, path in places.items()}
        own = [folder for folder in load_project(config).cases if folder.is_dir() and any(folder.iterdir())]
        around = [folder for tops in (self.corpora, own, paths) if tops for folder in select(tops, "", config).cases]
        self._cases = {entry.name: entry for entry in _entries(around, names)}
        for name, record in records.items():
            on_disk = self._cases.get(name, _Entry(name, "", None, frozenset(), ()))
            corpus = str(homes[record.corpus]) if record.corpus else None
            fixed_by, guards = on_disk.fixed_by | {*record.fixed_by}, on_disk.guards or record.guards
            self._cases[name] = _Entry(name, places.get(name, ""), corpus, fixed_by, guards)

    def links_to(self, pr: int) -> list[Link]:
        """A run of other cases than the bundled ones still learns that those have a link."""
        links = list(_links(pr, self._cases.values(), self.issues))
        if links or bundled.CORPUS in self.corpora:
            return links
        cases, issues = self._bundled
        return list(_links(pr, (case for case in cases if case.name not in self._cases), issues))

    def fixes_of(self, case: str) -> tuple[int, ...]:
        """The pull requests that a case says fixed it, on whichever lane."""
        entry = self._cases.get(case)
        return tuple(sorted(entry.fixed_by - {guard.pr for guard in entry.guards})) if entry else ()

    @cached_property
    def _bundled(self) -> tuple[list[_Entry], list[KnownIssue]]:
        return list(_entries(select([bundled.CORPUS], "").cases, {})), load_issues([bundled.CORPUS], [])


def _on_this_machine(corpus: str) -> Path:
    """Stored results may come from a machine that has the corpus elsewhere."""
    return Path(corpus) if (Path(corpus) / CORPUS_MARKER).is_file() else bundled.CORPUS


def _entries(folders: Sequence[CaseFolder], names: dict[str, str]) -> Iterator[_Entry]:
    """`names` has what the run called the cases at these paths."""
    generated = generated_metadata(folders)
    for folder in {folder.path: folder for folder in folders}.values():
        try:
            file = folder.metadata_file
            stated = generated.get(folder) or (read_metadata(file) if file else Metadata())
        except FileError:  # the run reports it, if it was selected
            stated = Metadata()
        path, corpus = str(folder.path), str(folder.corpus) if folder.corpus else None
        yield _Entry(names.get(path, folder.name), path, corpus, frozenset(stated.fixed_by), stated.guards)


def _links(pr: int, cases: Iterable[_Entry], issues: Sequence[KnownIssue]) -> Iterator[Link]:
    expected = [(issue, way) for issue in issues if pr in issue.fixed_by for way in issue.expectations]
    for case in cases:
        guards = [guard for guard in case.guards if guard.pr == pr]
        yield from (Link(case.name, guard.lane, guard.check, pr in case.fixed_by) for guard in guards)
        if pr in case.fixed_by and not guards:
            yield Link(case.name)
        for issue, way in expected:
            if issue.corpus in (None, case.corpus) and way.names(case.name, None if issue.corpus else case.path):
                yield Link(case.name, way.lane, way.check, issue=issue.id, expectation=way)


def on_any_release(expectation: Expectation) -> Expectation:
    return msgspec.structs.replace(expectation, versions="")
