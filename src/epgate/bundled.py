"""Where the corpus and the suites are: inside an installed package, or at the top of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

IS_INSTALLED = (_PACKAGE / "_bundled").is_dir()

_HOME = _PACKAGE / "_bundled" if IS_INSTALLED else _PACKAGE.parents[1]

CORPUS = _HOME / "corpus"
SUITES = _HOME / "suites"

PROBE = _PACKAGE / "probe"
"""A case of one MatMul, which shows that a provider has started."""
