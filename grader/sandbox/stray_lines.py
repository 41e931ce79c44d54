"""The top-level statements of a student's files that were skipped, because they raised, hung, crashed or did harm."""

import time

from grader.model.text import shorten
from grader.remote.calls import Fault

Place = tuple[str, int]  # a module, and the first line of a statement

_MOST_NOTED = 20
_MOST_FATAL = 4  # each may have cost a whole time limit


class StrayLines:
    def __init__(self) -> None:
        self.problems: dict[Place, str] = {}  # each completes a sentence that starts with "it"
        self._fatal: set[Place] = set()  # these take the worker with them, so it is told to leave them out
        self._seconds: dict[Place, float] = {}  # in the import in progress, the latest last
        self._since = 0.0

    def fatal_in(self, module: str) -> tuple[int, ...]:
        return tuple(line for home, line in self._fatal if home == module)

    def raised(self, place: Place, kind: str, message: str) -> None:
        message = shorten(message, 300).removesuffix(".")
        self.note(place, message if kind == "ForbiddenError" else f"raised {kind[:100]}{': ' * bool(message)}{message}")

    def note(self, place: Place, problem: str) -> None:
        if len(self.problems) < _MOST_NOTED:
            self.problems[place] = f"{problem}."

    @property
    def running(self) -> Place | None:
        return next(reversed(self._seconds), None)

    def reach(self, place: Place) -> None:
        self._count()
        self._seconds[place] = self._seconds.pop(place, 0.0)

    def blame(self, fault: Fault) -> bool:
        """An import has ended with `fault`. True if it is worth trying again without one more statement."""
        self._count()
        if not self._seconds or len(self._fatal) >= _MOST_FATAL:
            return False
        is_slow = fault.kind == "hang" and not fault.is_proven
        place = max(self._seconds, key=self._seconds.__getitem__) if is_slow else next(reversed(self._seconds))
        is_new = place not in self._fatal
        self._fatal.add(place)
        self.problems[place] = fault.problem
        return is_new

    def end_import(self) -> None:
        self._seconds.clear()

    def _count(self) -> None:
        now = time.monotonic()
        if self.running:
            self._seconds[self.running] += now - self._since
        self._since = now
