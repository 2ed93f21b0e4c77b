"""The first plugin of the pytest workers that `epgate run` starts. They are ours alone, so we may tune them."""

import atexit
import gc
import os

from epgate.common.vocabulary import FEW_COLLECTIONS

gc.set_threshold(FEW_COLLECTIONS)
atexit.register(gc.freeze)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # or NumPy starts a thread for each core, and uses none
