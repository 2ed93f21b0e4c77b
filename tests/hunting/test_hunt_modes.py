"""A failure in a mode is a finding, or is counted with its reason. It is never dropped."""

import pytest

from epgate.engine.request import Request
from epgate.hunting.oracles import Dismissal, Oracles
from epgate.hunting.plan import plan_hunt
from epgate.recipes import variations as v
from epgate.recipes.space.context import Move
from epgate.recipes.space.graphs import replayed
from epgate.runtime.modes import MODES


@pytest.fixture
def oracles(monkeypatch):
    """Every graph is tried with an overridable weight bound to it, which ORT refuses."""
    monkeypatch.setattr("epgate.hunting.oracles._ONE_IN", 1)
    monkeypatch.setattr("epgate.hunting.oracles.MODES", {"binding": MODES["binding"]})
    made = Oracles(plan_hunt(Request(builds=["1.32.0"]), None, 0, print)[1])
    with made.runner:
        yield made


def graph():
    return replayed("fusion/div-mul", [Move(v.overridable("x"), is_sound=False)])


def test_it_is_a_finding_if_the_graph_passes_unoptimized(oracles):
    failure = oracles.observe(graph()).result
    assert (failure.settings.mode, failure.verdict.outcome) == ("binding", "error")


def test_it_is_doubtful_if_not(oracles, monkeypatch):
    monkeypatch.setattr(oracles.runner, "passes", lambda case, settings: False)
    assert oracles.observe(graph()).result is Dismissal.DOUBTFUL
