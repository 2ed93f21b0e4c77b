"""`epgate known update`: brings files of known issues and their records in line with a run."""

import itertools
import os
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace
from packaging.version import Version

from epgate.cases.discover import CORPUS_MARKER
from epgate.cases.select import Generated, select
from epgate.common import bundled
from epgate.common.files import read_text, write_atomically
from epgate.common.versions import in_range, release_of
from epgate.common.vocabulary import Level, Outcome
from epgate.known import not_taken
from epgate.known.editing import with_entry, with_more_cases, with_range, without_entry
from epgate.known.file import CORPUS_FOLDER, LIMIT, default_files, file_for_new_issues, load_issues
from epgate.known.fit import Claim, signature_of
from epgate.known.issue import IssueKind, KnownIssue
from epgate.known.matching import KnownIssues, covering
from epgate.known.propose import Proposal, closed_ranges, proposals
from epgate.known.record import read_record, record_of, text_of
from epgate.known.recording import Recording
from epgate.known.sorting import Sorted, Sorter, case_of, name_in, note, platforms_of
from epgate.results.schema import BuildRecord, Results, Row


@dataclass
class Update:
    rows: Sorted
    added: list[tuple[str, Path]] = field(default_factory=list)
    need_reasons: list[tuple[str, Path]] = field(default_factory=list)
    rewritten: list[tuple[str, Path]] = field(default_factory=list)
    closed: list[tuple[str, str]] = field(default_factory=list)


def update_issues(results: Results, target: Path | None, config: Path | None = None, *, anew: bool = False) -> Update:
    """New entries go to `target`. Without one, they go to the case's own corpus, or else to the user's file.

    With `anew`, a failure replaces the one that is recorded in its place.
    """
    corpora = sorted({Path(case.corpus) for case in results.corpus.cases.values() if case.corpus})
    own = [file for file in ([target] if target else default_files(config)) if file.exists()]
    # A file of a corpus stays the corpus's when it is the target.
    issues = load_issues(corpora, [file for file in own if not _corpus_with(file, corpora)])
    edits = _Edits(results, issues, target)
    update = Update(Sorter(results, issues, edits.recording_of, anew=anew).sort())
    for issue, position, versions in closed_ranges(results, issues):
        if edits.may_edit(issue):
            edits.close(issue, position, versions)
            update.closed.append((issue.id, versions))
    for build, rows in _of_each_provider(results, issues):
        file = target or _home_of(rows[0], build.lane, "fallback", results) or file_for_new_issues(config)
        if not edits.applies_not_taken(build):
            continue
        if changed := edits.note_not_taken(build, rows, file):
            update.rewritten.append((not_taken.id_for(build.lane), changed))
        noted = {(row.case, row.level) for row in rows if row.outcome is Outcome.FALLBACK}
        update.rows.new = [
            r
            for r in update.rows.new
            if r.outcome is not Outcome.FALLBACK or r.build != build.build or (r.case, r.level) not in noted
        ]
    for proposal in proposals(results, update.rows.new):
        example = proposal.rows[0]
        kind = "failures" if example.outcome.is_failure else example.outcome
        file = target or _home_of(example, proposal.expectations[0].lane, kind, results) or file_for_new_issues(config)
        name = edits.add(proposal, file, _corpus_with(file, corpora))
        (update.added if proposal.reason else update.need_reasons).append((name, file))
    edits.write()
    return update


def _of_each_provider(results: Results, issues: Sequence[KnownIssue]) -> Iterator[tuple[BuildRecord, list[Row]]]:
    """The rows of a corpus that say what a lane takes. If several builds of a lane ran, the cases are named instead."""
    known, platforms = KnownIssues(issues), platforms_of(results)
    for build in results.builds:
        own = not_taken.id_for(build.lane)

        def is_another_entrys(row: Row) -> bool:
            claims = known.claims(row, case_of(row, results).corpus, platforms[row.build])
            return covering(claim for claim in claims if claim.issue.id != own) is not None  # noqa: B023

        rows = [row for row in results.results if (row.build, row.check) == (build.build, "outputs") and row.subject]
        rows = [row for row in rows if not (row.outcome is Outcome.FALLBACK and is_another_entrys(row))]
        if rows and [each.lane for each in results.builds].count(build.lane) == 1:
            yield build, rows


