"""Stands in for onnx-mlir: `replay.py LIBRARY OPTIONS...`. The IR and the messages beside it are those of v0.5.0.1."""

import hashlib
import json
import shutil
import sys
from pathlib import Path

HERE = Path(__file__).parent
library, *options = sys.argv[1:]
if options == ["--version"]:
    print("onnx-mlir version 0.5.0, onnx version 1.17.0")
    sys.exit()

base, model = options[options.index("-o") + 1], Path(options[-1])
assert model.stat().st_nlink == 1, "the compiler refuses a hard link"
case = json.loads((HERE / "models.json").read_text()).get(hashlib.sha256(model.read_bytes()).hexdigest())
if "--EmitONNXIR" in options:
    assert case, "the model is not one whose IR was recorded"
    variant = ".decomposed" if "--disable-recompose" in options else ""
    shutil.copy(HERE / f"{case}{variant}.mlir", f"{base}.onnx.mlir")
elif case:
    status, complaint = (HERE / f"{case}.txt").read_text().split("\n", 1)
    print(complaint, file=sys.stderr)
    sys.exit(int(status))
else:
    shutil.copy(library, f"{base}.so")
