"""What a failure leaves in the results file."""

import json

import ml_dtypes
import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from epgate.cases.outline import canonical, outline_of
from epgate.judging.evidence import FailureEvidence, evidence_of_output
from epgate.tensors.picture import plane_axes
from epgate.tensors.tolerance import Tolerance
from support import user_cases
from support.command import judged

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def stored(actual, golden):
    """As it comes back from a file that any JSON parser accepts."""
    evidence = evidence_of_output("set", "y", actual, golden, Tolerance())
    text = msgspec.json.encode(evidence)
    assert len(text) < 25_000
    assert msgspec.convert(json.loads(text, parse_constant=pytest.fail), FailureEvidence) == evidence
    return evidence.output


def pixels(plane):
    return np.frombuffer(plane.pixels, np.uint8).reshape(-1, plane.width)


@given(st.lists(st.sampled_from([1, 2, 3, 7, 65, 131]), min_size=1, max_size=3), st.data())
def test_every_wrong_value_leaves_a_mark_and_nothing_else_does(shape, data):
    golden = np.zeros((2, *shape), np.int8)
    wrong = data.draw(st.sets(st.tuples(*(st.integers(0, size - 1) for size in golden.shape)), min_size=1, max_size=12))
    actual = golden.copy()
    for size, index in enumerate(sorted(wrong), 1):
        actual[index] = size
    output = stored(actual, golden)
    assert [value.index for value in output.worst] == sorted(wrong, reverse=True)[:8]
    for axis, spread in enumerate(output.spreads):
        assert set(np.flatnonzero(spread.wrong)) == {index[axis] // spread.step for index in wrong}

    picture, expected = output.picture, {}
    for index in wrong:
        spanned = [0, *(i for i, at in zip(index, picture.at, strict=True) if at is None)][-2:]
        block = tuple(i // step for i, step in zip(spanned, picture.difference.step, strict=True))
        in_plane = all(at in (None, i) for i, at in zip(index, picture.at, strict=True))
        expected[block] = max(expected.get(block, 0), 1 + in_plane)
    marks = pixels(picture.difference).clip(0, 2)
    assert {tuple(block): marks[tuple(block)] for block in np.argwhere(marks)} == expected
    assert ((pixels(picture.actual) != pixels(picture.golden)) == (marks == 2)).all()


@given(st.sampled_from(["f2", "f8", "i8", "u8", "?", "c16"]), arrays.array_shapes(min_dims=0, max_side=3), st.data())
def test_any_values_can_be_stored(dtype, shape, data):
    golden, actual = (data.draw(arrays.arrays(dtype, shape)) for _ in range(2))
    actual.reshape(-1)[0], golden.reshape(-1)[0] = 0, 1
    assert stored(actual, golden).wrong


@pytest.mark.parametrize(
    ("shape", "axes"),
    [((1, 3, 8, 9), (2, 3)), ((1, 8, 9, 3), (1, 2)), ((8, 64, 7, 5), (2, 3)), ((2, 8, 8, 16), (1, 2)), ((1, 9), (1,))],
)
def test_the_plane_of_an_image_is_its_height_and_width(shape, axes):
    assert plane_axes(shape) == axes


@pytest.mark.parametrize("dtype", [np.float32, ml_dtypes.bfloat16])
def test_values_that_are_not_finite_are_the_worst(dtype):
    output = stored(np.array([9, np.nan, np.inf, -np.inf, 2], dtype), np.array([0, 1, 1, 1, 2], dtype))
    assert [value.actual for value in output.worst[:3]] == ["nan", "inf", "-inf"]
    assert list(output.picture.actual.pixels) == [252, 253, 255, 254, 252]


def test_other_kinds_of_values():
    words = np.array(["a", "b"], object)
    output = stored([words, np.array(["a", "<c>"], object)], [words, words])
    assert (output.name, output.worst[0].actual) == ("y[1]", "'<c>'")
    output = stored(np.ones((1, 1, 4, 200)), np.ones((1, 1, 4, 6)))
    assert (output.picture.actual.width, output.picture.golden.width, output.picture.difference) == (50, 6, None)
    assert stored(np.ones((0, 2)), np.ones((3, 2))).picture is None
    assert stored(None, words).actual == "an empty optional"


def test_a_large_graph_is_cut_and_an_optimizers_names_do_not_count():
    chain = " ".join(f"t{n + 1} = Neg(t{n})" for n in range(400))
    outline = outline_of(user_cases.model(f"g (float[1] t0) => (float[1] t400) {{ {chain} }}").graph)
    assert (len(outline.nodes), outline.omitted, outline.inputs) == (150, 250, {})
    bodies = (
        "p = Neg(x) q = Abs(x) y = Sub(p, q)",
        "s = Abs(x) r = Neg(x) y = Sub(r, s)",
        "p = Neg(x) q = Abs(x) y = Sub(q, p)",
    )
    one, same, other = (
        canonical(outline_of(user_cases.model(f"g (float[1] x) => (float[1] y) {{ {body} }}").graph)) for body in bodies
    )
    assert one == same != other


def test_equal_failures_are_stored_once_and_a_pass_stores_nothing(tmp_path):
    user_cases.case(tmp_path / "cases/right")
    user_cases.case(tmp_path / "cases/wrong", outputs={"y": user_cases.A})
    done = judged("run", "cases", "--build", "1.20.0", "--build", "1.20.1", "-n", 0)
    (key,) = done.data["evidence"]
    assert {(row["case"], row.get("evidence")) for row in done.rows} == {("right", None), ("wrong", key)}
    assert [name for name, case in done.data["corpus"]["cases"].items() if "graph" in case] == ["wrong"]
