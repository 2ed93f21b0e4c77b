"""Scan. The stock op takes only the first axis, forward, and lacks the batches of opset 8."""

from typing import Any

import numpy as np
from onnx.reference.op_run import OpRun


class Scan(OpRun):
    op_schema = None

    def need_context(self) -> bool:
        return True

    def _run(self, *inputs: Any, context: Any, body: Any, num_scan_inputs: int, **stated: Any) -> tuple[Any, ...]:
        if self.run_params["opsets"][""] >= 9:
            return _scanned(body, context, inputs, num_scan_inputs, stated)
        lengths, *batched = inputs
        if lengths is not None:
            raise NotImplementedError("Scan has a reference only without `sequence_lens`")
        ways = {"scan_input_directions": stated.get("directions")}
        each = [_scanned(body, context, entry, num_scan_inputs, ways) for entry in zip(*batched, strict=True)]
        return tuple(map(np.stack, zip(*each, strict=True)))


def _scanned(body: Any, context: Any, inputs: Any, count: int, stated: dict[str, Any]) -> tuple[Any, ...]:
    def ways(side: str, at: int) -> tuple[int, int]:
        """The axis and the step of a scanned input or output."""
        axes, backward = (stated.get(f"scan_{side}_{key}") for key in ("axes", "directions"))
        return axes[at] if axes else 0, -1 if backward and backward[at] else 1

    states, sources = list(inputs[:-count]), []
    for at, source in enumerate(inputs[-count:]):
        axis, step = ways("input", at)
        sources.append(np.moveaxis(source, axis, 0)[::step])
    scans: list[list[Any]] = [[] for _ in body.output_names[len(states) :]]
    for turn in range(len(sources[0])):
        fed = dict(zip(body.input_names, (*states, *(source[turn, ...] for source in sources)), strict=True))
        values = body.run(None, {**context, **fed})
        states = values[: len(states)]
        for scan, value in zip(scans, values[len(states) :], strict=True):
            scan.append(value)
    return (
        *states,
        *(np.stack(scan[:: ways("output", at)[1]], ways("output", at)[0]) for at, scan in enumerate(scans)),
    )
