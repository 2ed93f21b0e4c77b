"""Writes a model in another form, with ONNX Runtime's own tools.

`python -m epgate.guest.conversion FORM IN OUT FEED...`: on the feeds, which are `.npz` files, a static quantizer finds
its ranges.
"""

from __future__ import annotations

import logging
import sys
from typing import Any

import numpy as np
import onnx
from onnxruntime import quantization


class _Feeds:
    def __init__(self, files: list[str]) -> None:
        self._files = iter(files)

    def get_next(self) -> dict[str, Any] | None:
        file = next(self._files, None)
        return dict(np.load(file)) if file else None


def convert(form: str, source: str, target: str, feeds: list[str]) -> None:
    # Weights of seven bits keep clear of the saturation on AVX2, which the family `dql` has cases for.
    options = {"reduce_range": True, "weight_type": quantization.QuantType.QInt8}
    static = {**options, "activation_type": quantization.QuantType.QUInt8}
    if form == "float16":
        from onnxruntime.transformers.onnx_model import OnnxModel

        half = OnnxModel(onnx.load(source))
        half.convert_float_to_float16(use_symbolic_shape_infer=False, keep_io_types=True)
        half.save_model_to_file(target)
    elif form == "int8":
        # Old releases have a ConvInteger only for weights of uint8.
        has_conv = any(node.op_type == "Conv" for node in onnx.load(source).graph.node)
        kind = quantization.QuantType.QUInt8 if has_conv else quantization.QuantType.QInt8
        quantization.quantize_dynamic(source, target, reduce_range=True, weight_type=kind)
    elif form == "qdq":
        # With every op quantized, the mask's large negative numbers would leave attention no step of its own.
        has_softmax = any(node.op_type == "Softmax" for node in onnx.load(source).graph.node)
        ops = ["MatMul", "Gemm"] if has_softmax else None
        quantization.quantize_static(source, target, _Feeds(feeds), op_types_to_quantize=ops, **static)
    elif form == "qoperator":
        quantization.quantize_static(source, target, _Feeds(feeds), quantization.QuantFormat.QOperator, **static)
    elif form == "4-bit":
        from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

        quantizer = MatMulNBitsQuantizer(onnx.load(source), block_size=32, is_symmetric=True)
        quantizer.process()
        quantizer.model.save_model_to_file(target)
    else:
        raise ValueError(f"there is no form {form!r}")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    convert(sys.argv[1], sys.argv[2], sys.argv[3], sys.argv[4:])
