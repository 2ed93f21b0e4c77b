"""A case's shape profiles, as a provider's options."""

from epgate.builds.lanes import Lane, Options
from epgate.cases.metadata import Metadata, Profile

_INT32 = range(-(2**31), 2**31)


def profile_options(metadata: Metadata, lane: Lane) -> Options:
    """`x:2x3,shape:3x2`. For a shape tensor the numbers are its values, and not its dimensions.

    A provider needs every profile or none, so a case with one that cannot be written has no options.
    """
    profiles = metadata.profiles
    if not profiles or not all(_can_be_written(name, profile) for name, profile in profiles.items()):
        return {}
    return {
        option: ",".join(f"{name}:{'x'.join(map(str, getattr(p, point)))}" for name, p in profiles.items())
        for point, option in lane.profile_options.items()
    }


def _can_be_written(name: str, profile: Profile) -> bool:
    """ORT splits the text at every comma and colon, wants a number at least, and reads each with `std::stoi`."""
    numbers = profile.min + profile.max
    return bool(name and numbers) and not {",", ":"} & set(name) and all(number in _INT32 for number in numbers)
