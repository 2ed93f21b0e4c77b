import numpy as np
import onnx
import pytest

from epgate.reference.evaluator import Reference

OWN = "<float[1] k = {10}>"


@pytest.mark.parametrize(
    "node",
    [
        f"""If(yes) <then_branch = a () => (float[1] b) {OWN} {{ b = Add(x, k) }},
            else_branch = c () => (float[1] d) {{ d = Neg(k) }}>""",
        f"""Loop(once, yes, x) <body = a (int64 i, bool go, float[1] s) => (bool on, float[1] b) {OWN}
            {{ on = Identity(go)  b = Add(s, k) }}>""",
        f"Scan(x) <num_scan_inputs = 1, body = a (float s) => (float b) {OWN} {{ t = Add(s, k)  b = Squeeze(t) }}>",
    ],
    ids=["If", "Loop", "Scan"],
)
def test_an_initializer_of_a_subgraph_shadows_an_outer_value_there_and_nowhere_else(node):
    model = onnx.parser.parse_model(
        f"""<ir_version: 8, opset_import: ["": 17]> g (float[1] x) => (float[1] y)
        <float[1] k = {{100}}, bool yes = {{1}}, int64 once = {{1}}> {{ inner = {node}  y = Add(inner, k) }}"""
    )
    onnx.checker.check_model(model, full_check=True)
    reference, inputs = Reference(model), {"x": np.float32([1])}
    assert reference.outputs(inputs)["y"].tolist() == reference.compute(inputs)["y"].tolist() == [111]
