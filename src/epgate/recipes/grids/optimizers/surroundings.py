"""Rewrites in graphs that give them much to keep track of: many alike nodes, and neighbours on every side."""

from collections.abc import Iterator

import numpy as np

from epgate.recipes.data import Data, floats
from epgate.recipes.grids.draws import steps
from epgate.recipes.grids.kernels._target import numbers
from epgate.recipes.grids.optimizers._small import small
from epgate.recipes.recipe import Recipe

_MANY = 20


def _each(template: str, count: int = _MANY, joint: str = "  ") -> str:
    """The text for each number, which stands in it as `#`."""
    return joint.join(template.replace("#", str(number)) for number in range(count))


def _many() -> Iterator[Recipe]:
    listed, values = _each("p#", joint=", "), dict[str, Data](x=floats(_MANY, 3), image=floats(1, 16, 2, 2))
    values |= {f"at{number}": _MANY - 1 - number for number in range(_MANY)}
    values |= {f"k{number}": np.array([number % 7, 1, 2], np.float32) for number in range(_MANY)}
    values |= {f"w{number}": steps(16, 16, 1, 1, most=2, step=2**-3) for number in range(_MANY)}
    values |= {"half": floats(2, 3, dtype=np.float16), "two": 2.0}
    graphs = {
        "gathers": f"(x) => (y) {{ n = Neg(x) {_each('p# = Gather(n, at#)')}  y = Concat <axis = 0> ({listed}) }}",
        "constants": f"(x) => (y) {{ {_each('p# = Add(x, k#)')}  y = Sum({listed}) }}",
        "twin-inputs": f"""(x) => (y) {{ {_each("p# = Mul(x, k#)")}  a = Max({listed})  b = Max({listed})
            c = Min({listed})  y = Sum(a, b, c) }}""",
        "twin-outputs": f"""(x) => (y) {{ {listed} = Split(x)  {_each("q#", joint=", ")} = Split(x)
            {_each("r# = Mul(p#, q#)")}  y = Concat <axis = 0> ({_each("r#", joint=", ")}) }}""",
        "convs": f"(image) => (y) {{ n = Add(image, two) {_each('p# = Conv(n, w#)')}  y = Sum({listed}) }}",
        "convs-of-inputs": f"""(image) => (y) {{ {_each("e# = Elu <alpha = #.5> (image)")}
            {_each("p# = Conv(e#, w#)")}  y = Max({listed}) }}""",
        "casts": f"""(half) => (y) {{ n = Neg(half) {_each("a# = Cast <to = 1> (n)  b# = Elu <alpha = #.5> (a#)")}
            {_each("c# = Cast <to = 10> (b#)  p# = Abs(c#)")}  y = Concat <axis = 0> ({listed}) }}""",
        "halves": f"""(half) => (y) {{ {_each("a# = LeakyRelu <alpha = #.5> (half)  b# = Transpose(a#)  p# = Abs(b#)")}
            y = Concat <axis = 0> ({listed}) }}""",
    }
    for name, graph in graphs.items():
        yield small(f"many-{name}", f"A graph with {_MANY} alike {name.replace('-', ' ')} is right.", graph, **values)


