"""Ops that ONNX lacks, spelled out in its stock ops. Floats arrive as float64."""

import numpy as np
from onnx import helper

from epgate.reference.registry import MICROSOFT
from epgate.reference.stock import run_stock

DECOMPOSITIONS = {}


def stock(op, *inputs, opset=21, outputs=1, **attributes):
    names = ["" if value is None else f"x{at}" for at, value in enumerate(inputs)]
    stated = {key: float(value) if isinstance(value, np.floating) else value for key, value in attributes.items()}
    node = helper.make_node(op, names, [f"y{at}" for at in range(outputs)], **stated)
    found = run_stock(node, opset, [None if value is None else np.asarray(value) for value in inputs])
    return np.asarray(found[0]) if outputs == 1 else tuple(found)


def of(*names, domain=MICROSOFT):
    def register(function):
        DECOMPOSITIONS.update({(domain, name): function for name in names})
        return function

    return register


def plus(x, addend):
    return x if addend is None else x + addend


def rms(x, scale, epsilon, axis=-1):
    return stock("RMSNormalization", x, np.ones(1), axis=axis, epsilon=epsilon, opset=23) * scale


def sigmoid(x):
    return stock("Sigmoid", x)


def activation(name, x, *parameters):
    if name in ("ScaledTanh", "ParametricSoftplus"):
        return parameters[0] * stock("Tanh" if name == "ScaledTanh" else "Softplus", parameters[1] * x)
    if name == "Clip":
        return stock("Clip", x, *map(np.float64, parameters))
    keys = ("alpha", "gamma" if name == "Selu" else "beta")
    return stock(name, x, **dict(zip(keys, parameters, strict=False))) if name else x


of("Affine", domain="")(lambda x, alpha=1, beta=0: stock("Add", stock("Mul", x, np.float64(alpha)), np.float64(beta)))
of("Scale", domain="")(lambda x, scale: stock("Mul", x, np.float64(scale)))
of("ScaledTanh", domain="")(lambda x, alpha, beta: activation("ScaledTanh", x, alpha, beta))
of("ParametricSoftplus", domain="")(lambda x, alpha, beta: activation("ParametricSoftplus", x, alpha, beta))
of("ImageScaler", domain="")(
    lambda x, scale, bias: stock("Conv", x, np.full((3, 1, 1, 1), float(scale)), np.float64(bias), group=3)
)
of("DynamicSlice", domain="")(lambda *inputs: stock("Slice", *inputs))
of("Scatter", domain="")(lambda *inputs, axis: stock("ScatterElements", *inputs, axis=axis))
of("SimplifiedLayerNormalization", domain="")(lambda x, scale, axis=-1, epsilon=1e-5: rms(x, scale, epsilon, axis))
of("SampleOp")(lambda x: stock("Identity", x))
of("Pad")(lambda x, pads, value=None, **mode: stock("Pad", x, pads, None if value is None else value[0], **mode))
of("Range")(lambda start, limit, delta=None: stock("Range", start, limit, start * 0 + 1 if delta is None else delta))
of("GatherND")(lambda x, at: stock("GatherND", x, at.astype(np.int64)))
of("Trilu")(lambda *inputs, **upper: stock("Trilu", *inputs, **upper))
of("ExpandDims")(lambda x, axis: stock("Unsqueeze", x, np.int64([axis])))
of("MatMulInteger16")(lambda a, b: stock("MatMul", a.astype(np.int32), b.astype(np.int32)))
of("GatedAdd")(lambda x, y, gate: stock("Add", x, stock("Mul", y, gate)))
of("ScaledSiLU")(lambda x, scale=None, alpha=1: stock("Swish", x * (alpha if scale is None else scale), opset=24))


@of("Crop", domain="")
def crop(x, border, scale=None):
    left, top, right, bottom = border
    inner = stock("Pad", x, np.int64([0, 0, -top, -left, 0, 0, -bottom * (not scale), -right * (not scale)]))
    return stock("Slice", inner, np.int64([0, 0]), np.int64(scale), np.int64([2, 3])) if scale else inner


