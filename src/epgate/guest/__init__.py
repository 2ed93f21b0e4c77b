"""The code that runs inside a build's interpreter, and the protocol by which epgate talks to it.

It may import the runtime, NumPy 1 or 2, and its own modules by relative imports, and must run on Python 3.8.
"""

from __future__ import annotations

from pathlib import Path

# Loads this folder as a package of its own, since epgate is not installed in the build, and keeps the working folder
# off the path, since in an ORT checkout it holds a folder named `onnxruntime`.
_BOOTSTRAP = """
import sys
sys.path[:] = [entry for entry in sys.path if entry]
import gc, importlib, types
gc.disable()
sys.modules["epgate_guest"] = package = types.ModuleType("epgate_guest")
package.__path__ = [sys.argv[1]]
try:
    serve = importlib.import_module("epgate_guest.serve")
except ImportError as error:
    sys.exit("it cannot import its runtime, which needs NumPy: %s" % error)
serve.main()
"""


def worker_command(python: Path, *, isolated: bool) -> tuple[str, ...]:
    """The command that starts a worker on an interpreter. An isolated one ignores the user's Python variables."""
    return (str(python), *(["-I"] if isolated else []), "-c", _BOOTSTRAP, str(Path(__file__).parent))
