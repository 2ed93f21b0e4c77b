"""An interpreter with the real ONNX Runtime, which meets with an accident when it loads certain cases.

The folder's name says what happens: `abort-at-basic`, `segfault-at-all`, `hang-at-none`, `noise-at-all`. With `-once`
after it, that happens only the first time, and with `-mostly` three times in four.
`accidents.py` has them all. With `HANG_ON` in its environment, it hangs on every model that contains that text.
"""

import shlex
import shutil
import sys
from pathlib import Path


def accident_prone_python(folder, *, memory_mib=None):
    folder.mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("accidents.py"), folder / "sitecustomize.py")
    limit = f"ulimit -d {memory_mib * 1024} || exit\n" if memory_mib else ""
    command = f'PYTHONPATH={shlex.quote(str(folder))} exec {shlex.quote(sys.executable)} "$@"'
    python = folder / "python"
    python.write_text(f"#!/bin/sh\n{limit}{command}\n")
    python.chmod(0o755)
    return python


def loads_of(folder):
    """How many sessions were made of this case."""
    return len(Path(folder, "loads").read_text())