def _surrounded() -> Iterator[Recipe]:
    """A fusion must move the edges of nodes before and after it, which an input or an output of the graph lacks."""
    values: dict[str, Data] = {"x": floats(2, 3, 8), "skip": floats(2, 3, 8), "image": floats(1, 2, 4, 6)}
    values |= {"half": floats(2, 3, 8, dtype=np.float16), "half_skip": floats(2, 3, 8, dtype=np.float16)}
    values |= {name: floats(8) for name in ("bias", "gamma", "beta")} | {"w": steps(8, 8, most=2, step=2**-3)}
    values |= {f"from{row}{column}": [row, column] for row in (0, 1) for column in (0, 1)}
    values |= {"ends": [99, 99], "axes": [2, 3], "twos": [2, 2], "two": 2.0, "epsilon": 1e-5, "whole_two": 2}
    values |= {f"list{number}": [number] for number in range(4)} | {
        "narrow_starts": np.array([0, 1], np.int32),
        "narrow_ends": np.array([1, 3], np.int32),
    }
    corners = "  ".join(f"p{at} = Slice(n, from{at}, ends, axes, twos)" for at in ("00", "01", "10", "11"))
    turn, back = "Transpose <perm = [0, 2, 3, 1]>", "Transpose <perm = [0, 3, 1, 2]>"
    sized = "s = Shape(x)  one = Slice(s, list2, list3, list0)  size = Squeeze <axes = [0]> (one)"
    norm = "variance = ReduceMean <axes = [-1]> (squares)  padded = Add(variance, epsilon)  deviation = Sqrt(padded)"
    graphs = {
        "focus": (
            13,
            f"(image) => (y) {{ n = Neg(image) {corners}  c = Concat <axis = 1> (p00, p10, p01, p11)  y = Abs(c) }}",
        ),
        "skip-norm": (
            13,
            """(x, skip) => (y) { a = MatMul(x, w)  b = Add(a, bias)  s = Neg(skip)  g = Neg(gamma)
            n = com.microsoft.SkipLayerNormalization <epsilon = 0.25> (b, s, g, beta)  m = Neg(n)  y = Mul(m, n) }""",
        ),
        "half-sum-into-norm": (
            17,
            """(half, half_skip) => (y) { total = Add(half, half_skip)  wide = Cast <to = 1> (total)
            n = LayerNormalization(wide, gamma, beta)  y = Neg(n) }""",
        ),
        "norm-with-two-subs": (
            12,
            f"""(x) => (y) {{ mean = ReduceMean <axes = [-1]> (x)  d = Sub(x, mean)  e = Sub(x, mean)
            wide = Cast <to = 1> (d)  squares = Pow(wide, two) {norm}  unit = Div(e, deviation)
            scaled = Mul(unit, gamma)  y = Add(scaled, beta) }}""",
        ),
        "reshape-by-half-size": (
            12,
            f"""(float[B, S, W] x) => (y) {{ {sized}  half_of = Div(size, whole_two)
            last = Unsqueeze <axes = [0]> (half_of)  sizes = Concat <axis = 0> (list0, list0, list2, last)
            y = Reshape(x, sizes) }}""",
        ),
        "reshape-by-product": (
            12,
            f"""(float[B, S, W] x) => (y) {{ {sized}  other = Slice(s, list1, list2, list0)
            length = Squeeze <axes = [0]> (other)  area = Mul(length, size)  last = Unsqueeze <axes = [0]> (area)
            sizes = Concat <axis = 0> (list0, last)  y = Reshape(x, sizes) }}""",
        ),
        "slice-without-axes": (
            13,
            f"(image) => (y) {{ t = {turn} (image)  s = Slice(t, from01, twos)  y = {back} (s) }}",
        ),
        "narrow-slice-without-axes": (
            13,
            f"(image) => (y) {{ t = {turn} (image)  s = Slice(t, narrow_starts, narrow_ends)  y = {back} (s) }}",
        ),
        "old-slice-without-axes": (
            9,
            f"""(image) => (y) {{ t = {turn} (image)
                s = Slice <starts = [0, 1, 0, 0], ends = [1, 3, 4, 2]> (t)  y = {back} (s) }}""",
        ),
    }
    for name, (opset, graph) in graphs.items():
        yield small(f"surrounded-{name}", f"The pattern `{name}` is right between other nodes.", graph, opset, **values)


def _quantized() -> Iterator[Recipe]:
    values: dict[str, Data] = {"x": numbers("uint8", 1, 4, 3, 3, low=0, high=30), "step": 2.0**-4, "zero": np.uint8(0)}
    values |= {"filters": numbers("int8", 4, 4, 1, 1), "fine": 2.0**-6, "centre": np.int8(0), "low": 0.0, "high": 16.0}
    values |= {"row": numbers("uint8", 4), "steps": [2.0**-4] * 4, "zeros": np.zeros(4, np.uint8), "list0": [0]}
    start, end = "a = DequantizeLinear(x, step, zero)", "y = QuantizeLinear(last, step, zero)"
    conv = f"{start}  w = DequantizeLinear(filters, fine, centre)  c = Conv(a, w)"
    turn, back = "Transpose <perm = [0, 2, 3, 1]>", "Transpose <perm = [0, 3, 1, 2]>"
    unturned = {"optimization.disable_specified_optimizers": "ReluQuantRewrite;ClipQuantRewrite"}
    graphs = {
        "conv-relu": (f"{conv}  last = Relu(c) {end}", unturned),
        "conv-clip": (f"{conv}  last = Clip(c, low, high) {end}", unturned),
        "conv-pools": (
            f"""{conv}  q = QuantizeLinear(c, step, zero)  p = MaxPool <kernel_shape = [2, 2]> (q)
            d = DequantizeLinear(p, step, zero)  last = Add(d, d) {end}""",
            {},
        ),
        "shared-row": (
            f"""{start}  r = DequantizeLinear(row, step, zero)  t = {turn} (a)  b = Add(t, r)  c = Mul(b, r)
            last = {back} (c) {end}""",
            {},
        ),
        "row-by-axis": (
            f"""{start}  r = DequantizeLinear <axis = 0> (row, steps, zeros)  t = {turn} (a)  b = Add(t, r)
            last = {back} (b) {end}""",
            {},
        ),
        "row-twice": (
            f"""{start}  r = DequantizeLinear(row, step, zero)  t = {turn} (a)  b = Add(t, r)  c = Add(b, r)
            d = {back} (c)  e = {turn} (a)  f = Max(e, r)  g = {back} (f)  last = Add(d, g) {end}""",
            {},
        ),
        "transposes-by-axis": (
            f"""t = {turn} (x)  a = DequantizeLinear <axis = 3> (t, steps, zeros)  b = {back} (a)
            c = QuantizeLinear <axis = 1> (b, steps, zeros)  last = DequantizeLinear(c, step, zero) {end}""",
            {},
        ),
    }
    for name, (nodes, session) in graphs.items():
        case = small(
            f"quantized-{name}", f"The quantized pattern `{name}` is right.", f"(x) => (y) {{ {nodes} }}", **values
        )
        yield case.stating(session=session)


