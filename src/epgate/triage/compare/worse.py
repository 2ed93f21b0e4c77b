"""Whether a candidate's row is better or worse than the base's."""

from epgate.common.vocabulary import MODES, Outcome
from epgate.known.fit import signature_of
from epgate.known.issue import Varies
from epgate.results.changes import Change
from epgate.results.schema import Row
from epgate.runtime.failure import Kind

_WITHOUT_AN_ANSWER = (Outcome.UNSUPPORTED, Outcome.FALLBACK)


def change_between(old: Row, new: Row, *, on_one_cpu: bool = True) -> Change | None:
    if Outcome.INVALID in (old.outcome, new.outcome):
        return None
    if new.outcome is Outcome.PASS:
        if old.outcome is Outcome.PASS:
            return None
        if old.varies == new.varies == Varies.RACE:
            return Change.STILL_BROKEN  # it was lucky
        return Change.FIXED if old.outcome.is_failure else Change.NEWLY_SUPPORTED
    if _is_one_unsteady_fault(old, new):
        return Change.STILL_BROKEN
    if old.outcome is Outcome.PASS or (old.outcome is Outcome.FALLBACK and new.outcome is not Outcome.FALLBACK):
        return Change.BROKEN  # a fallback gave the right values
    if old.outcome in _WITHOUT_AN_ANSWER and new.outcome in _WITHOUT_AN_ANSWER:
        return None
    return Change.BROKEN if _is_worse(old, new, on_one_cpu=on_one_cpu) else Change.STILL_BROKEN


def is_graver(before: Outcome, after: Outcome) -> bool:
    """Whether one failure is worse than another by its outcome alone: a crash, a hang, or silently wrong values."""
    return after is not before and (after.is_fatal or after is Outcome.WRONG)


def lacks_a_signature(old: Row, new: Row) -> bool:
    """Whether both are `wrong`, and one is from an epgate that did not record how."""
    return _shown(old) is _shown(new) is Outcome.WRONG and not (signature_of(old) and signature_of(new))


def differs_only_in_degree(old: Row, new: Row) -> bool:
    """Whether the same outputs have wrong values on both sides, but more or worse ones on the candidate."""
    was, now = signature_of(old), signature_of(new)
    return bool(was and now and was.admits(now, loosely=True) and not was.admits(now))


def _is_one_unsteady_fault(old: Row, new: Row) -> bool:
    """Whether known issues say of both sides that this row shows what it happens to, a pass among it."""
    if old.outcome is Outcome.PASS:
        return bool(old.varies and new.varies)
    return bool(Varies(old.varies).outcomes and Varies(new.varies).outcomes)


def _is_worse(old: Row, new: Row, *, on_one_cpu: bool) -> bool:
    before, after = _shown(old), _shown(new)
    if not before is after is Outcome.WRONG:
        return is_graver(before, after) and (after.is_fatal or _has_wrong_values(new))
    was, now = signature_of(old), signature_of(new)
    return bool(was and now and not was.admits(now, loosely=bool(old.varies) or not on_one_cpu))


def _shown(row: Row) -> Outcome:
    """The outcome or, for a flaky row, the failure that did not repeat."""
    return row.first or row.outcome


def _has_wrong_values(row: Row) -> bool:
    """A contract that is broken where the model did not load before is no wrong answer."""
    kind = row.failure.kind if row.failure else Kind.STATED
    is_of_a_contract = kind is Kind.CONTRACT or (kind is Kind.STATED and row.check in ("rewrites", "placement"))
    return row.check in ("outputs", MODES) or not (is_of_a_contract or kind is Kind.SLOWER)
