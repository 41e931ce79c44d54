"""One part of a process's state that the worker must have as the check has it."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

from grader.values.table import identical

Tell = Callable[..., Any]  # in a worker: sends an event to the check's process


class Setting:
    """The same class serves both sides. `read` gives None while it is as it was at the start."""

    name = ""
    words = ""  # it is followed only if the checks' source matches this, since each one slows every call a little
    steers_code = True  # a call cannot be repeated without it
    reaches_scripts = True
    is_two_way = False  # what the student's code does to it reaches the check too

    def __init__(self, scratch: str, tell: Tell) -> None:
        self.scratch, self.tell = scratch, tell

    def matters_for(self, code: str, *, has_packages: bool) -> bool:
        """`code` is all the source that a worker may run."""
        return True

    def read(self) -> Any:
        raise NotImplementedError

    def write(self, value: Any) -> None:
        raise NotImplementedError

    def accept(self, value: Any) -> None:
        """`write`, for a value from the worker, which may be hostile."""
        self.write(value)


class Agreement:
    """The values that the other side has."""

    def __init__(self, settings: Iterable[Setting]) -> None:
        self.settings = {setting.name: setting for setting in settings}
        self.values: dict[str, Any] = dict.fromkeys(self.settings)

    def changes(self, only: Collection[str] | None = None) -> tuple[tuple[str, Any], ...]:
        """What the other side must be told."""
        changes = []
        for name, setting in self.settings.items():
            if (only is None or name in only) and not identical(value := setting.read(), self.values[name]):
                changes.append((name, value))
                self.values[name] = value
        return tuple(changes)

    def accept(self, changes: Any) -> None:
        for name, value in changes:
            if (setting := self.settings[name]).is_two_way:
                setting.accept(value)
                self.values[name] = setting.read()

    @property
    def is_unusual(self) -> bool:
        return any(value is not None and self.settings[name].steers_code for name, value in self.values.items())
