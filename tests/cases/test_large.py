"""Past a size, tensors take other ways through the reader, the pipe and the comparison."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from epgate.guest import wire
from epgate.tensors.compare import difference
from epgate.tensors.decode import decode, name_in
from epgate.tensors.tolerance import Tolerance
from support import user_cases
from support.command import judged

SIZE = wire.LARGE // 4 + 1


@pytest.mark.parametrize("op", ["Identity", "Neg"])
def test_a_large_output_is_judged_in_every_data_set_and_to_its_last_value(op):
    x = np.arange(SIZE, dtype=np.float32)
    y = x.copy() if op == "Identity" else -x
    graph = f"g (float[{SIZE}] x) => (float[{SIZE}] y) {{ y = {op}(x) }}"
    user_cases.case(Path("cases/right"), graph, {"x": x}, {"y": y})
    user_cases.case(Path("cases/wrong"), graph, {"x": x}, {"y": y})
    y[-1] = 0.5
    user_cases.data_set(Path("cases/wrong/test_data_set_1"), {"x": x}, {"y": y})
    done = judged("run", "cases", "--level", "none", "--level", "all")
    assert done.outcomes() == ["pass", "pass", "wrong", "wrong"]
    assert (
        f"test_data_set_1, output 'y': 1 of {SIZE} values differ; the worst, at [{SIZE - 1}]" in done.rows[3]["detail"]
    )


def test_a_large_tensor_is_read_as_protobuf_reads_it():
    value = np.arange(2**19, dtype=np.int32).reshape(4, -1)
    tensor = numpy_helper.from_array(value, "name")
    tensor.doc_string = "which comes after the data"
    content = tensor.SerializeToString()
    assert name_in(content) == "name"
    assert np.array_equal(decode(content, onnx.TypeProto()), value)
    with pytest.raises(ValueError, match="truncated"):
        decode(content[:-100], onnx.TypeProto())


def test_the_worst_value_is_that_of_the_whole_tensor():
    golden = np.zeros(300_000, np.float32)
    actual = golden.copy()
    actual[[5, 100_000, 299_999]] = 1, 3, 2
    assert difference(actual, golden, Tolerance()).text.startswith("3 of 300000 values differ; the worst, at [100000]")
