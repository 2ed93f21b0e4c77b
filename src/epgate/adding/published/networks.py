"""Graphs for networks that are published only as weights. The sizes are read from the weights."""

from collections.abc import Mapping

import numpy as np
import onnx
from onnx import numpy_helper

from epgate.model.graph import reads
from epgate.tensors.values import Array

_HEADER = '<ir_version: 8, opset_import: ["" : 17]>'


def gpt2(weights: Mapping[str, Array], heads: int = 12) -> onnx.ModelProto:
    """A decoder with a cache, with the names that Hugging Face's exporter gives its inputs and outputs."""
    own = {name.removeprefix("transformer.").replace(".", "_"): value for name, value in weights.items()}
    (words, width), layers = own["wte_weight"].shape, range(sum(name.endswith("ln_1_bias") for name in own))
    size, each = width // heads, [(n, part) for n in layers for part in ("key", "value")]
    pasts = "".join(f', float[batch, {heads}, past, {size}] "past_key_values.{n}.{part}"' for n, part in each)
    presents = "".join(f', float[batch, {heads}, total, {size}] "present.{n}.{part}"' for n, part in each)
    text = f"""
        gpt2 (int64[batch, tokens] input_ids, int64[batch, total] attention_mask, int64[batch, tokens] position_ids
              {pasts}) => (float[batch, tokens, {words}] logits {presents})
        <int64 zero = {{0}}, int64 one = {{1}}, int64[1] last = {{-1}}, int64[2] middle = {{1, 2}},
         int64[4] split = {{0, 0, {heads}, {size}}}, int64[3] merged = {{0, 0, {width}}},
         int64[3] thirds = {{{width}, {width}, {width}}}, float root = {{{size**0.5}}}, float lowest = {{-10000}},
         float half = {{0.5}}, float unit = {{1}}, float three = {{3}},
         float cubic = {{0.044715}}, float slope = {{0.7978846}}> {{
            embedded = Gather(wte_weight, input_ids)
            placed = Gather(wpe_weight, position_ids)
            x0 = Add(embedded, placed)
            mask_shape = Shape(attention_mask)
            total = Gather(mask_shape, one)
            ids_shape = Shape(input_ids)
            new = Gather(ids_shape, one)
            start = Sub(total, new)
            keys = Range(zero, total, one)
            queries = Range(start, total, one)
            rows = Unsqueeze(queries, last)
            is_earlier = LessOrEqual(keys, rows)
            wide_mask = Unsqueeze(attention_mask, middle)
            is_token = Cast <to = 9> (wide_mask)
            is_seen = And(is_earlier, is_token)
            {"".join(map(_gpt2_layer, layers))}
            normed = LayerNormalization(x{len(layers)}, ln_f_weight, ln_f_bias)
            head = Transpose(wte_weight)
            logits = MatMul(normed, head)
        }}"""
    return _with_weights(text, own)


