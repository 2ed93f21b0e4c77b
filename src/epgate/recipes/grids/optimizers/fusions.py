"""Fusions around products, convolutions and norms that no other family makes fire."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import ml_dtypes
import numpy as np

from epgate.recipes.data import Data, floats, integers
from epgate.recipes.grids.draws import activations, anything, weights
from epgate.recipes.recipe import Recipe, Variation, recipe
from epgate.recipes.variations import fed, in_branch, swapped, tapped, twin, with_value

_END = 2**63 - 1


def _focus(
    name: str, purpose: str, phases: Sequence[tuple[int, int]], *, is_chained: bool = False, end: int = _END
) -> Recipe:
    """The first layer of YOLOv5: every other pixel, from each of four corners, stacked as channels."""
    nodes, constants = [], dict[str, Data]()
    for number, (row, column) in enumerate(phases):
        if is_chained:
            nodes += [
                f"rows{number} = Slice(x, from{row}, end, down, two)",
                f"part{number} = Slice(rows{number}, from{column}, end, across, two)",
            ]
            constants |= {"from0": [0], "from1": [1], "end": [end], "down": [2], "across": [3], "two": [2]}
        else:
            nodes += [f"part{number} = Slice(x, corner{number}, end, axes, twos)"]
            constants |= {f"corner{number}": [row, column], "end": [end] * 2, "axes": [2, 3], "twos": [2, 2]}
    graph = f"(x) => (y) {{ {' '.join(nodes)} y = Concat <axis = 1> (part0, part1, part2, part3) }}"
    return recipe(f"focus-{name}", purpose, graph, {"x": floats(2, 3, 4, 6)}, constants=constants, about=["Concat"])


def _focuses() -> Iterator[Recipe]:
    by_rows, by_columns = [(0, 0), (0, 1), (1, 0), (1, 1)], [(0, 0), (1, 0), (0, 1), (1, 1)]
    plain = _focus("rows", "Four strided Slices and a Concat become a SpaceToDepth.", by_rows)
    for case in (
        plain,
        _focus(
            "columns",
            "Slices in another order become a SpaceToDepth whose channels are put back in that order.",
            by_columns,
        ),
        _focus("chained", "A Slice for each axis becomes a SpaceToDepth too.", by_columns, is_chained=True),
    ):
        yield case.rewritten({"SpaceToDepth": 1, "Slice": 0})
    yield _focus(
        "repeated", "Slices of which two start at one corner are no SpaceToDepth.", [*by_rows[:3], (0, 1)]
    ).rewritten({"SpaceToDepth": 0})
    yield _focus("cropped", "Slices that stop before the edge are no SpaceToDepth.", by_rows, end=4).rewritten(
        {"SpaceToDepth": 0}
    )
    yield from (plain.vary(each) for each in (tapped("part1"), fed("twos"), in_branch()))


def _bias_of(*shape: int) -> Variation:
    sizes = "-".join(map(str, shape))
    change = with_value("bias", f"has the shape {list(shape)}", lambda bias: np.resize(bias[:7], shape))
    return replace(change, suffix=f"bias-{sizes}")


def _biases() -> Iterator[Recipe]:
    rows = [{"x": activations(batch, 3, 32), "skip": floats(batch, 3, 8)} for batch in (2, 1)]
    norm = recipe(
        "bias-into-skip-norm",
        "The bias of a product becomes an input of the SkipLayerNormalization after it.",
        """(x, skip) => (y) { product = MatMul(x, w)  biased = Add(product, bias)
                              y = com.microsoft.SkipLayerNormalization(biased, skip, gamma, beta) }""",
        *rows,
        constants={"w": weights(32, 8), **{name: floats(8) for name in ("bias", "gamma", "beta")}},
        about=["SkipLayerNormalization"],
    )
    yield norm.rewritten({"Add": 0}, since="extended")
    yield from (
        norm.vary(each)
        for each in (
            tapped("biased"),
            swapped("biased"),
            _bias_of(1),
            _bias_of(3, 8),
        )
    )
    product = recipe(
        "bias-into-4-bit-product",
        "An Add of a bias becomes an input of the MatMulNBits before it.",
        """(x) => (y) { product = com.microsoft.MatMulNBits <K = 32, N = 8, bits = 4, block_size = 16> (x, b, scales)
                        y = Add(product, bias) }""",
        *({"x": feed["x"]} for feed in rows),
        constants={"b": anything("uint8", 8, 2, 8), "scales": floats(8, 2, low=2**-5, high=2**-4), "bias": floats(8)},
        about=["MatMulNBits"],
    )
    yield product.rewritten({"Add": 0}, since="extended")
    yield from (
        product.vary(each)
        for each in (
            tapped("product"),
            swapped("y"),
            fed("bias"),
            _bias_of(3, 8),
            _bias_of(1, 1, 1, 8),
        )
    )


def _residuals() -> Iterator[Recipe]:
    """Weights that are fed keep a Conv out of the blocked layout, which would take the Add itself."""
    feed = {"x": activations(1, 3, 5, 6), "w": weights(4, 3, 3, 3), "skip": floats(1, 4, 3, 4)}
    for name, node in (
        ("relu", "Relu(total)"),
        ("leaky", "LeakyRelu <alpha = 0.25> (total)"),
        ("clip", "Clip(total, low, high)"),
    ):
        case = recipe(
            f"conv-add-{name}",
            "A Conv, the Add of a residual and an activation become one node.",
            f"(x, w, skip) => (y) {{ c = Conv(x, w, bias)  total = Add(c, skip)  y = {node} }}",
            feed,
            constants={"bias": weights(4), **({"low": -0.5, "high": 1.0} if name == "clip" else {})},
            about=["Conv"],
        )
        yield case.rewritten({"FusedConv": 1, "Add": 0}, since="all")
    yield from (case.vary(each) for each in (tapped("c"), tapped("total"), swapped("total")))


def _lowered_weights() -> Iterator[Recipe]:
    """A 4-bit product as other tools write it, which a session entry has the optimizer join again."""
    forms = {
        "blocks": ((32, 8), (2, 8), "w = DequantizeLinear <axis = 0, block_size = 16> ({})"),
        "rows": (
            (8, 2, 16),
            (8, 2, 1),
            """blocks = DequantizeLinear <axis = 2, block_size = 16> ({})  rows = Reshape(blocks, sizes)
               w = Transpose <perm = [1, 0]> (rows)""",
        ),
    }
    for name, (shape, blocks, nodes) in forms.items():
        for word, inputs, last in (
            ("plain", "levels, scales", "MatMul(x, w)"),
            ("shifted-gemm", "levels, scales, zeros", "Gemm(x, w, bias)"),
        ):
            constants: dict[str, Data] = {
                "levels": integers(*shape, low=0, high=15, dtype=ml_dtypes.uint4),
                "zeros": integers(*blocks, low=0, high=15, dtype=ml_dtypes.uint4),
                "scales": floats(*blocks, low=2**-6, high=2**-5),
                "sizes": [8, 32],
                "bias": floats(8),
            }
            graph = f"(x) => (y) {{ {nodes.format(inputs)}  y = {last} }}"
            whole = np.resize([127, -64, 3, 90], (3, 32)).astype(np.float32) / 128  # which 8 bits hold exactly
            case = recipe(
                f"lowered-4-bit-{name}-{word}",
                "Dequantized 4-bit weights and their product become a MatMulNBits, if a session asks for that.",
                graph,
                {"x": whole},
                constants={key: data for key, data in constants.items() if key in graph},
                opset=21,
                about=["DequantizeLinear"],
                session={"session.enable_dq_matmulnbits_fusion": "1"},
            )
            # A rule takes the Transpose into a Gemm before this fusion looks for it.
            yield case if "Transpose" in graph and "Gemm" in graph else case.rewritten({"MatMulNBits": 1})
            if word == "plain":
                yield case.vary(tapped("w"))


def _signed_weights() -> Iterator[Recipe]:
    for op, inputs in (
        ("MatMulInteger", "a, w, a_zero, w_zero"),
        ("QLinearMatMul", "a, step, a_zero, w, step, w_zero, wide, a_zero"),
    ):
        graph = f"(a) => (y) {{ y = {op}({inputs}) }}"
        constants: dict[str, Data] = {
            "w": anything("int8", 16, 8),
            "a_zero": np.uint8(120),
            "w_zero": np.int8(0),
            "step": 2.0**-4,
            "wide": 4.0,
        }
        precise = recipe(
            f"precise-{op.lower()}",
            f"With `session.x64quantprecision`, a {op} of uint8 by int8 is exact on any CPU.",
            graph,
            {"a": anything("uint8", 3, 16)},
            constants={key: data for key, data in constants.items() if key in graph},
            about=[op],
            session={"session.x64quantprecision": "1"},
        )
        yield precise
        if op == "QLinearMatMul":
            yield precise.vary(twin("y"))


def recipes() -> Iterator[Recipe]:
    yield from _focuses()
    yield from _biases()
    yield from _residuals()
    yield from _lowered_weights()
    yield from _signed_weights()
