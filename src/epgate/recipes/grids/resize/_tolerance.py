"""How far a blend of float32 pixels may lie from the exact one."""


def blend_tolerance(*lengths: int, peak: float = 2) -> float:
    """The `atol` for an input with these spatial lengths, whose pixels are at most `peak` from zero.

    A coordinate takes four roundings of 2^-24 of the axis's length. Neighbours differ by at most twice the peak, and a
    cubic filter at most doubles that slope. The weights and the sum add the usual 1e-5.
    """
    return float(f"{1e-5 + 4 * 2**-24 * sum(lengths) * 4 * peak:.1g}")
