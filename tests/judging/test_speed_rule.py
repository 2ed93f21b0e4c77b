"""When a build counts as slower. The samples are made up, so nothing here depends on a clock."""

import random

import pytest

from epgate.judging.speed import LEAST_OF_A_RUN, MEMORY_RULES, ROUNDS, TURNS, Turn, duration, mirrored, slowdown

MIB = 2**20
STEADY, JUMPY = (1, 1.02, 1.01, 1.05, 1), (1, 2.5, 3, 1.1, 2.8)


def played(base, candidate, load=STEADY, waits=(1,) * TURNS):
    """`load` slows both builds in a turn. `waits` lengthen the candidate's wall time alone."""
    return [
        (Turn(base * f, base * f), Turn(candidate * f * w, candidate * f)) for f, w in zip(load, waits, strict=True)
    ]


SAME, SLOW = played(1e-3, 1e-3), played(1e-3, 1.35e-3)


@pytest.mark.parametrize(
    ("rounds", "ratio"),
    [
        pytest.param([SAME] * 3, None, id="the same"),
        pytest.param([SLOW] * 3, 1.35, id="a third slower"),
        pytest.param(mirrored([SLOW] * 3), None, id="faster"),
        pytest.param([played(1e-3, 1.25e-3)] * 3, None, id="not large"),
        pytest.param([played(2e-6, 8e-6)] * 3, None, id="a few microseconds"),
        pytest.param([SLOW, SLOW, SAME], None, id="gone in a fresh worker"),
        pytest.param([played(1e-3, 1.35e-3, JUMPY)] * 3, 1.35, id="load that falls on both"),
        pytest.param([played(1e-3, 1e-3, waits=JUMPY)] * 3, None, id="a wait for a core"),
        pytest.param([played(1e-3, 1e-3, waits=[2] * TURNS)] * 3, 2, id="a wait in every run"),
    ],
)
def test_the_rule(rounds, ratio):
    found = slowdown(rounds, LEAST_OF_A_RUN)
    assert (found and round(found.ratio, 2)) == ratio


def test_a_noisy_machine_raises_no_alarm_and_hides_no_slowdown():
    draw = random.Random(0)

    def a_round(ratio):
        luck = [draw.uniform(1, 1.15) for _ in range(2)]
        times = (
            [1e-3 * own * r * (1 + draw.expovariate(10)) for own, r in zip(luck, (1, ratio), strict=True)]
            for _ in range(TURNS)
        )
        return [(Turn(base, base), Turn(candidate, candidate)) for base, candidate in times]

    def alarms(ratio):
        return sum(bool(slowdown([a_round(ratio) for _ in range(ROUNDS)], LEAST_OF_A_RUN)) for _ in range(1000))

    assert (alarms(1), alarms(2)) == (0, 1000)


def test_memory_must_grow_by_a_share_and_by_an_amount():
    session = MEMORY_RULES[0]
    assert [
        session.is_broken_by(base * MIB, candidate * MIB) for base, candidate in ((40, 80), (2, 6), (400, 440))
    ] == [True, False, False]


def test_a_duration_has_three_digits():
    assert [duration(seconds) for seconds in (3.21e-5, 0.1234, 2)] == ["32.1 us", "123 ms", "2.00 s"]