@of("Unique")
def unique(x):
    values, _, inverse, counts = stock("Unique", x, sorted=0, outputs=4)
    return values, inverse, counts


@of("GridSample")
def grid_sample(x, grid, mode, **stated):
    return stock("GridSample", x, grid, mode={"bilinear": "linear", "bicubic": "cubic"}.get(mode, mode), **stated)


@of("UnfoldTensor")
def unfold(x, size, dim=-1, step=1):
    starts = np.arange(0, x.shape[dim] - size + 1, step)
    return np.stack([stock("Gather", x, starts + offset, axis=dim) for offset in range(size)], -1)


@of("Inverse")
def inverse(x):
    """By Cramer's rule."""
    size = x.shape[-1]
    cofactors = np.zeros_like(x)
    for row, column in np.ndindex(size, size):
        replaced = x.copy()
        replaced[..., row, :] = np.eye(size)[column]
        cofactors[..., column, row] = stock("Det", replaced) / stock("Det", x)
    return cofactors


@of("CDist")
def distances(a, b, metric):
    op = "ReduceL2" if metric == "euclidean" else "ReduceSumSquare"
    return stock(op, stock("Sub", a[:, None], b), np.int64([2]), keepdims=0)


@of("FusedConv")
def fused_conv(x, w, bias=None, z=None, activation_params=(), **stated):
    name = stated.pop("activation")
    return activation(name, plus(stock("Conv", x, w, bias, **stated), z), *activation_params)


@of("FusedGemm")
def fused_gemm(*inputs, **stated):
    name, parameters = stated.pop("activation"), [stated.pop(key) for key in sorted(stated) if "activation_" in key]
    return activation(name, stock("Gemm", *inputs, **stated), *parameters)


@of("FusedMatMul", "TransposeMatMul")
def fused_matmul(a, b, alpha=1, **flags):
    perms = {(0, 0): [0, 1, 2], (0, 1): [0, 2, 1], (1, 0): [1, 0, 2], (1, 1): [1, 2, 0]}
    a, b = (
        stock("Transpose", x, perm=perms[flags.get(f"transBatch{n}", 0), flags.get(f"trans{n}", 0)])
        for x, n in ((a, "A"), (b, "B"))
    )
    return alpha * stock("MatMul", a, b)


@of("ConvTransposeWithDynamicPads")
def dynamic_pads(x, w, pads, bias, **stated):
    return stock("ConvTranspose", x, w, bias, pads=pads.tolist(), **stated)


