"""Loop. The stock op takes no turn when the condition is omitted, and stacks scan outputs rightly only at rank 1."""

from typing import Any

import numpy as np
from onnx import helper
from onnx.reference.op_run import OpRun


class Loop(OpRun):
    def need_context(self) -> bool:
        return True

    def _run(self, trips: Any, condition: Any, *carried: Any, context: Any, body: Any, **_: Any) -> tuple[Any, ...]:
        """The body takes the turn, the condition and the carried values, and gives the last two and scan outputs."""
        scans: list[list[Any]] = [[] for _ in body.output_names[1 + len(carried) :]]
        turn, going = 0, np.array(True) if condition is None else condition
        while (trips is None or turn < trips) and (condition is None or going):
            inputs = dict(zip(body.input_names, (np.array(turn, np.int64), going, *carried), strict=True))
            going, *values = body.run(None, {**context, **inputs})
            carried = tuple(values[: len(carried)])
            for scan, value in zip(scans, values[len(carried) :], strict=True):
                scan.append(value)
            turn += 1
        types = body.output_types[1 + len(carried) :]
        return (*carried, *(np.stack(scan) if scan else _no_turns(t) for scan, t in zip(scans, types, strict=True)))


def _no_turns(declared: Any) -> Any:
    """With no value to go by, the shape is the one that the body declares."""
    dims = [dim.dim_value for dim in declared.tensor_type.shape.dim]
    return np.zeros([0, *dims], helper.tensor_dtype_to_np_dtype(declared.tensor_type.elem_type))
