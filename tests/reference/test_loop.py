"""Loop, where the stock op is wrong."""

import numpy as np
import onnx
import pytest

from epgate.reference.evaluator import Reference

DOUBLING = """<ir_version: 7, opset_import: ["": 13]>
g (int64 n, bool go, float[1,2] x) => (float[1,2] last, float[N,1,2] each) {{
    last, each = Loop(n, {condition}, x) <body =
      b (int64 i, bool c, float[1,2] x) => (bool d, float[1,2] w, float[1,2] s) {{
        d = Not(c)  w = Add(x, x)  s = Identity(w)
    }}>
}}"""


@pytest.mark.parametrize(("condition", "trips", "turns"), [('""', 3, 3), ("go", 3, 1), ("go", 0, 0)])
def test_turns_and_scan_outputs(condition, trips, turns):
    x = np.array([[1, 3]], np.float32)
    model = onnx.parser.parse_model(DOUBLING.format(condition=condition))
    outputs = Reference(model).outputs({"n": np.array(trips), "go": np.array(True), "x": x})
    assert outputs["last"].tolist() == (x * 2**turns).tolist()
    assert outputs["each"].shape == (turns, 1, 2)
    assert outputs["each"][:, 0, 1].tolist() == [6, 12, 24][:turns]
