"""Lets `tox -e ort1.20.1` name any release, since tox refuses an env that no file declares."""

import os
import re
import sys

from tox.plugin import impl


@impl
def tox_extend_envs() -> list[str]:
    return re.findall(r"ort\d+(?:\.\d+)+", " ".join([*sys.argv[1:], os.environ.get("TOXENV", "")]))
