"""What a suite is written with."""

from epgate.cases.case import Case
from epgate.common.vocabulary import Level, Outcome
from epgate.judging.outputs import judge_outputs, judge_placement
from epgate.judging.placement import placement_contracts
from epgate.judging.profiles import profile_options
from epgate.judging.rewrites import judge_rewrites, rewrite_contracts
from epgate.judging.verdict import PASS, Verdict, Verdicts
from epgate.runner import Runner as Build
from epgate.runtime.answers import Run

__all__ = [
    "PASS",
    "Build",
    "Case",
    "Level",
    "Outcome",
    "Run",
    "Verdict",
    "Verdicts",
    "judge_outputs",
    "judge_placement",
    "judge_rewrites",
    "placement_contracts",
    "profile_options",
    "rewrite_contracts",
]
