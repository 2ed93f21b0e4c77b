"""The `sitecustomize` of an accident-prone interpreter. A function of no arguments is an accident of that name."""

import ctypes
import os
import pickle
import re
import select
import signal
import sys
import time
from pathlib import Path

HERE = Path(__file__).parent


def count(file):
    with file.open("a") as tally:
        tally.write(".")
        return tally.tell()


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


if (HERE / "kill-every-other-start").exists() and count(HERE / "starts") % 2:
    kill()

import onnxruntime as ort  # noqa: E402

print("an interpreter that talks as it starts")
if (HERE / "never-fork").exists():
    sys.platform = "freebsd"

LEVELS = {"none": "DISABLE_ALL", "basic": "ENABLE_BASIC", "extended": "ENABLE_EXTENDED", "all": "ENABLE_ALL"}
real_load, real_run = ort.InferenceSession.__init__, ort.InferenceSession.run
harm = set()


def abort():
    os.abort()


def segfault():
    ctypes.string_at(0)


def hang():
    ctypes.PyDLL(None).sleep(600)  # native code that keeps the GIL


def noise():
    for _ in range(2000):
        os.write(1, b"x" * 10000)
        os.write(2, b"y" * 10000)


def flood():
    while True:
        noise()


def hoard():
    kept = []
    while len(kept) < 32:  # so that the machine is safe even without the limit
        kept.append(bytearray(2**26))


def garbage():
    """Other values each time."""

    def run(*arguments):
        ort.InferenceSession.run = real_run
        return [output + 1 + int.from_bytes(os.urandom(2)) for output in real_run(*arguments)]

    ort.InferenceSession.run = run


def corrupt():
    harm.add("heap")


def spoil():
    harm.add("cache")


def fragile():
    if "heap" in harm:
        abort()


def delicate():
    if harm == {"heap", "cache"}:
        garbage()


def abort_when_idle():
    select.select = lambda *_: abort()


def kill_when_idle():
    select.select = lambda *_: kill()


def kill_in_request():
    def receive(pipe):
        os.read(pipe.fileno(), 20)
        kill()

    (wire,) = (module for name, module in sys.modules.items() if name.endswith("guest.wire"))
    wire.receive = receive


def kill_in_answer():
    def dump(message, pipe, protocol):
        whole = pickle.dumps(message, protocol)
        os.write(pipe.fileno(), whole[: len(whole) // 2])
        kill()

    pickle.dump = dump


def kill_server():
    os.kill(os.getppid(), signal.SIGKILL)
    time.sleep(600)


def kill_pytest():
    import psutil

    psutil.Process().parent().parent().kill()
    time.sleep(600)


def load(self, model, options, **more):
    folder = Path(model).parent
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
    if folder.parent.name == "cases":
        count(folder / "loads")
    if (op := os.environ.get("HANG_ON")) and op.encode() in Path(model).read_bytes():
        hang()
    accident = re.search(r"([a-z_]+)-at-([a-z]+)(-once|-mostly)?", folder.name)
    if accident and options.graph_optimization_level.name == f"ORT_{LEVELS[accident[2]]}":
        times = count(folder / "times")
        if {None: True, "-once": times == 1, "-mostly": times % 4}[accident[3]]:
            (folder / "pid").write_text(str(os.getpid()))
            os.write(2, b"last words\n")
            globals()[accident[1]]()
    real_load(self, model, options, **more)


ort.InferenceSession.__init__ = load
