"""Tells, from the words around them, which references in one line are picks."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from epgate.triage.picks.references import Reference, references_in

EXCLUDED = "named as left out"
_BARE = "a number in running text; write it with # if it is a pick"
_REACH = 120
"""How far from a reference its words are looked for."""

_pattern = partial(re.compile, flags=re.IGNORECASE)

_OUT = (
    r"(?:excluded|left out|skipped|dropped|omitted|deferred|postponed|rejected|reverted|removed"
    r"|(?:not|n't|never) (?:yet |been |be )?(?:cherry.?)?(?:included|picked|taken|needed|in this \w+))"
)
_LEAVE = (
    r"(?:except(?: for)?|exclud(?:e|es|ing)|without|other than|apart from|but not|skip(?:s|ping)?|omit(?:s|ting)?"
    r"|leav(?:e|es|ing) out|(?:not|n't) (?:cherry.?)?(?:includ|pick|tak)(?:e|ing)?)"
)
_FILLER = r"(?:[\s:*_(\[<-]|\b(?:the|these|following|prs?|is|are|was|were|(?:from|in|for) this \w+|for now)\b)*$"
_BEFORE = (
    (_pattern(rf"(?:\b|(?=n't))(?:{_OUT}|{_LEAVE}|not){_FILLER}"), EXCLUDED),
    (
        _pattern(r"(?<!the )(?<!these )(?<!following )\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?|issues?):?[\s(\[]*$"),
        "an issue that a change refers to",
    ),
    (
        _pattern(
            r"\b(?:(?:earlier|previous|prior|last|first|second) (?:round|one|batch)s?|round \d (?:was|is in)"
            r"|(?:was|were|been) (?:already )?(?:done|made|merged|submitted) (?:in|by|with))\b[^.;#]{0,25}$"
        ),
        "another round of picks",
    ),
    (
        _pattern(
            r"\b(?:replaces|supersedes|duplicate of|instead of|follows|follow.?up (?:to|of)|see(?: also)?|related to)"
            rf"(?: round \d)?{_FILLER}"
        ),
        "referred to, and not picked",
    ),
)
_EXCLUDED_AFTER = _pattern(
    rf"[\s)\]>*:,|(\[\u2013\u2014-]*(?:(?:is|was|are|were|has|have|been|will|be|wo|\w+ly ) ?){{0,4}}{_OUT}"
    r"(?:\s*(?:$|[.,;:()\]|\u2013\u2014-])| (?:because|due|from|for|as|since|in|until|to|on|here|this)\b)"
)
_EXCLUDED_AT_END = _pattern(rf"(?:[(\[|]|\s-)\s*{_OUT}(?:[,:;][^()|]{{0,80}})?[\s)\]|.]*$")
_EXCLUDING_HEADING = _pattern(rf"(?:\b|(?=n't))(?:{_OUT}\b|(?:{_LEAVE}|exclusions){_FILLER})")
_REQUEST = _pattern(r"\b(?:(?:can|could|would|should|shall) (?:we|you|someone)|please also|any chance)\b[^.;]*$")
_ANNOUNCED = _pattern(rf"(?:\b(?:pick(?:s|ed|ing)?|prs|pull requests|brings? over|includes?|backports?)\b|:){_FILLER}")
_A_ROUND = _pattern(r"(?=.*\bcherry.?pick)(?=.*\b(?:round|release|rel-|\d+\.\d+))")

_MARKER = re.compile(r"[\s>*+\u2022\u2013\u2014-]*(?:\(?[0-9]{1,3}[.)](?![0-9]))?")
_OPENING = _pattern(r"(?:\[[^\[\]]{0,40}\]|[\W_])*+")
_HASH = _pattern(r"[\s*|\\/-]*`?[0-9a-f]{6,40}`?\s")
_JOINT = _pattern(r"(?:[^\w.]|\b(?:and|or|also|plus|prs?)\b)*")
_PARTED = _pattern(r"[|]|\)[\"'] ?\(")
"""The wall of a cell, or the end of a subject that another one quotes."""
_ANOTHER = _pattern(r"(?:[,;&+]|\band|\balso|\bplus)\s*$")
_SUBJECT_ENDS = _pattern(r"\s*\)[\s*_`\"|.]*(?:$|[(\]\u2013\u2014-])")
_CELL = "|\t;,"


def heading_excludes(line: str) -> bool | None:
    """Whether a line with no reference announces what is left out. None if it announces nothing."""
    text = line.strip()
    if not re.search(r"[^\W\d_]", text) or re.match(r"[|]|[-*+] .*[^:*]$", text):
        return None
    is_heading = text.startswith(("#", "**")) or text.rstrip("*_ ").endswith(":") or len(text.split()) <= 3
    is_heading |= bool(re.search(r"\b(?:following|below)\b", text))
    return is_heading and bool(_EXCLUDING_HEADING.search(text))


def read_line(line: str) -> Iterator[tuple[Reference, str]]:
    """Each reference, and why it is not a pick. A pick has no reason."""
    marker = _MARKER.match(line)
    start = marker.end() if marker else 0
    runs = _runs(line, _candidates(line, start))
    own = _own_run(line, start, runs)
    for run in runs:
        why = _why_not(line, run, own)
        for reference in run:
            is_struck = line.count("~~", 0, reference.start) % 2
            yield reference, reference.refusal or (EXCLUDED if is_struck else why)


def _candidates(line: str, start: int) -> list[Reference]:
    """A short bare number counts rows or things, unless the line has nothing else."""
    found = [reference for reference in references_in(line) if reference.start >= start]
    if any(not reference.is_bare for reference in found) and (hashed := _HASH.match(line)):
        found = [reference for reference in found if reference.end > hashed.end()]
    likely = [r for r in found if not r.is_bare or (r.number >= 1000 and not 1990 <= r.number < 2100)]
    return likely if likely or re.search(r"[^\W\d]", line) else found


def _runs(line: str, references: Sequence[Reference]) -> list[list[Reference]]:
    """References that only commas and the like part share one fate."""
    runs: list[list[Reference]] = []
    for reference in references:
        gap = line[runs[-1][-1].end : reference.start] if runs else ""
        opens = ("(" in gap and ")" not in gap and not gap.endswith("](")) or _PARTED.search(gap)
        if runs and _JOINT.fullmatch(gap) and not opens:
            runs[-1].append(reference)
        else:
            runs.append([reference])
    return runs


def _own_run(line: str, start: int, runs: Sequence[list[Reference]]) -> list[Reference] | None:
    """What a row, an item or a commit's subject is about. A sentence has none."""
    if not runs:
        return None
    cells = [run for run in runs if _is_a_cell(line, run, "|\t") and any(r.number for r in run)]
    if re.search(r"[|\t]", line.strip()) and cells:
        return min(cells, key=lambda run: run[0].is_bare)
    linked = (run for run in runs if any(r.number and line.endswith("](", 0, r.start) for r in run))
    if line[start:].lstrip(" *").startswith("[") and (link := next(linked, None)):
        return link
    if runs[0][0].number and _OPENING.fullmatch(line, start, runs[0][0].start):
        return runs[0]
    for run in reversed(runs):
        is_closing = _before(line, run).rstrip().endswith("(") and _SUBJECT_ENDS.match(line, run[-1].end)
        if is_closing and not run[0].is_bare:
            return run
    return next((run for run in runs if run[0].is_bare and _is_a_cell(line, run, _CELL)), None)


