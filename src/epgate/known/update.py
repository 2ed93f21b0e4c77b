"""Edits files of known issues to match a run, keeping their comments and their layout."""

import itertools
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec
import tomlkit
from tomlkit.items import Table

from epgate.cases.discover import CORPUS_MARKER
from epgate.common import bundled
from epgate.common.errors import FileError
from epgate.common.files import read_text, write_atomically
from epgate.known.file import CORPUS_FOLDER, LIMIT, default_files, file_for_new_issues, load_issues
from epgate.known.issue import Expectation, KnownIssue
from epgate.known.propose import Proposal, closed_ranges, proposals
from epgate.results.schema import Results

_DEFAULTS = {entry.name: entry.default for entry in msgspec.structs.fields(Expectation)}
_LONGEST_COMMENT = 300


@dataclass
class Update:
    added: list[tuple[str, Path]] = field(default_factory=list)
    need_reasons: list[tuple[str, Path]] = field(default_factory=list)
    closed: list[tuple[str, str]] = field(default_factory=list)


def update_issues(results: Results, target: Path | None, config: Path | None = None) -> Update:
    """New entries go to `target`. Without one, they go to the case's own corpus, or else to the user's file."""
    corpora = sorted({Path(case.corpus) for case in results.corpus.cases.values() if case.corpus})
    issues = load_issues(corpora, [file for file in ([target] if target else default_files(config)) if file.exists()])
    update, texts = Update(), _Texts()
    for issue, position, versions in closed_ranges(results, issues):
        if issue.corpus is None or (target is None and _is_editable(Path(issue.corpus))):
            number = [other.id for other in issues if other.file == issue.file].index(issue.id)
            file = Path(issue.file)
            texts[file] = _with_range(texts[file], number, position, versions, issue.expectations)
            update.closed.append((issue.id, versions))
    taken = {issue.id for issue in issues}
    for proposal in proposals(results, issues):
        file = target or _home_of(proposal, results) or file_for_new_issues(config)
        if extended := _with_more_cases(texts[file], proposal, issues):
            texts[file] = extended
            update.added.append((proposal.name, file))
            continue
        numbered = (f"{proposal.name}-{n}" for n in itertools.count(2))
        name = next(name for name in itertools.chain([proposal.name], numbered) if name not in taken)
        taken.add(name)
        texts[file] = _with_entry(texts[file], name, proposal, file)
        (update.added if proposal.reason else update.need_reasons).append((name, file))
    for file, text in texts.items():
        has_crlf = file.exists() and "\r\n" in read_text(file, LIMIT, keep_line_ends=True)
        write_atomically(file, text.replace("\n", "\r\n" if has_crlf else "\n").encode())
    return update


class _Texts(dict[Path, str]):
    def __missing__(self, file: Path) -> str:
        return read_text(file, LIMIT) if file.exists() else ""


def _is_editable(corpus: Path) -> bool:
    """Whether a corpus may be edited. In an installed package, an upgrade would undo the edit."""
    return (corpus / CORPUS_MARKER).is_file() and not (bundled.IS_INSTALLED and corpus == bundled.CORPUS)


def _home_of(proposal: Proposal, results: Results) -> Path | None:
    record = results.corpus.cases.get(proposal.example.case)
    if record is None or record.corpus is None or not _is_editable(Path(record.corpus)):
        return None
    lane = proposal.expectations[0].lane
    kind = "failures" if proposal.example.outcome.is_failure else proposal.example.outcome
    stem = proposal.example.case.partition("/")[0] if lane == "cpu" else f"{lane}/{kind}"
    return Path(record.corpus) / CORPUS_FOLDER / f"{stem}.toml"


def _with_more_cases(text: str, proposal: Proposal, issues: Sequence[KnownIssue]) -> str | None:
    """Adds the proposal's cases to the entry that an update wrote, unless a person has edited that since."""
    issue = next((issue for issue in issues if (issue.id, issue.reason) == (proposal.name, proposal.reason)), None)
    if issue is None or not proposal.reason:
        return None
    cases: dict[Expectation, tuple[str, ...]] = {}
    for expectation in (*issue.expectations, *proposal.expectations):
        kind = msgspec.structs.replace(expectation, cases=("*",))
        cases[kind] = (*cases.get(kind, ()), *expectation.cases)
    merged = [msgspec.structs.replace(kind, cases=tuple(sorted(set(names)))) for kind, names in cases.items()]
    old, new = (
        _entry("issue", issue.id, replace(proposal, expectations=each)) for each in (issue.expectations, merged)
    )
    before, found, after = text.partition(old)
    is_whole = found and (not after.strip() or after.lstrip().startswith("[[issue]]"))
    return before + new + after if is_whole else None


def _with_entry(text: str, name: str, proposal: Proposal, file: Path) -> str:
    heading = _key(tomllib.loads(text), "issue")
    longer = f"{text.rstrip()}\n\n{_entry(heading, name, proposal)}".lstrip()
    try:
        tomllib.loads(longer)
    except tomllib.TOMLDecodeError:
        raise FileError(file, f"cannot take another entry until each of its own begins with [[{heading}]]") from None
    return longer


def _entry(heading: str, name: str, proposal: Proposal) -> str:
    first, *others = map(msgspec.to_builtins, proposal.expectations)
    text = f"[[{heading}]]\n"
    if not proposal.reason:
        seen = "".join(c if c.isprintable() else " " for c in proposal.example.detail[:_LONGEST_COMMENT])
        text += f"# Write the reason, or the gate will not accept this entry. Seen: {seen}\n"
    text += _keys(
        {"id": name, "reason": proposal.reason, **first}, msgspec.to_builtins({"levels": _DEFAULTS["levels"]})
    )
    return text + "".join(f"\n[[{heading}.also]]\n{_keys(other, first)}" for other in others)


def _keys(values: dict[str, Any], inherited: dict[str, Any]) -> str:
    table = tomlkit.document()
    for key, value in values.items():
        if value != inherited.get(key, _DEFAULTS.get(key)):
            is_long = key == "cases" and len(value) > 1
            table[key] = tomlkit.item(list(value)).multiline(True) if is_long else value
    return tomlkit.dumps(table)


def _with_range(text: str, number: int, position: int, versions: str, expectations: Sequence[Expectation]) -> str:
    document = tomlkit.parse(text)
    issue = _tables_under(document, "issue")[number]
    tables = [issue, *_tables_under(issue, "also")]
    if position == 0:  # the others inherit the first one's range, and must keep the one that they had
        for table, expectation in zip(tables[1:], expectations[1:], strict=True):
            table.setdefault(_key(table, "versions"), expectation.versions)
    tables[position][_key(tables[position], "versions")] = versions
    return tomlkit.dumps(document)


def _tables_under(parent: Any, key: str) -> list[Table]:
    found = parent.get(_key(parent, key), [])
    return list(found) if isinstance(found, list) else [found]


def _key(table: Any, key: str) -> str:
    """The key as the file spells it."""
    return next((str(typed) for typed in table if typed.strip().lower() == key), key)
