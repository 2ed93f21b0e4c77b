"""The cases that are measured."""

import json
import os
import shutil

import numpy as np
import onnx

from benchmarks.stopwatch import EPGATE, watch
from epgate.cases.case import CaseFolder, DataSet
from epgate.cases.metadata import Metadata
from epgate.cases.read import read_case
from epgate.cases.write import case_files, write_files
from epgate.common import bundled


def plain_corpus(folder):
    """The cases that every rival can take: they pass, feed every input a tensor of numbers, and give finite ones."""
    watch([*EPGATE, "run", "--quick", "--check", "outputs", "--json", folder.with_suffix(".json")], every=None)
    rows = json.loads(folder.with_suffix(".json").read_text())["results"]
    for name in sorted({row["case"] for row in rows} - {row["case"] for row in rows if row["outcome"] != "pass"}):
        case = read_case(CaseFolder(name, bundled.CORPUS / name))
        values = [value for each in case.data_sets for value in (*each.inputs.values(), *each.goldens.values())]
        names, outputs = [value.name for value in case.model.graph.input], [o.name for o in case.model.graph.output]
        is_plain = all(isinstance(v, np.ndarray) and v.dtype.kind != "O" and np.isfinite(v).all() for v in values)
        has_defaults = any(tensor.name in names for tensor in case.model.graph.initializer)
        is_ordinary = not (case.metadata.refused or case.metadata.session)
        if is_plain and is_ordinary and not has_defaults and len(set(outputs)) == len(outputs):
            shutil.copytree(case.folder.path, folder / name)
    shutil.copy(bundled.CORPUS / "epgate-corpus.json", folder)
    shutil.copytree(bundled.CORPUS / "known-issues", folder / "known-issues")
    return folder


def multiplied(corpus, folder, times):
    for number in range(times):
        for family in corpus.iterdir():
            if family.is_dir() and family.name != "known-issues":
                shutil.copytree(family, folder / f"{family.name}-{number}", copy_function=os.link)
    return folder


def of_a_gibibyte(folder):
    """Half is the input, and half the golden, which no level gives bit for bit."""
    size = 2**27
    text = f'<ir_version: 8, opset_import: ["": 17]> g (float[{size}] x) => (float[{size}] y) {{ y = Tanh(x) }}'
    x = np.random.default_rng(0).random(size, np.float32)
    data_set = DataSet("test_data_set_0", {"x": x}, {"y": np.tanh(x)})
    write_files(folder, case_files(onnx.parser.parse_model(text), [data_set], Metadata(atol=1e-5)))
    return folder


def network(folder, layers, width=3712):
    """A stack of dense layers, whose weights are written one by one into an external file."""
    folder.mkdir()
    body = " ".join(f"p{n} = MatMul(x{n}, w{n})  x{n + 1} = Tanh(p{n})" for n in range(layers))
    model = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["" : 17]> g (float[2,{width}] x0) => (float[2,{width}] x{layers}) {{ {body} }}'
    )
    random = np.random.default_rng(0)
    with (folder / "weights.bin").open("wb") as file:
        for n in range(layers):
            tensor = model.graph.initializer.add(name=f"w{n}", dims=[width, width], data_type=onnx.TensorProto.FLOAT)
            tensor.data_location = onnx.TensorProto.EXTERNAL
            for key, value in {"location": "weights.bin", "offset": file.tell(), "length": 4 * width**2}.items():
                tensor.external_data.add(key=key, value=str(value))
            (random.standard_normal((width, width), np.float32) / np.float32(width**0.5)).tofile(file)
    onnx.save(model, folder / "model.onnx")
    return folder / "model.onnx"
