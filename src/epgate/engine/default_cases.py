"""What each lane runs of the selected cases."""

from epgate.builds.lanes import DEFAULT_LANE, DefaultCases, Lane
from epgate.cases.case import CaseFolder
from epgate.common import bundled
from epgate.engine.subjects import indexed


def runs_on(lane: Lane, case: CaseFolder, *, is_asked_for: bool, is_by_default: bool) -> bool:
    """`is_by_default` says that the request selects nothing, and so leaves the choice to the lane."""
    if is_by_default and lane.default_cases and case.corpus == bundled.CORPUS:
        return _is_among(lane.default_cases, case)
    return not case.generated or lane.name == DEFAULT_LANE or is_asked_for


def _is_among(wanted: DefaultCases, case: CaseFolder) -> bool:
    family = case.name.partition("/")[0]
    if family not in (wanted.generated if case.generated else wanted.families or (family,)):
        return False
    exercised = indexed(case)
    return not wanted.ops or exercised is None or not exercised.ops.isdisjoint(wanted.ops)
