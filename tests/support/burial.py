"""Hides a small failing graph in the middle of a large model that is otherwise sound."""

import random

import numpy as np
import onnx
from onnx import helper, numpy_helper

from epgate.cases.case import CaseFolder, DataSet
from epgate.cases.read import read_case
from epgate.cases.write import case_files, write_files
from epgate.reference.evaluator import Reference


def _filler(source, target, count, draw, constants):
    """So many nodes, with branches, that leave a float tensor as it was."""
    nodes, name = [], source
    while count - len(nodes) > 3:
        a, b, c, k = (f"{target}_{len(nodes)}{letter}" for letter in "abck")
        constants.append(numpy_helper.from_array(np.float32(draw.choice([2, 4])), k))
        nodes += draw.choice(
            [
                [("Neg", [name], [a]), ("Abs", [a], [b]), ("Min", [name, b], [c])],
                [("Mul", [name, k], [a]), ("Div", [a, k], [c])],
                [("Tanh", [name], [a]), ("Max", [a, name], [b]), ("Min", [b, name], [c])],
            ]
        )
        name = c
    while count - len(nodes) > 1:
        nodes.append(("Max", [name, name], [name := f"{target}_{len(nodes)}"]))
    return [helper.make_node(*node) for node in (*nodes, ("Max", [name, name], [target]))]


def bury(source, folder, nodes=500):
    """Half of the filler comes before the first input of the case, and half after its first output."""
    case = read_case(CaseFolder("source", source))
    model, draw, constants = onnx.load(case.model_file), random.Random(1), []
    graph, spare = model.graph, nodes - len(model.graph.node)
    fed, given = graph.input[0].name, graph.output[0].name
    own = list(graph.node)
    before = _filler("entry", fed, spare // 2, draw, constants)
    after = _filler(given, "exit", spare - spare // 2, draw, constants)
    graph.input[0].name, graph.output[0].name = "entry", "exit"
    del graph.node[:]
    graph.node.extend([*before, *own, *after])
    graph.initializer.extend(constants)
    feeds = [{"entry" if k == fed else k: v for k, v in each.inputs.items()} for each in case.data_sets]
    data_sets = [DataSet(f"test_data_set_{n}", feed, Reference(model).outputs(feed)) for n, feed in enumerate(feeds)]
    write_files(folder, case_files(model, data_sets, case.metadata))
    return folder
