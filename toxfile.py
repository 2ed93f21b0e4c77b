"""Declares an env for each lane, and for any release that the command line names, so that tox.ini repeats neither."""

import os
import re
import sys
import tomllib
from pathlib import Path

from tox.plugin import impl


@impl
def tox_extend_envs() -> list[str]:
    lanes = tomllib.loads((Path(__file__).parent / "src/epgate/builds/lanes.toml").read_text(encoding="utf-8"))
    return [*lanes, *re.findall(r"ort\d+(?:\.\d+)+", " ".join([*sys.argv[1:], os.environ.get("TOXENV", "")]))]
