"""The former place of `epgate.triage.conditioning`."""

from epgate.triage.conditioning import TRIALS, Conditioning, measure

__all__ = ["TRIALS", "Conditioning", "measure"]
