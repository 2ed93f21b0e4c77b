"""Describes the fields of the results file where they are declared."""

import msgspec


def doc(description: str) -> msgspec.Meta:
    """The description that `epgate schema` gives a field: `case: Annotated[str, doc("The case's name.")]`."""
    return msgspec.Meta(description=description)
