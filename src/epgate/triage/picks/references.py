"""Finds what could name a pull request in one line of text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

REPOSITORY = "microsoft/onnxruntime"
COMMIT = "a commit that does not name its pull request"
QUERY = "a search on GitHub, which epgate does not fetch"

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_NUMBER = r"[1-9][0-9]{0,5}(?![^\W_])"
_URL_END = r"[^\s<>()\[\]|,;\"'*~`]*"
# The first that matches wins, so what merely has digits in it stands before the bare number.
_TOKEN = re.compile(
    rf"""
      (?:https?://)?(?:www\.)?github\.com/(?P<site>[\w.-]{{1,100}}/[\w.-]{{1,100}})/
        (?:(?P<kind>pull|issues)/(?P<linked>{_NUMBER})|(?P<commit>commits?/|compare/)|(?P<query>pulls|labels|issues\?))
        {_URL_END}
    | https?://{_URL_END}
    | (?<![\w./-])(?P<repository>[\w.-]{{1,100}}/[a-z][\w.-]{{0,100}})\#(?P<qualified>{_NUMBER})
    | &\#\w+; | \b(?:round|step|part|attempt)\s?\#?[0-9]{{1,2}}\b
    | (?:\b(?:pr|gh|pull\ request)[\s:-]{{0,2}}\\?\#?|\\?\#|\#\ (?=[0-9]{{5}}\b))(?P<marked>{_NUMBER})(?!\.[0-9])
    | (?P<malformed>\#[0-9]\w*)
    | \b[0-9]{{4}}[-/][0-9]{{1,2}}[-/][0-9]{{1,2}}(?![0-9]) | \b[0-9]{{1,2}}[-/][0-9]{{1,2}}[-/][0-9]{{2,4}}\b
    | \b(?:[0-9]{{1,2}}[ -])?{_MONTH}[ -](?:[0-9]{{1,2}},?\ )?(?:[0-9:]{{8}}\ )?(?:19|20)[0-9]{{2}}\b
    | \b[0-9]{{1,2}}(?::[0-9]{{2}})+
    | (?<![0-9][,.])\b(?P<grouped>[0-9]{{2}}[,.'\u00a0\u202f][0-9]{{3}})\b(?![,.][0-9])
    | (?<![\w.])(?P<bare>{_NUMBER})(?:\.0+\b)?(?!\.[0-9])
    | \w+(?:\.\w+)*(?:-(?=[0-9]{{1,4}}\b)\w+(?:\.\w+)*)?
    """,
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Reference:
    start: int
    end: int
    text: str
    number: int = 0
    is_bare: bool = False
    """Only its digits say that it is a pull request."""
    refusal: str = ""
    """Why it is no pull request of ours, wherever it stands."""


def references_in(line: str) -> Iterator[Reference]:
    """Versions, dates, times and hashes are passed over. Seven digits or more are a hash."""
    for found in _TOKEN.finditer(line):
        digits = found["linked"] or found["qualified"] or found["marked"] or found["bare"]
        refusal = _refusal(found)
        if digits or refusal:
            yield Reference(*found.span(), found[0], 0 if refusal else int(digits), bool(found["bare"]), refusal)


def _refusal(found: re.Match[str]) -> str:
    repository = found["site"] or found["repository"]
    if repository and repository.lower() != REPOSITORY:
        return f"of another repository than {REPOSITORY}"
    refusals = (
        (found["commit"], COMMIT),
        (found["query"], QUERY),
        ((found["kind"] or "").lower() == "issues", "an issue, not a pull request"),
        (found["malformed"], "not the number of a pull request"),
        (found["grouped"], "one number or two; write it as #N, with no separator"),
    )
    return next((why for applies, why in refusals if applies), "")
