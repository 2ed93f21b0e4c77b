"""A stand-in for onnxruntime-gpu. It records the providers that a session is asked for, and computes on the real CPU.

Its profile credits every node to the first provider, but for the ops that ORT would keep off TensorRT. A `flaw`
makes it misbehave: it `drops-out` of the session, `takes-nothing`, or `excludes-nothing`.
"""

import json
from pathlib import Path

import onnx

from epgate.common import bundled

_SITE = """
import json, os, pathlib
import onnx
import onnxruntime as ort

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
FLAW = os.environ["STAND_IN_FLAW"]
ort.__version__ = os.environ["STAND_IN_VERSION"]
ort.get_available_providers = lambda: ["TensorrtExecutionProvider", CUDA, CPU]

class Session(ort.InferenceSession):
    def __init__(self, model, settings, providers, **more):
        (self.first, options), *then = providers
        graph, timing = onnx.load(model).graph, {key: options.pop(key) for key in [*options] if "timing" in key}
        asked = {"ops": [node.op_type for node in graph.node], "options": options, "then": then}
        asked |= {"timing": timing, "declared": [value.name for value in graph.value_info]}
        with pathlib.Path(__file__).with_name("sessions.jsonl").open("a") as log:
            print(json.dumps({**asked, "tf32": os.environ.get("NVIDIA_TF32_OVERRIDE")}), file=log)
        unasked = "NonMaxSuppression,NonZero,RoiAlign" if ort.__version__ in ("1.20.1", "1.20.2") else ""
        self.excluded = [] if FLAW == "excludes-nothing" else options.get("trt_op_types_to_exclude", unasked).split(",")
        super().__init__(model, settings, providers=[CPU])

    def get_providers(self):
        return [CPU] if FLAW == "drops-out" else [self.first, CPU]

    def end_profiling(self):
        file = pathlib.Path(super().end_profiling())
        if FLAW != "takes-nothing":
            of_cuda = '{"cat" : "Kernel", "args" : {"op_name" : "MatMul", "parent_name" : "m_kernel_time"}},'
            file.write_text("\\n".join([of_cuda, *map(self.credited, file.read_text().splitlines())]))
        return str(file)

    def credited(self, event):
        return event.replace(CPU, CUDA if any(f'"{op}"' in event for op in self.excluded if op) else self.first)

ort.InferenceSession = Session
"""


def stand_in(version="1.32.0", flaw=""):
    """Puts the lanes `cuda` and `tensorrt` behind a launcher, in the working folder's configuration."""
    folder = Path("stand-in").absolute()
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(_SITE)
    launcher = json.dumps(["env", f"PYTHONPATH={folder}", f"STAND_IN_VERSION={version}", f"STAND_IN_FLAW={flaw}"])
    Path("epgate.toml").write_text(f"[lanes.cuda]\nlauncher = {launcher}\n[lanes.tensorrt]\nlauncher = {launcher}\n")


def sessions_of(case):
    sessions = map(json.loads, Path("stand-in/sessions.jsonl").read_text().splitlines())
    ops = [node.op_type for node in onnx.load(bundled.CORPUS / case / "model.onnx").graph.node]
    return [session for session in sessions if session["ops"] == ops]
