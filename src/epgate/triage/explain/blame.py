"""Finds the optimizer behind a failure, by switching optimizers off."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from epgate.cases.case import Case
from epgate.common.vocabulary import Level
from epgate.guest.protocol import Settings
from epgate.runner import Runner
from epgate.runtime.optimizers import PREPARERS, RULE_SETS
from epgate.triage.ddmin import minimise


@dataclass(frozen=True)
class Blame:
    """The optimizers behind a failure. Empty if it outlives all that can be switched off."""

    cure: Sequence[str] = ()
    """The fewest whose removal cures it."""
    others: Sequence[str] = ()
    """Those whose removal cures it too, each alone. They run earlier, and most often only clear the way."""
    needed: Sequence[str] = ()
    """The fewest that cause it, with every other one off. The chief suspect is the last."""
    idle: Sequence[str] = ()
    """The suspects that are not needed."""


def without(settings: Settings, optimizers: Iterable[str]) -> Settings:
    """The settings with these optimizers switched off too."""
    return settings._replace(disabled=[*settings.disabled, *optimizers])


def blame(runner: Runner, case: Case, failing: Sequence[Settings]) -> Blame:
    """Finds optimizers whose removal cures the case under all of `failing`, and those that it needs under the last."""

    def cures(names: Sequence[str]) -> bool:
        return all(runner.passes(case, without(settings, names)) for settings in reversed(failing))

    if failing[0].level in (None, Level.NONE):
        return Blame()
    in_order = sorted(runner.optimizers, key=lambda name: name not in PREPARERS)
    # A set of rules is a suspect only if it is not enough to switch off those of its rules that we know.
    suspects = next((names for names in ([n for n in in_order if n not in RULE_SETS], in_order) if cures(names)), None)
    if suspects is None:
        return Blame()
    symptom = runner.symptom(case, failing[-1])
    needed = minimise(suspects, lambda on: runner.symptom(case, without(failing[-1], {*suspects} - {*on})) == symptom)
    idle = [name for name in suspects if name not in needed]
    # Whatever cures it alone is needed for it, so there is no other to try.
    if alone := [name for name in needed if cures([name])]:
        return Blame(alone[-1:], alone[:-1], needed, idle)
    # `minimise` drops the last first, so it keeps the specific optimizers rather than those that clear the way.
    return Blame(minimise(suspects[::-1], cures)[::-1], (), needed, idle)
