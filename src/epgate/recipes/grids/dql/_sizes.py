"""The sizes at which an integer product changes its path.

Its kernels take K in groups of 4 and in tiles of 64, N in blocks of 8, 16, 32 and 64, and from 1 to 32 rows at a time.
They pack panels of up to 128 columns and of 256 or 384 in K.
"""

from itertools import product

import numpy as np

from epgate.recipes.data import Draw, integers

TYPE_PAIRS = tuple(product(("uint8", "int8"), repeat=2))
ROWS = (1, 5, 16, 32, 48, 67)
INNER_AND_COLUMNS = (
    *((1, 17), (2, 33), (3, 9), (4, 16), (5, 1), (7, 65), (8, 12), (8, 20), (8, 28), (8, 60), (15, 15), (17, 31)),
    *((24, 24), (31, 7), (32, 32), (33, 44), (63, 36), (64, 64), (65, 47), (72, 129), (127, 48), (128, 28)),
    *((129, 63), (200, 72), (256, 200), (257, 24), (383, 8), (385, 40), (520, 17), (1027, 28), (12, 260), (40, 515)),
)
AMX_REPORT = "issues/26324"


def pair_name(left: str, right: str) -> str:
    return "".join("u8" if dtype == "uint8" else "s8" for dtype in (left, right))


def full_range(*shape: int, dtype: str) -> Draw:
    return integers(*shape, low=np.iinfo(dtype).min, high=np.iinfo(dtype).max, dtype=dtype)
