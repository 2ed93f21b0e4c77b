"""A Pad before a Conv or a pool, which may become that op's own padding only where the two mean the same."""

from collections.abc import Iterator, Sequence

import numpy as np

from epgate.recipes.data import Data, floats
from epgate.recipes.recipe import Recipe
from epgate.recipes.sketch import sketch
from epgate.recipes.variations import at_opset, before_cast, in_branch, in_type, overridable, tapped

_ISSUES = "https://github.com/microsoft/onnxruntime/issues"
_UNEVEN = (0, 0, 1, 0, 0, 0, 2, 1)
_BORDER = (0, 0, 1, 1, 0, 0, 1, 1)
_WINDOW = "kernel_shape = [2, 3]"
_NO_PADS = "pads = [0, 0, 0, 0]"


def _conv(
    name: str,
    purpose: str,
    attributes: str = _NO_PADS,
    pad: str = "(x, pads)",
    *,
    pads: Sequence[int] = _UNEVEN,
    opset: int = 11,
    **more: Data,
) -> Recipe:
    nodes = f"padded = Pad {pad}  y = Conv <{attributes}> (padded, w)"
    channels = 2 + (pads[1] if len(pads) == 8 else 0)
    return sketch(
        f"pad-conv-{name}",
        purpose,
        nodes,
        {"x": floats(1, 2, 4, 5)},
        opset=opset,
        outputs="y",
        pads=list(pads),
        w=floats(2, channels, 2, 3),
        **more,
    )


def _pool(
    op: str, name: str, purpose: str, attributes: str = _NO_PADS, pads: Sequence[int] = _BORDER, *, opset: int = 11
) -> Recipe:
    """The data is negative, so that a padded zero wins a maximum and moves an average."""
    nodes = f"padded = Pad(x, pads)  y = {op} <{', '.join(filter(None, [_WINDOW, attributes]))}> (padded)"
    return sketch(
        f"pad-{op.lower()}-{name}",
        purpose,
        nodes,
        {"x": floats(1, 2, 4, 5, low=-3, high=-1)},
        opset=opset,
        pads=list(pads),
    )


def _convs() -> Iterator[Recipe]:
    own = _conv("own-pads", "The pads of a Pad add to those of the Conv, side by side.", "pads = [0, 1, 1, 2]")
    yield own.rewritten({"Pad": 0})
    yield own.vary(tapped("padded"))
    yield own.vary(in_branch())
    yield _conv("no-pads", "A Conv that states no pads gains those of a Pad.", "strides = [2, 1]")
    yield _conv("same-upper", "A Conv that pads by itself cannot take explicit pads too.", 'auto_pad = "SAME_UPPER"')
    yield _conv("reflect", "A Conv cannot pad by reflection.", pad='<mode = "reflect"> (x, pads)').rewritten({"Pad": 1})
    yield _conv("crop", "A negative pad crops, which a Conv cannot.", pads=(0, 0, -1, 1, 0, 0, 1, 0))
    yield _conv("channels", "A Pad that adds a channel is no spatial padding.", pads=(0, 1, 1, 0, 0, 0, 0, 1))
    yield _conv(
        "axes",
        "The pads of a Pad belong to the axes that it names.",
        pad='(x, pads, "", axes)',
        pads=(1, 0, 2, 1),
        opset=18,
        axes=[3, 2],
    )
    yield _conv("value-omitted", "An empty name for the value of a Pad means zero.", pad='(x, pads, "")')
    zero = _conv(
        "zero-value", "A Pad that states its value as zero is the padding of a Conv.", pad="(x, pads, value)", value=0.0
    )
    yield zero.vary(overridable("value", 1.5))
    yield sketch(
        "pad-conv-weights",
        "A Pad of the filters is not the padding of the image.",
        f"padded = Pad(w, pads)  y = Conv <{_NO_PADS}> (x, padded)",
        {"x": floats(1, 2, 5, 6), "w": floats(2, 2, 2, 2)},
        opset=11,
        pads=_BORDER,
    )
    cast = _conv("cast", "A Cast between a Pad and a Conv keeps the padding.")
    yield cast.vary(in_type(np.float64, keep=["w"]), before_cast("padded", np.float32))
    yield sketch(
        "pad-cast-conv-unknown-rank",
        "A Pad of a tensor of unknown rank folds past a Cast, or stays.",
        f"""shape = Compress(sizes, kept)  image = Reshape(x, shape)  padded = Pad(image, pads)
            narrow = Cast <to = 1> (padded)  y = Conv <{_NO_PADS}> (narrow, w)""",
        {"x": floats(40, dtype=np.float64), "kept": [True] * 4},
        opset=11,
        sizes=[1, 2, 4, 5],
        pads=_UNEVEN,
        w=floats(2, 2, 2, 3),
    )


def _averages() -> Iterator[Recipe]:
    op = "AveragePool"
    yield _pool(
        op, "zeros-count", "Padded zeros count in an average, though the pool's own padding would not."
    ).stating(upstream=(f"{_ISSUES}/22177",), fixed_by=(23190,))
    yield _pool(
        op, "trailing", "Zeros after the data count in the average of opset 19.", "", (0, 0, 0, 0, 0, 0, 1, 2), opset=19
    ).stating(upstream=(f"{_ISSUES}/26708",))
    yield _pool(
        op,
        "own-pads-left-out",
        "Padded zeros count in an average while the pool's own padding does not.",
        "pads = [1, 0, 0, 1]",
        (0, 0, 0, 1, 0, 0, 1, 0),
    )
    counted = _pool(
        op,
        "own-pads-count",
        "A pool that counts its padding can take over a Pad.",
        "pads = [1, 0, 0, 1], count_include_pad = 1",
        (0, 0, 0, 1, 0, 0, 1, 0),
    )
    yield counted
    yield counted.vary(at_opset(19))
    yield _pool(
        op,
        "ceil-mode",
        "A last window that holds only padded zeros still gives an output.",
        f"{_NO_PADS}, strides = [2, 2], ceil_mode = 1",
        (0, 0, 0, 0, 0, 0, 1, 1),
    )
    yield _pool(
        op,
        "as-wide-as-window",
        "A Pad may be as wide as the averaging window, unlike the pool's own pads.",
        pads=(0, 0, 2, 0, 0, 0, 0, 3),
    )


def _maxima() -> Iterator[Recipe]:
    op = "MaxPool"
    wins = _pool(op, "zeros-win", "A padded zero wins the maximum over negative data.")
    yield wins.rewritten({"Pad": 1})
    yield _pool(op, "no-pads", "A padded zero wins in a MaxPool that states no pads.", "")
    yield _pool(
        op,
        "as-wide-as-window",
        "A Pad may be as wide as the window of a MaxPool, unlike its own pads.",
        pads=(0, 0, 2, 3, 0, 0, 2, 3),
    )
    yield sketch(
        "pad-maxpool-indices",
        "The indices of a MaxPool count the padded elements.",
        f"padded = Pad(x, pads)  y, at = MaxPool <{_WINDOW}, {_NO_PADS}, strides = [2, 2]> (padded)",
        {"x": floats(1, 1, 4, 5, low=1, high=5)},
        opset=11,
        outputs="y, at",
        pads=_BORDER,
    )


def recipes() -> Iterator[Recipe]:
    yield from _convs()
    yield from _averages()
    yield from _maxima()
