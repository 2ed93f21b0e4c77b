"""Reads a list of picks, in whatever form a release manager has it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from epgate.common.errors import FileError
from epgate.common.files import MIB, read_text
from epgate.results.picks import LeftOut
from epgate.triage.picks.references import COMMIT, QUERY, REPOSITORY, references_in
from epgate.triage.picks.wording import EXCLUDED, heading_excludes, read_line

LIMIT = 1 * MIB
_LONGEST_LINE = 20_000
_LINES_OF_A_LINK = 4
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_A_COMMIT = re.compile(r"[\s*|`-]*([0-9a-f]{7,40})\b")
_LONGEST_TITLE = 300
_NO_WORDS = re.compile(
    r"^\s*\(?\d+[.)]|https?://\S+|</?\w[^<>]*>|`?\b(?=[a-f]*\d)[0-9a-f]{7,40}\b`?|\[\s*\]|\(\s*\)|\[[ x]\]|\*\*"
)
_FULL_WIDTH = {ord(narrow) + 0xFEE0: narrow for narrow in "0123456789#(),"}
_SPAN = re.compile(r"(?<![\w.])#?([0-9]{4,6}) ?(?:[\u2013\u2014-]|\.\.+|to|through) ?#?([0-9]{4,6})\b")


@dataclass(frozen=True)
class PickList:
    file: Path
    numbers: tuple[int, ...]
    """Each once, in the file's order."""
    left_out: tuple[LeftOut, ...]
    titles: dict[int, str]


def read_picks(path: Path) -> PickList:
    text = read_text(path, LIMIT)
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > _LONGEST_LINE:
            raise FileError(path, f"line {number} is longer than the limit of {_LONGEST_LINE:,} characters")
    numbers, left_out = parse_picks(text)
    if not numbers:
        raise FileError(path, f"names no pull request of {REPOSITORY}{_advice(left_out)}")
    return PickList(path, numbers, left_out, _titles_in(text))


def parse_picks(text: str) -> tuple[tuple[int, ...], tuple[LeftOut, ...]]:
    """A number that is named as left out anywhere is no pick, even if the list has it."""
    text = text.translate(_FULL_WIDTH)
    first_seen: dict[int, int] = {}
    excluded: set[int] = set()
    left_out = [(0, entry) for entry in _commented_out(text)]
    is_under_exclusions = False
    for at, line in _lines(_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)):
        read = list(read_line(line))
        if not read and (commit := _A_COMMIT.match(line)):
            left_out.append((0, LeftOut(at, commit[1], COMMIT)))
        elif not read and (excludes := heading_excludes(line)) is not None:
            is_under_exclusions = excludes
        elif read and re.match(r"\W*[a-z][a-z -]*:", line[: read[0][0].start], re.IGNORECASE) and line[0].isalpha():
            is_under_exclusions = False
        for reference, stated in read:
            why = stated or (EXCLUDED if is_under_exclusions else "")
            if why:
                left_out.append((reference.number, LeftOut(at, reference.text, why)))
                excluded |= {reference.number} if why == EXCLUDED else set()
            elif (first := first_seen.setdefault(reference.number, at)) != at:
                left_out.append((0, LeftOut(at, reference.text, f"given again, after line {first}")))
        for span in _SPAN.finditer(line):
            if int(span[1]) in first_seen and span[1] != span[2]:
                left_out.append((0, LeftOut(at, span[0], "no range: the numbers between the two are not read")))
    numbers = dict.fromkeys(number for number in first_seen if number not in excluded)
    entries = dict.fromkeys(entry for number, entry in left_out if number not in numbers)
    return tuple(numbers), tuple(sorted(entries, key=lambda entry: entry.line))


def _titles_in(text: str) -> dict[int, str]:
    """The words on the line of a pick that has its line to itself, without hashes, links and the marks of a list."""
    titles: dict[int, str] = {}
    for _, line in _lines(_COMMENT.sub("", text.translate(_FULL_WIDTH))):
        own = [reference for reference, why in read_line(line) if not why]
        if len({reference.number for reference in own}) == 1:
            rest = line
            for reference in reversed(own):
                rest = rest[: reference.start] + rest[reference.end :]
            cells = tuple(
                " ".join(cell.split()).strip(" -*+,;:\"'")
                for cell in _NO_WORDS.sub(" ", rest).replace("\t", "|").split("|")
            )
            title = next((cell for cell in cells if cell.count(" ") > 1), max(cells, key=len))
            is_a_remark = len(cells) == 1 and title[:1].islower() and not re.search(r"[a-z]", line[: own[0].start])
            title = title[1:-1].strip() if title.startswith("[") and title.endswith("]") else title
            if " " in title and not is_a_remark:
                titles.setdefault(own[0].number, title[:_LONGEST_TITLE])
    return titles


def _commented_out(text: str) -> Iterator[LeftOut]:
    at, counted = 1, 0
    for comment in _COMMENT.finditer(text):
        at, counted = at + text.count("\n", counted, comment.start()), comment.start()
        for reference in references_in(comment[0]):
            if not reference.is_bare or reference.number >= 1000:
                yield LeftOut(at, reference.text, "inside a comment")


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Numbered lines. A Markdown link whose text is broken over lines counts as one."""
    lines = text.split("\n")
    at = 0
    while at < len(lines):
        taken = 1
        if lines[at].count("[") > lines[at].count("]"):
            rest = enumerate(lines[at + 1 : at + _LINES_OF_A_LINK], 2)
            taken = next((n for n, line in rest if "](" in line and line.count("]") > line.count("[")), 1)
        yield at + 1, " ".join(lines[at : at + taken])
        at += taken


def _advice(left_out: tuple[LeftOut, ...]) -> str:
    reasons = {entry.why for entry in left_out}
    if COMMIT in reasons:
        return ", only commits. Give the output of `git log --oneline` for them, whose subjects end in (#N)"
    if QUERY in reasons:
        return ", only a search on GitHub. Open it, and paste the pull requests that it lists"
    if left_out:
        return f". Line {left_out[0].line} has {left_out[0].text}, which is {left_out[0].why}"
    return ". Give them as #22862, as links, or as the output of `git log --oneline`"
