"""Compiles the small libraries in `tests/data`."""

import shutil
import subprocess
import sys

import pytest

from support.command import ROOT


def compiled(source, library, *flags):
    if not (shutil.which("cc") and sys.platform == "linux"):
        pytest.skip("it takes Linux and a C compiler")
    subprocess.run(
        ["cc", "-std=gnu11", "-shared", "-fPIC", "-o", library, ROOT / "tests/data" / source, *flags], check=True
    )
    return library
