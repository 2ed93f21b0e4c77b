"""Polygraphy's API, in one process."""

import sys

from polygraphy.backend.onnxrt import OnnxrtRunner
from polygraphy.comparator import Comparator, IterationResult, SimpleCompareFunc
from polygraphy.logger import G_LOGGER

from benchmarks.rivals.common import LEVELS, cases_in, data_sets_of, session_for, tolerance_of

G_LOGGER.module_severity = G_LOGGER.CRITICAL

failures = 0
for case in cases_in(sys.argv[1]):
    data_sets = data_sets_of(case)
    runners = [OnnxrtRunner(session_for(str(case / "model.onnx"), level), level.name) for level in LEVELS]
    results = Comparator.run(runners, [inputs for inputs, _ in data_sets])
    results.append(("goldens", [IterationResult(goldens) for _, goldens in data_sets]))
    pairs = [(number, len(LEVELS)) for number in range(len(LEVELS))]
    simple = SimpleCompareFunc(infinities_compare_equal=True, **tolerance_of(case))
    failures += not Comparator.compare_accuracy(results, comparisons=pairs, compare_func=simple)
sys.exit(failures > 0)
