"""When a build counts as slower. The samples are made up, so nothing here depends on a clock."""

import random

import pytest

from epgate.judging.speed import TURNS, Round, Turn, duration, judge_speed, needs_another

STEADY = (1, 1.02, 1.01, 1.05, 1)
JUMPY = (1, 2.5, 3, 1.1, 2.8)


def turns(seconds, factors=STEADY, working=None):
    return [Turn(seconds * wall, seconds * cpu) for wall, cpu in zip(factors, working or factors, strict=True)]


def played(rounds):
    """The outcomes of base and candidate, how many rounds it took, and the candidate's detail."""
    seen, rounds = [], iter(rounds)
    while needs_another(seen):
        seen.append(next(rounds))
    base, candidate = judge_speed(seen)
    return base.outcome, candidate.outcome, len(seen), candidate.detail


SAME, SLOW = Round(turns(1e-3), turns(1e-3)), Round(turns(1e-3), turns(2e-3))
NOISY = Round(turns(1e-3, JUMPY), turns(2e-3, JUMPY))


@pytest.mark.parametrize(
    ("rounds", "expected"),
    [
        pytest.param([SAME], ("pass", "pass", 1), id="no difference takes one round"),
        pytest.param([SLOW] * 3, ("pass", "wrong", 3), id="twice the time"),
        pytest.param([SLOW.mirrored()] * 3, ("wrong", "pass", 3), id="a speed-up fails the base"),
        pytest.param([Round(turns(1e-3), turns(1.7e-3))] * 3, ("pass", "pass", 3), id="not large"),
        pytest.param([Round(turns(1.5e-3), turns(2e-3)), *[SLOW] * 3], ("pass", "wrong", 4), id="an unlucky base"),
        pytest.param([Round(turns(4e-6), turns(16e-6))], ("pass", "pass", 1), id="a few microseconds"),
        pytest.param([SLOW, SLOW, SAME], ("pass", "pass", 3), id="gone in a fresh worker"),
        pytest.param([NOISY] * 3, ("pass", "pass", 3), id="within the noise"),
        pytest.param([NOISY, SLOW, NOISY, SLOW, SLOW], ("pass", "wrong", 5), id="two disturbed rounds"),
        pytest.param([Round(turns(1e-3), turns(2e-3, (1, 9, 1, 1, 1)))] * 3, ("pass", "wrong", 3), id="one bad turn"),
        pytest.param([Round(turns(1e-3, JUMPY), turns(0.1, JUMPY))] * 3, ("pass", "wrong", 3), id="far beyond noise"),
        pytest.param(
            [Round(turns(0.1, JUMPY, STEADY), turns(0.2, JUMPY, STEADY))] * 3,
            ("pass", "wrong", 3),
            id="long runs that wait for a core",
        ),
    ],
)
def test_the_rule(rounds, expected):
    assert played(rounds)[:3] == expected


def test_every_detail_has_the_ratio_and_the_times():
    assert played([SAME])[3] == "1.00x the base's time (1.00 ms against 1.00 ms, noise 1.02x)"
    assert played([SLOW] * 3)[3].startswith("slower: 2.00x the base's time (2.00 ms against 1.00 ms")
    assert played([NOISY] * 3)[3].startswith("too noisy to tell: 2.00x")
    assert [duration(seconds) for seconds in (3.21e-5, 0.1234, 2)] == ["32.1 us", "123 ms", "2.00 s"]


def test_a_turn_is_its_fastest_repetition_for_one_data_set():
    assert Turn.of([6, 4, 8], [2, 3, 2], data_sets=2) == Turn(2, 1)
    assert Turn.of([1], [8]) == Turn(1, 1)  # eight threads
    assert Turn.of([0], [0]).wall > 0


def test_a_noisy_machine_raises_no_alarm_and_hides_no_large_slowdown():
    draw = random.Random(0)

    def worker(seconds):
        luck = draw.uniform(1, 1.7)
        return turns(seconds * luck, [1 + draw.expovariate(3) for _ in range(TURNS)])

    def outcomes(ratio):
        return {played(iter(lambda: Round(worker(1e-3), worker(ratio * 1e-3)), None))[:2] for _ in range(1000)}

    assert outcomes(1) == {("pass", "pass")}
    assert outcomes(5) == {("pass", "wrong")}
