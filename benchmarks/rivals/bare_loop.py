"""One process, with no isolation and no report."""

import sys

import numpy as np

from benchmarks.rivals.common import LEVELS, cases_in, data_sets_of, session_for, tolerance_of


def matches(actual, golden, tolerance):
    if (actual.shape, actual.dtype) != (golden.shape, golden.dtype):
        return False
    is_float = golden.dtype.kind == "f"
    return np.allclose(actual, golden, equal_nan=True, **tolerance) if is_float else np.array_equal(actual, golden)


failures = 0
for case in cases_in(sys.argv[1]):
    data_sets, tolerance = data_sets_of(case), tolerance_of(case)
    for level in LEVELS:
        session = session_for(str(case / "model.onnx"), level)
        for inputs, goldens in data_sets:
            for actual, golden in zip(session.run(list(goldens), inputs), goldens.values(), strict=True):
                failures += not matches(actual, golden, tolerance)
sys.exit(failures > 0)
