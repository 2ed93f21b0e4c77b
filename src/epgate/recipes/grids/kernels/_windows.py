"""The ways in which a window moves over a signal, an image or a volume."""

from epgate.recipes.grids.graphs import Attribute

SPATIAL = {"signal": (11,), "image": (7, 6), "volume": (5, 6, 5)}


def geometries(rank: int, *, dilated: bool = True, ceil: bool = False) -> dict[str, dict[str, Attribute]]:
    """For a kernel of 3 along each axis. Dilations never meet `auto_pad`, where ORT and the spec differ for pools."""
    twos, uneven = [2] * rank, [1, 0, 2][:rank] + [2, 1, 0][:rank]
    found: dict[str, dict[str, Attribute]] = {
        "plain": {},
        "padded": {"pads": [1] * 2 * rank},
        "strided": {"strides": twos, "pads": uneven},
        "upper": {"auto_pad": "SAME_UPPER", "strides": twos},
        "lower": {"auto_pad": "SAME_LOWER", "strides": twos},
        "valid": {"auto_pad": "VALID"},
    }
    found |= {"dilated": {"dilations": twos, "pads": [1] * 2 * rank}} if dilated else {}
    return found | ({"ceil": {"ceil_mode": 1, "strides": twos}} if ceil else {})


def form_name(spatial: str) -> str:
    """The plain form is that of an image."""
    return "" if spatial == "image" else spatial