def _is_a_cell(line: str, run: Sequence[Reference], walls: str) -> bool:
    before, after = _before(line, run).rstrip(" `*\"'[("), line[run[-1].end :][:_REACH].lstrip(" `*\"'])")
    return before[-1:] in walls and after[:1] in walls


def _before(line: str, run: Sequence[Reference]) -> str:
    return line[max(0, run[0].start - _REACH) : run[0].start]


def _why_not(line: str, run: list[Reference], own: list[Reference] | None) -> str:
    before, after = _before(line, run), line[run[-1].end :][:_REACH]
    if _EXCLUDED_AFTER.match(after) or (run is own and _EXCLUDED_AT_END.search(line[run[-1].end :][-_REACH:])):
        return EXCLUDED
    stated = next((why for words, why in _BEFORE if words.search(before)), "")
    is_a_round = (
        own is not None and line[: own[0].start].rstrip().endswith("(") and _A_ROUND.match(line[: own[0].start])
    )
    if run[0].is_bare and re.match(r"\W*(?:total|sum)\W*$", before, re.IGNORECASE):
        return "a total"
    if run is own:
        if is_a_round:
            return "the pull request that carries the picks"
        return stated if before.rstrip(" *([").endswith(":") and stated == EXCLUDED else ""
    if stated:
        return stated
    if own and not is_a_round:
        follows_on = run[0].start > own[0].start and _ANOTHER.search(before) and not run[0].is_bare
        is_next_cell = re.fullmatch(r"[\s|]*", line[own[-1].end : run[0].start]) and not re.search(r"[a-z]{4} ", line)
        if follows_on or (is_next_cell and run[0].start > own[0].start and run[0].is_bare == own[0].is_bare):
            return ""
        return f"only mentioned beside #{next((r.number for r in reversed(own) if r.number), own[0].text)}"
    if _REQUEST.search(before) or after.lstrip(" )").startswith("?"):
        return "asked for, which does not say that it was picked"
    return _BARE if run[0].is_bare and not _ANNOUNCED.search(before) else ""
