"""Writes cases whose values are of any kind, under `c/`."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx

from epgate.cases.case import DataSet
from epgate.cases.metadata import Metadata
from epgate.cases.write import case_files, write_files

X, WORDS = np.float32([1, -2, 3]), np.array(["é", ""], object)
_TO_ORT = """import onnxruntime as o; s = o.SessionOptions(); s.optimized_model_filepath = 'model.ort'
s.graph_optimization_level = o.GraphOptimizationLevel.ORT_DISABLE_ALL; o.InferenceSession('model.onnx', s)"""


def write(name, graph, inputs, goldens, opset=16):
    imports = f'"": {opset}, "ai.onnx.ml": 1'
    text = graph if isinstance(graph, str) else "() => () {}"
    model = onnx.parser.parse_model(f"<ir_version: {8 if opset < 19 else 9}, opset_import: [{imports}]> g {text}")
    if text is not graph:
        model.graph.CopyFrom(graph)
    write_files(Path("c", name), case_files(model, [DataSet("test_data_set_0", inputs, goldens)], Metadata()))
    return Path("c", name)


def in_ort_format(folder):
    subprocess.run([sys.executable, "-c", _TO_ORT], cwd=folder, check=True)
    (folder / "model.onnx").unlink()
    return folder
