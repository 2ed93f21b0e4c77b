"""A case's shape profiles, as a provider's options."""

from epgate.builds.lanes import Lane, Options
from epgate.cases.metadata import Metadata


def profile_options(metadata: Metadata, lane: Lane) -> Options:
    """`x:2x3,shape:3x2`. For a shape tensor the numbers are its values, and not its dimensions."""
    return {
        option: ",".join(f"{name}:{'x'.join(map(str, getattr(p, point)))}" for name, p in metadata.profiles.items())
        for point, option in lane.profile_options.items()
        if metadata.profiles
    }
