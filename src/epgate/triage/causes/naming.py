"""Names the bug of the bundled corpus that a user's failure has the cause of."""

from epgate.cases.generated import write_generated
from epgate.common import bundled
from epgate.common.errors import FileError
from epgate.common.progress import Notify
from epgate.common.vocabulary import Outcome
from epgate.engine.plan import plan_without_builds
from epgate.engine.request import Request
from epgate.known.file import checked_releases
from epgate.known.issue import KnownIssue, Platform
from epgate.reports.text import spans_of
from epgate.results.explanation import Explanation, KnownBug
from epgate.triage.causes.fingerprint import FailedRun
from epgate.triage.causes.known_causes import KnownCauses, known_cases
from epgate.triage.failing_case import FailingCase
from epgate.triage.reduce.reducer import NotReducibleError, Reducer

_SECONDS_TO_REDUCE = 20


def known_bug_of(failing: FailingCase, found: Explanation, request: Request, notify: Notify) -> KnownBug | None:
    """None for a case of a corpus, which its known issues name themselves, and in any doubt."""
    is_comparable = found.check == "outputs" and found.outcome is not Outcome.TIMEOUT and found.is_located
    if failing.case.folder.corpus or failing.case.metadata.refused or not is_comparable:
        return None
    notify("Looking for a known bug with the same cause")
    of_corpus = Request(paths=[bundled.CORPUS], config=request.config)
    plan = plan_without_builds(of_corpus, [failing.runner.lane], notify=notify)
    platform = Platform.of(failing.results.builds[0], plan.machine.cpu_features)
    known = [
        each
        for each in known_cases(plan.issues, plan.cases, platform)
        if each.triggers or each.outcome is found.outcome
    ]
    if not known or (failure := _smallest(failing, found)) is None:
        return None
    write_generated(list({each.folder for each in known}), notify)
    name = KnownCauses(failing.runner, known).issue_of(failure, found.optimizers, found.op, found.also_cured_by)
    return next((_described(issue, platform) for issue in plan.issues if issue.id == name), None)


def _smallest(failing: FailingCase, found: Explanation) -> FailedRun | None:
    """An error's message tells its cause. Anything else shows it only once the rest of the model is gone."""
    case, settings = failing.case, failing.settings[0]
    if found.outcome is not Outcome.ERROR:
        try:
            reducer = Reducer(failing.runner, case, settings, trusted=failing.trusted)
        except (NotReducibleError, FileError):
            return None
        reducer.reduce(_SECONDS_TO_REDUCE)
        case = reducer.as_case(reducer.best)
    verdict = failing.runner.judge(case, settings)
    return FailedRun(case, settings, verdict) if verdict.outcome is found.outcome else None


def _described(issue: KnownIssue, platform: Platform) -> KnownBug:
    releases = list(checked_releases(bundled.CORPUS))
    entries = [each for each in issue.expectations if each.lane in platform.lanes]
    affected = [release for release in releases if any(each.shows_in(release) for each in entries)]
    later = releases[releases.index(affected[-1]) + 1 :] if affected else []
    return KnownBug(issue.id, issue.reason, spans_of(affected, releases), next(iter(later), ""), issue.upstream)
