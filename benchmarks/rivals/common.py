import json
from pathlib import Path

import onnx
import onnxruntime as ort
from onnx import numpy_helper

LEVELS = [
    getattr(ort.GraphOptimizationLevel, f"ORT_{name}")
    for name in ("DISABLE_ALL", "ENABLE_BASIC", "ENABLE_EXTENDED", "ENABLE_ALL")
]

ort.set_default_logger_severity(3)


def cases_in(folder):
    return sorted(model.parent for model in Path(folder).glob("*/*/model.onnx"))


def tolerance_of(case):
    stated = json.loads((case / "data.json").read_text())
    return {"rtol": stated["rtol"], "atol": stated["atol"]}


def data_sets_of(case):
    def read(folder, role):
        tensors = (onnx.load_tensor(file) for file in sorted(folder.glob(f"{role}_*.pb")))
        return {tensor.name: numpy_helper.to_array(tensor) for tensor in tensors}

    return [(read(folder, "input"), read(folder, "output")) for folder in sorted(case.glob("test_data_set_*"))]


def session_for(model, level):
    """With one thread, as epgate has it, since a pool costs more to start than these cases cost to run."""
    options = ort.SessionOptions()
    options.graph_optimization_level, options.intra_op_num_threads = level, 1
    return ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])
