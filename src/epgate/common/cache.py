"""Where epgate keeps what it installs and generates."""

import os
from pathlib import Path

import platformdirs


def cache_root() -> Path:
    return Path(os.environ.get("EPGATE_CACHE") or platformdirs.user_cache_dir("epgate")).expanduser().absolute()
