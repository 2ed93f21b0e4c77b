"""The former place of `epgate.triage.conditioning`."""

from epgate.triage.conditioning import measure as measure
