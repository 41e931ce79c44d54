"""How a long run tells its command how far it has got."""

from collections.abc import Callable
from contextlib import AbstractContextManager

# Given the number of steps, it yields a function to call after each one.
Progress = Callable[[int], AbstractContextManager[Callable[[], None]]]
