import numpy as np
import onnx
from onnx import helper, numpy_helper

from epgate.model.edits import bypassed, part_of, undeclare_outputs, with_nodes
from epgate.model.graph import ancestors, descendants, ops_in, reads, sinks
from epgate.model.weights import mapped, with_weights_as_inputs

TEXT = """<ir_version: 8, opset_import: ["": 17]>
g (float[2] x, bool c, float[2] spare) => (float[2] y, float[2] z) <float[2] w = {1, 2}, float[2] v = {3, 4}> {
    a = Neg(x)
    b = Add(a, w)
    y = If(c) <
        then_branch = t () => (float[2] r) { r = Mul(a, b) },
        else_branch = e () => (float[2] s) { k = Abs(b)  s = Relu(k) }
    >
    z = Sub(spare, v)
}"""


def parsed():
    return onnx.parser.parse_model(TEXT)


def names(values):
    return [value.name for value in values]


def test_queries_see_what_a_subgraph_takes_from_around_it():
    nodes = list(parsed().graph.node)
    assert set(reads(nodes[2])) == {"c", "a", "b"}
    assert [node.op_type for node in ancestors(nodes, ["y"])] == ["Neg", "Add", "If"]
    assert descendants(nodes, ["w"]) == {"w", "b", "y"}
    assert sinks(nodes) == ["y", "z"]
    assert sinks(nodes, also={"a", "x"}) == ["a", "y", "z"]
    assert {"Mul", "Relu"} < ops_in(parsed().graph)


def test_a_bypass_reaches_readers_in_subgraphs_and_leaves_the_original_alone():
    model = parsed()
    edited = bypassed(model, 0, "x")
    assert model == parsed()
    assert set(reads(edited.graph.node[1])) == {"c", "x", "b"}
    onnx.checker.check_model(edited, full_check=True)


def test_a_part_keeps_only_the_inputs_and_constants_that_it_reads():
    model = parsed()
    part = part_of(model, model.graph.node[:3], ["y"])
    assert (names(part.graph.input), names(part.graph.initializer)) == (["x", "c"], ["w"])
    onnx.checker.check_model(part, full_check=True)


def test_a_part_keeps_a_sparse_initializer():
    model = parsed()
    del model.graph.initializer[0]
    values, indices = numpy_helper.from_array(np.float32([5]), "w"), numpy_helper.from_array(np.int64([1]))
    model.graph.sparse_initializer.append(helper.make_sparse_tensor(values, indices, [2]))
    assert part_of(model, model.graph.node[:2], ["b"]).graph.sparse_initializer == model.graph.sparse_initializer
    assert not part_of(model, model.graph.node[:1], ["a"]).graph.sparse_initializer


def test_a_model_with_fewer_nodes_still_takes_every_input():
    model = parsed()
    edited = with_nodes(model, model.graph.node[2:], ["b", "z"])
    assert edited.graph.input == model.graph.input
    assert [output.HasField("type") for output in edited.graph.output] == [False, True]
    undeclare_outputs(edited.graph)
    assert not edited.graph.output[1].HasField("type")


def test_a_weight_is_mapped_from_its_place_in_a_file_and_can_be_fed(tmp_path):
    model, file = parsed(), tmp_path / "weights"
    file.write_bytes(np.float32([9, 1, 2, 9]).tobytes())
    assert mapped(model.graph.initializer[0], file, 4, 8).tolist() == [1, 2]
    fed = with_weights_as_inputs(model, ["w"])
    assert (names(fed.graph.input)[-1], names(fed.graph.initializer)) == ("w", ["v"])
    onnx.checker.check_model(fed, full_check=True)
