"""Debian's build of ONNX Runtime, the only published one with oneDNN and XNNPACK. It brings its own libc and Python."""

from epgate.builds import apt
from epgate.builds.cache import Entry, entry_for
from epgate.common.progress import Notify

_PACKAGE = "python3-onnxruntime"

_LAUNCHER = """#!/bin/sh
root=$(dirname "$0")/../lib
lib=$(dirname "$root"/usr/lib/*-linux-gnu/libc.so.6)
exec "$lib"/ld-linux-*.so.? --library-path "$lib:$lib/blas:$lib/lapack" "$root/usr/bin/python3" "$@"
"""


def debian_build(suite: str, notify: Notify) -> Entry:
    entry = entry_for(f"debian-{suite}")

    def install(_is_repair: bool) -> None:
        notify(f"Unpacking {_PACKAGE} of Debian {suite} ...")
        apt.unpack([_PACKAGE], suite, entry.folder / "lib", with_dependencies=True)
        entry.python.parent.mkdir()
        entry.python.write_text(_LAUNCHER)
        entry.python.chmod(0o755)

    entry.provide(f"{_PACKAGE} of Debian {suite}", install, notify)
    return entry
