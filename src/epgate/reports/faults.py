"""What makes an exit code other than 0 without being a failed row, so that no report is greener than the command."""

from typing import NamedTuple

from epgate.common.vocabulary import Outcome
from epgate.reports.causes import stale_issues
from epgate.reports.text import count, some_of
from epgate.results.changes import Comparison
from epgate.results.picks import PickRow, Review, Status
from epgate.results.schema import Results


class Fault(NamedTuple):
    name: str
    message: str


def results_of(subject: Results | Comparison) -> Results:
    return subject.results if isinstance(subject, Comparison) else subject


def obstacles(subject: Results | Comparison) -> list[str]:
    """Why it could not be judged, and then why each unreadable case cannot be read."""
    if isinstance(subject, Comparison):
        reasons = list(subject.obstacles)
    else:
        reasons = list(subject.obstacles()) or ([] if subject.results else ["there are no results"])
    invalid = (row.detail for row in results_of(subject).results if row.outcome is Outcome.INVALID)
    return list(dict.fromkeys([*reasons, *invalid])) if reasons else []


def other_faults(subject: Results | Comparison) -> list[Fault]:
    """What gives exit 1, apart from regressions."""
    if isinstance(subject, Results):
        return [
            Fault(f"known issue {issue.title}", f"no longer fails: {issue.extent}: {some_of(issue.cases, 5)}")
            for issue in (stale_issues(subject) if subject.strict else ())
        ]
    faults = [Fault(f"accepted {name}", "accepted, but not broken") for name in subject.unused if subject.strict]
    if review := subject.review:
        faults += [Fault(f"pick #{pick.pr}", said_of(pick)) for pick in review.picks if fails(pick, review)]
    return faults


def fails(pick: PickRow, review: Review) -> bool:
    return pick.status is Status.NOT_FIXED or (review.require_proven and pick.status is not Status.PROVEN)


def said_of(pick: PickRow) -> str:
    evidence = (f"{count(len(each.cases), 'case')} {each.why}: {some_of(each.cases, 3)}" for each in pick.evidence)
    return f"{pick.status}: {'; '.join(evidence) or 'no case is linked to it'}"
