"""How the library tells whoever called it what it is doing."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TypeAlias

Notify: TypeAlias = Callable[[str], None]
"""Takes one line of news, such as the build that is being installed."""

Advance: TypeAlias = Callable[[int, int], None]
"""Takes how many steps are done, and how many there are."""

Progress: TypeAlias = Callable[[str], AbstractContextManager[Advance]]
"""Takes the name of a piece of work, and shows how far it is."""
