"""tract, which has one way to run a model."""

from .. import Capabilities


def capabilities(provider: str) -> Capabilities:
    return Capabilities()
