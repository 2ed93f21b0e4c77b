"""An interpreter with the real ONNX Runtime, which meets with an accident when it loads certain cases.

The folder's name says what happens: `abort-at-basic`, `segfault-at-all`, `hang-at-none`, `noise-at-all`.
"""

import shlex
import sys

_SITE = """
import ctypes, os, pathlib, re, sys
import onnxruntime as ort

print("an interpreter that talks as it starts")
LEVELS = {"none": "ORT_DISABLE_ALL", "basic": "ORT_ENABLE_BASIC", "extended": "ORT_ENABLE_EXTENDED",
          "all": "ORT_ENABLE_ALL"}
real = ort.InferenceSession.__init__

def load(self, model, options, **more):
    folder = pathlib.Path(model).parent
    accident = re.match(r"(\\w+)-at-(\\w+)", folder.name)
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
    if accident and options.graph_optimization_level.name == LEVELS[accident[2]]:
        (folder / "pid").write_text(str(os.getpid()))
        os.write(2, b"last words\\n")
        if accident[1] == "abort":
            os.abort()
        if accident[1] == "segfault":
            ctypes.string_at(0)
        if accident[1] == "hang":
            ctypes.PyDLL(None).sleep(600)  # native code that keeps the GIL
        if accident[1] == "noise":
            for _ in range(2000):
                os.write(1, b"x" * 10000)
                os.write(2, b"y" * 10000)
    real(self, model, options, **more)

ort.InferenceSession.__init__ = load
"""


def accident_prone_python(folder):
    folder.mkdir(parents=True)
    (folder / "sitecustomize.py").write_text(_SITE)
    python = folder / "python"
    python.write_text(f'#!/bin/sh\nPYTHONPATH={shlex.quote(str(folder))} exec {shlex.quote(sys.executable)} "$@"\n')
    python.chmod(0o755)
    return python
