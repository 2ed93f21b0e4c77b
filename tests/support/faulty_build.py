"""An interpreter with the real ONNX Runtime, and a fault that a test states in a few lines."""

import shlex
import sys
import textwrap

_PATCH = """
import os
import numpy as np
import onnxruntime as ort

Session = ort.InferenceSession
real_load, real_run = Session.__init__, Session.run

def load(self, model, options, **more):
    self.model, self.options, self.more = model, options, more
{at_load}
    real_load(self, model, options, **more)

def run(self, names, feeds):
    outputs = real_run(self, names, feeds)
    self.runs = getattr(self, "runs", 0) + 1
{after_run}
    return outputs

Session.__init__, Session.run = load, run
{at_import}
"""


def faulty_python(folder, *, at_load="", after_run="", at_import=""):
    """`at_load` sees `model` and `options`. `after_run` sees `feeds`, `outputs`, and `self` with `runs`."""
    folder.mkdir(parents=True)
    indented = {"at_load": textwrap.indent(at_load, "    "), "after_run": textwrap.indent(after_run, "    ")}
    (folder / "sitecustomize.py").write_text(_PATCH.format(**indented, at_import=at_import))
    python = folder / "python"
    python.write_text(f'#!/bin/sh\nPYTHONPATH={shlex.quote(str(folder))} exec {shlex.quote(sys.executable)} "$@"\n')
    python.chmod(0o755)
    return python
