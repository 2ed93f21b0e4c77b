"""Where the corpus and the suites are: inside an installed package, or at the top of a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]

IS_INSTALLED = (PACKAGE / "_bundled").is_dir()

_HOME = PACKAGE / "_bundled" if IS_INSTALLED else PACKAGE.parents[1]

CORPUS = _HOME / "corpus"
SUITES = _HOME / "suites"

PROBE = PACKAGE / "probe"
"""A case of one MatMul, which shows that a provider has started."""