def padded_pool(
    op, x, kernel_shape, pads=None, auto_pad="NOTSET", strides=None, ceil_mode=0, count_include_pad=0, **more
):
    """Pads by hand, with NaN where a cell must not count, since the stock pools misplace padded windows."""
    rank, dilations = x.ndim - 2, more.get("dilations", [1] * (x.ndim - 2))
    strides, pads = np.array(strides or [1] * rank), np.reshape(pads or [0] * 2 * rank, (2, rank))
    sizes, spans = np.array(x.shape[2:]), (np.array(kernel_shape) - 1) * dilations + 1
    if auto_pad.startswith("SAME"):
        total = (-(-sizes // strides) - 1) * strides + spans - sizes
        pads = np.array([total // 2, total - total // 2])[:: 1 if auto_pad == "SAME_UPPER" else -1]
    x = np.pad(x, [(0, 0), (0, 0), *pads.T], constant_values=0 if count_include_pad else np.nan)
    x = np.pad(x, [(0, 0), (0, 0), *((0, ceil_mode * (each - 1)) for each in strides)], constant_values=np.nan)
    windows = np.lib.stride_tricks.sliding_window_view(x, spans, range(2, x.ndim))
    return op(windows[:, :, *(slice(None, None, step) for step in (*strides, *dilations))], tuple(range(-rank, 0)))


@of("NhwcMaxPool")
def nhwc_max_pool(x, **stated):
    return np.moveaxis(padded_pool(np.nanmax, np.moveaxis(x, -1, 1).astype(np.float64), **stated), 1, -1)


def dequantized(x, scale, zero, axis=-1):
    return stock("DequantizeLinear", x, scale.astype(np.float32), zero, axis=axis % max(x.ndim, 1)).astype(np.float64)


def quantized(y, scale, zero, like):
    return stock("QuantizeLinear", y, scale, np.zeros((), like.dtype) if zero is None else zero)


for name in ("Add", "Mul"):

    @of(f"QLinear{name}")
    def binary(a, a_scale, a_zero, b, b_scale, b_zero, scale, zero=None, *, op=name):
        return quantized(stock(op, dequantized(a, a_scale, a_zero), dequantized(b, b_scale, b_zero)), scale, zero, a)


for name in ("LeakyRelu", "Sigmoid", "Softmax", "AveragePool", "GlobalAveragePool"):

    @of(f"QLinear{name}")
    def unary(x, x_scale, x_zero, scale, zero, *, op=name, channels_last=0, opset=13, **stated):
        real = np.moveaxis(dequantized(x, x_scale, x_zero), -1 if channels_last else 1, 1)
        if opset < 13:
            y = stock(op, stock("Flatten", real, **stated)).reshape(x.shape)
        else:
            y = padded_pool(np.nanmean, real, **stated) if op == "AveragePool" else stock(op, real, **stated)
        return quantized(np.moveaxis(y, 1, -1 if channels_last else 1), scale, zero, x)


@of("QLinearConcat")
def qlinear_concat(scale, zero, *triples, axis):
    parts = [dequantized(*triples[at : at + 3]) for at in range(0, len(triples), 3)]
    return quantized(stock("Concat", *parts, axis=axis), scale, zero, zero)


@of("QLinearWhere")
def qlinear_where(where, *rest):
    return quantized(stock("Where", where, dequantized(*rest[:3]), dequantized(*rest[3:6])), *rest[6:], rest[0])


@of("QLinearConv")
def qlinear_conv(x, x_scale, x_zero, w, w_scale, w_zero, scale, zero, bias=None, *, channels_last, **stated):
    real_bias = None if bias is None else bias * x_scale * w_scale
    y = stock(
        "Conv",
        np.moveaxis(dequantized(x, x_scale, x_zero), -1, 1),
        dequantized(w, w_scale, w_zero, 0),
        real_bias,
        **stated,
    )
    return quantized(np.moveaxis(y, 1, -1), scale, zero, x)


@of("QGemm")
def qgemm(a, a_scale, a_zero, b, b_scale, b_zero, c=None, scale=None, zero=None, *, alpha=1.0, **flags):
    real_b, real_c = (
        dequantized(b, b_scale, b_zero, 1 - flags.get("transB", 0)),
        None if c is None else c * a_scale * b_scale,
    )
    y = stock("Gemm", dequantized(a, a_scale, a_zero), real_b, real_c, alpha=alpha, beta=alpha, **flags)
    return y if scale is None else quantized(y, scale, zero, a)


@of("QAttention")
def qattention(x, w, bias, x_scale, w_scale, lengths, x_zero, w_zero, past, *, num_heads, unidirectional=0):
    q, k, v = np.split(dequantized(x, x_scale, x_zero) @ dequantized(w, w_scale, w_zero) + bias, 3, -1)
    old, count = (None, None) if past is None else past, x.shape[1]
    seen = np.tri(count, count + (0 if past is None else past.shape[3]), 0 if past is None else past.shape[3], bool)
    seen = seen if unidirectional else np.ones_like(seen)
    seen = seen if lengths is None else seen & (np.arange(count) < lengths[:, None, None, None])
    return stock("Attention", q, k, v, seen, *old, q_num_heads=num_heads, kv_num_heads=num_heads, opset=23)


@of("DecoderMaskedMultiHeadAttention")
def decoder_attention(q, k, v, num_heads):
    return stock("Attention", q.reshape(len(q), num_heads, 1, -1), k, v, opset=23).reshape(q.shape)


def fields(packed, bits):
    flags = np.unpackbits(packed, axis=-1, bitorder="little").reshape(*packed.shape[:-1], -1, bits)
    return (flags @ 2 ** np.arange(bits)).astype(np.uint8)


@of("MatMulNBits")
def matmul_nbits(a, b, scales, zeros=None, _=None, bias=None, *, bits, block_size, **sizes):
    levels = fields(b, bits).reshape(len(b), -1)
    middle = np.full(scales.shape, 2 ** (bits - 1))
    zeros = middle if zeros is None else fields(zeros, bits)[:, : scales.shape[1]] if zeros.dtype == np.uint8 else zeros
    w = (levels - zeros.repeat(block_size, 1).astype(np.float64)) * scales.repeat(block_size, 1)
    return plus(stock("MatMul", a, w[:, : sizes["K"]].T), bias)


@of("GatherBlockQuantized")
def gather_blocks(table, at, scales, zeros=None, *, block_size, bits=4, gather_axis=0):
    if table.dtype == np.uint8:
        table, zeros = (
            fields(table, bits),
            np.full(scales.shape, 2 ** (bits - 1), np.uint8) if zeros is None else fields(zeros, bits)[:, :2],
        )
    real = stock("DequantizeLinear", table, scales.astype(np.float32), zeros, axis=1, block_size=block_size, opset=23)
    return stock("Gather", real, at, axis=gather_axis)


@of("EmbedLayerNormalization")
def embedding(ids, kinds, words, places, segments, gamma, beta, mask=None, at=None, *, epsilon=1e-12):
    total = stock("Gather", words, ids) + stock("Gather", places, np.arange(ids.shape[1]) if at is None else at)
    total = total if kinds is None else total + stock("Gather", segments, kinds)
    kept = np.zeros(len(ids)) if mask is None else stock("ReduceSum", mask, np.int64([1]), keepdims=0)
    return stock("LayerNormalization", total, gamma, beta, epsilon=epsilon), kept, total


@of("QEmbedLayerNormalization")
def quantized_embedding(ids, kinds, *rest):
    tables = [None if rest[at] is None else dequantized(rest[at], rest[6 + at], rest[11 + at]) for at in range(5)]
    return embedding(ids, kinds, *tables, rest[5])[:2]


@of("WordConvEmbedding")
def word_embedding(words, filters, bias, characters):
    each = [
        stock("Conv", characters[word[: max(np.count_nonzero(word), 2)]][None, None], filters, bias) for word in words
    ]
    return np.concatenate([stock("GlobalMaxPool", stock("Tanh", y)) for y in each])[..., 0, 0]


@of("DynamicQuantizeLSTM")
def quantized_lstm(
    x, w, r, bias, _, first, cell, peepholes, w_scale, w_zero, r_scale, r_zero, *, hidden_size, direction
):
    """One stock LSTM of one step after another, with the state quantized between them."""

    def rounded(values):
        return dequantized(*stock("DynamicQuantizeLinear", values.astype(np.float32), outputs=3))

    y, x = np.zeros((len(x), *first.shape)), rounded(x)
    for way in range(len(w)):
        weights = [
            dequantized(m[way], scale[way], zero[way]).T[None]
            for m, scale, zero in ((w, w_scale, w_zero), (r, r_scale, r_zero))
        ]
        h, c = first[way], cell[way]
        for step in range(len(x))[:: 1 - 2 * way]:
            states = rounded(h)[None], c[None], peepholes[way][None]
            _, (h,), (c,) = stock(
                "LSTM", x[step][None], *weights, bias[way][None], None, *states, hidden_size=hidden_size, outputs=3
            )
            y[step, way] = h
    return y


@of("BranchwiseRMSNorm")
def branchwise(x, scale=None, *, num_branches=2, epsilon=1e-5):
    parts = np.split(x.reshape(*x.shape[:2], -1), num_branches, -1)
    scales = np.resize(1.0 if scale is None else scale, (num_branches, parts[0].shape[-1]))
    return np.concatenate([rms(part, each, epsilon) for part, each in zip(parts, scales, strict=True)], -1).reshape(
        x.shape
    )


@of("GatedRMSNorm")
def gated_norm(x, scale, gate, activation="silu", epsilon=1e-5):
    return branchwise(x, scale, epsilon=epsilon) * (
        sigmoid(gate) if activation == "sigmoid" else stock("Swish", gate, opset=24)
    )


@of("LinearAttentionGate")
def decay(a, bias, scale, b=None):
    return scale * stock("Softplus", a + bias), None if b is None else sigmoid(b)


@of("EngramGate")
def engram(key, query, value, key_scale, query_scale, scale=1.0, epsilon=1e-5):
    dot = stock("Einsum", rms(key, key_scale, epsilon), rms(query, query_scale, epsilon), equation="bsch,bsch->bsc")
    gate = sigmoid(stock("Sign", dot) * stock("Sqrt", stock("Abs", dot) / key.shape[-1] ** 0.5))
    y = stock("Einsum", gate, value, equation="bsc,bsh->bsch")
    return y, rms(y, scale, epsilon)


def streams_and_gates(x, gates):
    streams = x.reshape(*x.shape[:2], 2, -1)
    return streams, np.broadcast_to(gates[..., None] if gates.ndim == 3 else gates, streams.shape)


@of("HyperConnectionPreMix")
def pre_mix(x, gates, num_branches=0, reduction_scale=1):
    return reduction_scale * stock("Einsum", *streams_and_gates(x, gates), equation="bsch,bsch->bsh")


@of("HyperConnectionPostMix")
def post_mix(x, block, gates, mix=None, num_branches=0):
    streams, gates = streams_and_gates(x, gates)
    mixed = streams if mix is None else stock("Einsum", mix, streams, equation="bsck,bsch->bskh")
    return (mixed + stock("Einsum", gates, block, equation="bskh,bsh->bskh")).reshape(x.shape)


@of("MRotaryEmbedding")
def multimodal_rotary(x, at, cos, sin, mrope_section, mrope_layout, **stated):
    first, second, _ = mrope_section
    tables = []
    for table in (cos, sin):
        time, height, width = table[at]
        if mrope_layout:
            time[..., 1 : 3 * second : 3], time[..., 2 : 3 * mrope_section[2] : 3] = (
                height[..., 1 : 3 * second : 3],
                width[..., 2 : 3 * mrope_section[2] : 3],
            )
        else:
            time[..., first : first + second], time[..., first + second :] = (
                height[..., first : first + second],
                width[..., first + second :],
            )
        tables.append(time)
    return stock("RotaryEmbedding", x, *tables, opset=23, **stated)


@of("VarlenCausalConvWithState")
def packed_causal(x, w, starts, bias, past, activation="none", dilation=1):
    whole = [
        np.hstack([state, x[start:end].T])[None] for state, start, end in zip(past, starts, starts[1:], strict=False)
    ]
    y = np.hstack([stock("Conv", each, w, bias, group=len(w), dilations=[dilation])[0] for each in whole]).T
    return y if activation == "none" else stock("Swish", y, opset=24), np.vstack(
        [each[..., -past.shape[2] :] for each in whole]
    )


@of("RotaryEmbedding")
def contrib_rotary(x, at, cos, sin, **stated):
    return stock("RotaryEmbedding", x, cos, sin, at, opset=23, **stated)


@of("SkipLayerNormalization")
def skip_norm(x, skip, gamma, beta=None, bias=None, epsilon=1e-12):
    total = plus(x + skip, bias)
    return *stock("LayerNormalization", total, gamma, beta, epsilon=epsilon, outputs=3), total


@of("SkipSimplifiedLayerNormalization")
def skip_rms_norm(x, skip, gamma, bias=None, epsilon=1e-12):
    return rms(plus(x + skip, bias), gamma, epsilon)
