"""Errors are grouped by their words, and not by the C++ around them."""

import pytest

from epgate.runtime.messages import gist_of, symptom_in

PARAMETERS = "const onnxruntime::Node*, std::function<void(int)>, " * 10
OPERANDS = '"x": tensor(float),' * 30
PREAMBLES = [
    f"onnxruntime::Graph::Graph({PARAMETERS}bool) const",
    f"void onnxruntime::Conv<T>::Offset() [with {'T = unsigned char; ' * 20}U = int]",
    f'In Node, ("", Attention, "", -1) : ({OPERANDS}) -> ("y": tensor(float),) , Error',
]


@pytest.mark.parametrize("preamble", PREAMBLES, ids=["parameters", "template", "operands"])
def test_a_long_signature_does_not_hide_the_words_after_it(preamble):
    assert symptom_in(f"{preamble} bad rank") != symptom_in(f"{preamble} no type")
    assert gist_of(f"{preamble} bad rank").endswith("bad rank")
    assert len(gist_of(preamble)) < 60


def test_one_error_is_one_symptom_whatever_its_names_numbers_and_signature():
    one = "/src/a.cc:12 Status onnxruntime::Pad(onnxruntime::Tensor*) 'x' has the shape {2,3}"
    other = "/build/a.cc:345 Status onnxruntime::Pad(onnxruntime::Tensor*, bool) 'input' has the shape {7}"
    assert symptom_in(one) == symptom_in(other)