def _on_request() -> Iterator[Recipe]:
    """Rewrites that a session entry switches on or tunes."""
    values: dict[str, Data] = {"x": floats(2, 3, 64), "bias": floats(64), "w": steps(64, 64, most=1, step=2**-5)}
    values |= {
        "whole": np.resize(np.array([127, -64, 3, 90], np.float32), (3, 64)) / 128,
        "levels": numbers("int8", 64, 8),
    }
    values |= {"step": 2.0**-4, "zero": np.int8(0), "small": steps(2, 8, most=30, step=2**-4)}
    gelus = {
        "bias": "a = com.microsoft.BiasGelu(x, bias)",
        "after-product": "p = MatMul(x, w)  a = com.microsoft.Gelu(p)",
        "after-product-bias": "p = MatMul(x, w)  a = com.microsoft.BiasGelu(p, bias)",
    }
    for name, nodes in gelus.items():
        purpose = "Asked to, the optimizer takes the tanh Gelu for the erf one, which is at most 5e-4 away."
        case = small(f"approximate-gelu-{name}", purpose, f"(x) => (y) {{ {nodes}  y = Neg(a) }}", **values)
        case = case.stating(session={"optimization.enable_gelu_approximation": "1"}, rtol=0, atol=5e-4)
        yield case.rewritten({"FastGelu": 1}, since="extended")
    for block in (16, -1):
        graph = "(whole) => (y) { w8 = DequantizeLinear(levels, step, zero)  y = MatMul(whole, w8) }"
        case = small(
            f"product-in-blocks-{abs(block)}",
            "A product by int8 weights is right in any size of block.",
            graph,
            21,
            **values,
        )
        yield case.stating(session={"session.qdq_matmulnbits_block_size": block})
    pair = "q = QuantizeLinear(n, step, zero)  d = DequantizeLinear(q, step, zero)"
    graphs = {
        "inner": f"(small) => (y) {{ n = Neg(small) {pair}  a = Abs(d)  y = Add(a, d) }}",
        "output": f"(small) => (d) {{ n = Neg(small) {pair} }}",
        "input": f"(small) => (y) {{ {pair.replace('(n,', '(small,')}  y = Abs(d) }}",
    }
    for name, graph in graphs.items():
        purpose = "Asked to, the optimizer removes a QDQ pair, which these values pass unchanged."
        case = small(f"cleanup-{name}", purpose, graph, **values)
        yield case.stating(session={"session.enable_quant_qdq_cleanup": "1"}).rewritten(
            {"QuantizeLinear": 0}, since="extended"
        )


def _fixed_dimensions() -> Iterator[Recipe]:
    graph = "(float[batch, length, 4] x) => (y) { sizes = Shape(x)  ones = ConstantOfShape(sizes)  y = Add(x, ones) }"
    case = small(
        "fixed-dimensions", "Once a session fixes the symbolic dimensions, a Shape is folded.", graph, x=floats(2, 3, 4)
    )
    yield case.stating(fixed_dimensions={"batch": 2, "length": 3}).rewritten({"Shape": 0})
    partly = small("fixed-batch", "A Shape stays while one of its dimensions is symbolic.", graph, x=floats(2, 3, 4))
    yield partly.stating(fixed_dimensions={"batch": 2, "absent": 1}).rewritten({"Shape": 1})


def recipes() -> Iterator[Recipe]:
    yield from _many()
    yield from _surrounded()
    yield from _quantized()
    yield from _on_request()
    yield from _fixed_dimensions()
