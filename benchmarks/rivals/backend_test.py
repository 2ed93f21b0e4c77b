"""`onnx.backend.test`, for pytest, on the cases that BENCH_CASES names and none of its own."""

import os
from collections import defaultdict

from onnx.backend.base import Backend
from onnx.backend.test.case.test_case import TestCase as Described
from onnx.backend.test.runner import Runner
from onnxruntime.backend.backend_rep import OnnxRuntimeBackendRep

from benchmarks.rivals.common import LEVELS, cases_in, session_for, tolerance_of


class AtLevel(Backend):
    @classmethod
    def prepare(cls, model, device, level):
        return OnnxRuntimeBackendRep(session_for(model.SerializeToString(), level))


class OurCases(Runner):
    def __init__(self, folder):
        self.backend, self._parent_module = AtLevel, __name__
        self._include_patterns, self._exclude_patterns, self._xfail_patterns = set(), set(), set()
        self._test_items, self._test_kwargs = defaultdict(dict), {}
        for number, case in enumerate(cases_in(folder)):
            tolerance = tolerance_of(case)
            for level in LEVELS:
                name = f"test_{number}_{level.name}"
                self._test_kwargs[name] = {"level": level, "devices": ["CPU"]}
                self._add_model_test(
                    Described(name, name, None, str(case), None, None, "simple", **tolerance), "Simple"
                )


globals().update(OurCases(os.environ["BENCH_CASES"]).test_cases)
