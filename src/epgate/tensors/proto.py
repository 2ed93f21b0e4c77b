"""ONNX's protobuf classes, without the second that `import onnx` costs every process of a run."""

import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

__all__ = ["GraphProto", "ModelProto", "NodeProto", "TensorProto", "TypeProto", "ValueInfoProto"]


def _generated_module() -> ModuleType:
    """Runs the one generated file on its own.

    Protobuf keeps one class per message type, so a later `import onnx` gets these same classes.
    """
    if "onnx" not in sys.modules and (package := importlib.util.find_spec("onnx")) and package.origin:
        file = Path(package.origin).with_name("onnx_ml_pb2.py")
        spec = importlib.util.spec_from_file_location("onnx.onnx_ml_pb2", file)
        if file.is_file() and spec and spec.loader:
            module = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            return module
    return importlib.import_module("onnx")


if TYPE_CHECKING:
    from onnx import GraphProto, ModelProto, NodeProto, TensorProto, TypeProto, ValueInfoProto
else:
    _module = _generated_module()
    GraphProto = _module.GraphProto
    ModelProto = _module.ModelProto
    NodeProto = _module.NodeProto
    TensorProto = _module.TensorProto
    TypeProto = _module.TypeProto
    ValueInfoProto = _module.ValueInfoProto