def _gpt2_layer(n: int) -> str:
    def linear(y: str, x: str, name: str) -> str:
        return f"{y}_product = MatMul({x}, h_{n}_{name}_weight)  {y} = Add({y}_product, h_{n}_{name}_bias)"

    def heads_of(x: str) -> str:
        return f"{x}_split = Reshape({x}, split)  {x}_heads = Transpose <perm = [0, 2, 1, 3]> ({x}_split)"

    return f"""
        a{n} = LayerNormalization(x{n}, h_{n}_ln_1_weight, h_{n}_ln_1_bias)
        {linear(f"qkv{n}", f"a{n}", "attn_c_attn")}
        q{n}, k{n}, v{n} = Split <axis = 2> (qkv{n}, thirds)
        {heads_of(f"q{n}")} {heads_of(f"k{n}")} {heads_of(f"v{n}")}
        "present.{n}.key" = Concat <axis = 2> ("past_key_values.{n}.key", k{n}_heads)
        "present.{n}.value" = Concat <axis = 2> ("past_key_values.{n}.value", v{n}_heads)
        turned{n} = Transpose <perm = [0, 1, 3, 2]> ("present.{n}.key")
        products{n} = MatMul(q{n}_heads, turned{n})
        scores{n} = Div(products{n}, root)
        masked{n} = Where(is_seen, scores{n}, lowest)
        shares{n} = Softmax <axis = -1> (masked{n})
        mixed{n} = MatMul(shares{n}, "present.{n}.value")
        by_token{n} = Transpose <perm = [0, 2, 1, 3]> (mixed{n})
        context{n} = Reshape(by_token{n}, merged)
        {linear(f"attended{n}", f"context{n}", "attn_c_proj")}
        y{n} = Add(x{n}, attended{n})
        b{n} = LayerNormalization(y{n}, h_{n}_ln_2_weight, h_{n}_ln_2_bias)
        {linear(f"wide{n}", f"b{n}", "mlp_c_fc")}
        halved{n} = Mul(wide{n}, half)
        cubed{n} = Pow(wide{n}, three)
        term{n} = Mul(cubed{n}, cubic)
        sum{n} = Add(wide{n}, term{n})
        scaled{n} = Mul(sum{n}, slope)
        bent{n} = Tanh(scaled{n})
        gate{n} = Add(bent{n}, unit)
        gelu{n} = Mul(halved{n}, gate{n})
        {linear(f"narrow{n}", f"gelu{n}", "mlp_c_proj")}
        x{n + 1} = Add(y{n}, narrow{n})
    """


def resnet(weights: Mapping[str, Array]) -> onnx.ModelProto:
    """A ResNet of basic blocks, with its batch norms folded into the convolutions, as PyTorch exports it."""
    own = {"fc_weight": weights["fc.weight"], "fc_bias": weights["fc.bias"]}

    def conv(x: str, name: str, norm: str, stride: int) -> str:
        y, scale = name.replace(".", "_"), weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + 1e-5)
        own[f"{y}_weight"] = weights[f"{name}.weight"] * scale[:, None, None, None]
        own[f"{y}_bias"] = weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * scale
        pads = [own[f"{y}_weight"].shape[-1] // 2] * 4
        lines.append(f"{y} = Conv <pads = {pads}, strides = {[stride] * 2}> ({x}, {y}_weight, {y}_bias)")
        return y

    def apply(op: str, *inputs: str) -> str:
        lines.append(f"t{len(lines)} = {op} ({', '.join(inputs)})")
        return f"t{len(lines) - 1}"

    lines: list[str] = []
    x = apply("Relu", conv("image", "conv1", "bn1", 2))
    x = apply("MaxPool <kernel_shape = [3, 3], pads = [1, 1, 1, 1], strides = [2, 2]>", x)
    for block in sorted(name.removesuffix(".conv2.weight") for name in weights if name.endswith(".conv2.weight")):
        shrinks = f"{block}.downsample.0.weight" in weights
        y = apply("Relu", conv(x, f"{block}.conv1", f"{block}.bn1", 1 + shrinks))
        y = conv(y, f"{block}.conv2", f"{block}.bn2", 1)
        x = apply(
            "Relu", apply("Add", y, conv(x, f"{block}.downsample.0", f"{block}.downsample.1", 2) if shrinks else x)
        )
    lines.append(f"logits = Gemm <transB = 1> ({apply('Flatten', apply('GlobalAveragePool', x))}, fc_weight, fc_bias)")
    signature = f"resnet (float[batch, 3, height, width] image) => (float[batch, {len(own['fc_bias'])}] logits)"
    return _with_weights(f"{signature} {{ {' '.join(lines)} }}", own)


def _with_weights(text: str, weights: Mapping[str, Array]) -> onnx.ModelProto:
    model = onnx.parser.parse_model(_HEADER + text)
    for node in model.graph.node:
        node.name = f"{node.op_type}_{node.output[0]}"
    read = {name for node in model.graph.node for name in reads(node)}
    model.graph.initializer.extend(numpy_helper.from_array(weights[name], name) for name in sorted(read & {*weights}))
    return model