class _Edits:
    """The texts and the records of the files, until all are written at the end."""

    def __init__(self, results: Results, issues: Sequence[KnownIssue], target: Path | None) -> None:
        self._results, self._issues, self._target = results, issues, target
        self._platforms = platforms_of(results)
        self._names = {issue.id for issue in issues}
        self._texts: dict[Path, str] = {}
        self._recordings: dict[Path, Recording] = {}
        self._files = {file: _whole(Path(file)) for file in {issue.file for issue in issues}}

    def may_edit(self, issue: KnownIssue) -> bool:
        if self._target:
            return self._files[issue.file] == _whole(self._target)
        return issue.corpus is None or _is_editable(Path(issue.corpus))

    def recording_of(self, issue: KnownIssue) -> Recording | None:
        return self._recording(self._files[issue.file]) if self.may_edit(issue) else None

    def close(self, issue: KnownIssue, position: int, versions: str) -> None:
        file = self._files[issue.file]
        number = self._issues_in(file).index(issue)
        self._texts[file] = with_range(self._text(file), number, position, versions, issue.expectations)

    def add(self, proposal: Proposal, named: Path, corpus: Path | None) -> str:
        """Drafts an entry, or adds the cases to the one that an update wrote for this cause. Returns its id."""
        file, draft = _whole(named), self._draft(proposal, named, corpus)
        earlier = next((i for i in self._issues_in(file) if (i.id, i.reason) == (draft.id, draft.reason)), None)
        if earlier and draft.reason and (text := with_more_cases(self._text(file), earlier, draft.expectations)):
            draft = replace(draft, recorded=earlier.recorded)
        else:
            numbered = itertools.chain([draft.id], (f"{draft.id}-{n}" for n in itertools.count(2)))
            draft = replace(draft, id=next(name for name in numbered if name not in self._names))
            text = with_entry(self._text(file), draft, proposal.rows[0].detail)
        self._names.add(draft.id)
        self._texts[file] = text
        for row in proposal.rows if draft.recorded else ():
            in_corpus = case_of(row, self._results).corpus is not None
            note(self._recording(file), Claim(draft, draft.expectations[0], row, self._platforms[row.build], in_corpus))
        return draft.id

    def applies_not_taken(self, build: BuildRecord) -> bool:
        """Whether the lane's entry is about this version, if it has one. An earlier version takes other things."""
        entries = (issue for issue in self._issues if issue.id == not_taken.id_for(build.lane) and self.may_edit(issue))
        return all(in_range(build.version, issue.expectations[0].versions) for issue in entries)

    def note_not_taken(self, build: BuildRecord, rows: Sequence[Row], named: Path) -> Path | None:
        """Writes the lane's entry anew, in the file that has it or in the named one. Returns it if it changed."""
        old = next((i for i in self._issues if i.id == not_taken.id_for(build.lane) and self.may_edit(i)), None)
        file, corpus = self._files[old.file] if old else _whole(named), case_of(rows[0], self._results).corpus
        committed = {case.name for case in select([Path(corpus or "")], "", generated=Generated.NONE).cases}
        is_whole = committed <= self._results.corpus.cases.keys() and len({row.level for row in rows}) == len(Level)
        versions = old.expectations[0].versions if old else f">={release_of(build.version)}"
        new = not_taken.updated(old, rows, build.lane, versions, str(file), is_whole=is_whole and not build.extends)
        before = self._text(file)
        text = without_entry(before, self._issues_in(file).index(old)) if old else before
        text = with_entry(text, new, "") if new else text
        if tomllib.loads(text) == tomllib.loads(before):
            return None
        self._texts[file] = text
        return file

    def write(self) -> None:
        """Writes the records first, so that no entry is ever without its own."""
        releases: dict[str, set[Version]] = defaultdict(set)
        for platform in self._platforms.values():
            for lane in platform.lanes:
                releases[lane].add(release_of(platform.version))
        records = {record_of(file): text_of(each.finished(releases)) for file, each in self._recordings.items()}
        for file, text in (records | self._texts).items():
            before = read_text(file, 4 * LIMIT, keep_line_ends=True) if file.exists() else ""
            if (after := text.replace("\n", "\r\n" if "\r\n" in before else "\n")) != before:
                write_atomically(file, after.encode())

    def _draft(self, proposal: Proposal, file: Path, corpus: Path | None) -> KnownIssue:
        """The entry for a proposal, which names each case so that no other case has the name."""
        folder = "" if corpus else str(_whole(file).parent)
        names = {
            row.case: name_in(folder, row, in_corpus=bool(corpus or case_of(row, self._results).corpus))
            for row in proposal.rows
        }
        expectations = tuple(
            replace(each, cases=tuple(names[case] for case in each.cases), folder=folder)
            for each in proposal.expectations
        )
        example = proposal.rows[0]
        return KnownIssue(
            id=proposal.name,
            reason=proposal.reason,
            kind=IssueKind.usual_for({example.outcome}),
            # In a corpus, the names say all there is to say of a missing kernel or a fallback.
            recorded=(example.outcome.is_failure or not corpus) and all(map(signature_of, proposal.rows)),
            expectations=expectations,
            file=str(file),
        )

    def _issues_in(self, file: Path) -> list[KnownIssue]:
        return [issue for issue in self._issues if self._files[issue.file] == file]

    def _text(self, file: Path) -> str:
        if file in self._texts:
            return self._texts[file]
        return read_text(file, LIMIT) if file.exists() else ""

    def _recording(self, file: Path) -> Recording:
        if file not in self._recordings:
            self._recordings[file] = Recording(read_record(file), self._issues_in(file))
        return self._recordings[file]


def _whole(file: Path) -> Path:
    return Path(os.path.abspath(file))  # noqa: PTH100


def _corpus_with(file: Path, corpora: Sequence[Path]) -> Path | None:
    """The corpus that has the file among its known issues, if any."""
    return next((each for each in corpora if (each / CORPUS_FOLDER).resolve() in file.resolve().parents), None)


def _is_editable(corpus: Path) -> bool:
    """Whether a corpus may be edited. In an installed package, an upgrade would undo the edit."""
    return (corpus / CORPUS_MARKER).is_file() and not (bundled.IS_INSTALLED and corpus == bundled.CORPUS)


def _home_of(example: Row, lane: str, kind: str, results: Results) -> Path | None:
    corpus = case_of(example, results).corpus
    if corpus is None or not _is_editable(Path(corpus)):
        return None
    stem = example.case.partition("/")[0] if lane == "cpu" else f"{lane}/{kind}"
    return Path(corpus) / CORPUS_FOLDER / f"{stem}.toml"
