"""Keeps a small list, dict or set the same in both processes for as long as both hold it.

Without this, a check could not see that an object keeps, or gives out, a container which it should have copied.
"""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from numpy import ndarray

from grader.remote.codec.reader import Reader, has_changed, members_of
from grader.remote.codec.writer import Writer

MOST_SHARED = 1000  # members in all, since each is looked at before every message
_OVERHEAD = 10  # what a container itself counts for


@dataclass(slots=True)
class Shared:
    container: Any
    members: list[Any]  # as the other side has them
    source_call: Any  # the call that it was an argument of, if this side made it


class AliasTracker:
    """Both sides `add` the same containers in the same order, and so agree on their keys."""

    def __init__(self) -> None:
        self.entries: dict[int, Shared | None] = {}  # None until the other side is told to let go
        self._added = 0

    def has_room(self, mutables: list[Any]) -> bool:
        containers = [value for value in mutables if not isinstance(value, ndarray)]
        return bool(containers) and _size([*containers, *self._containers().values()]) <= MOST_SHARED

    def add(self, mutables: list[Any], source_call: Any = None) -> None:
        for value in mutables:
            self._added += 1
            if not isinstance(value, ndarray):
                self.entries[self._added] = Shared(value, members_of(value), source_call)

    def forget(self) -> None:
        self.entries = dict.fromkeys(self.entries)

    def write(self, writer: Writer) -> Callable[[], None]:
        """Put in what has changed here and what is no longer held. Call the result if the message is sent."""
        changed = {
            key: entry for key, entry in self.entries.items() if entry and has_changed(entry.container, entry.members)
        }
        for key in reversed(self.entries):  # outermost first, which frees those inside
            entry = self.entries[key]
            if entry and key not in changed and sys.getrefcount(entry.container) <= 2:
                self.entries[key] = None
        released = [key for key, entry in self.entries.items() if not entry]
        writer.arguments = {id(value): key for key, value in self._containers().items()} if changed else None
        writer.tokens.append(len(changed))
        for key, entry in changed.items():
            writer.tokens.append(key)
            writer.put_content(entry.container)
        new = writer.mutables if self.has_room(writer.mutables) else []
        if changed and _size(self._containers().values()) > MOST_SHARED:
            released += changed
        writer.tokens += bool(new), len(released), *released
        return lambda: self._settle(changed.values(), new, released)

    def read(self, reader: Reader, apply: Callable[[Shared, Any], None]) -> None:
        token = reader.token
        reader.arguments = self._containers()
        news = [(self.entries[token()], reader.take(1)[0]) for _ in range(token())]
        changes = [(entry, content) for entry, content in news if entry]
        for entry, content in changes:
            apply(entry, content)
        new = reader.mutables if token() else []
        self._settle([entry for entry, _ in changes], new, [token() for _ in range(token())])

    def _settle(self, changed: Iterable[Shared], new: list[Any], released: list[int]) -> None:
        for entry in changed:
            entry.members = members_of(entry.container)
        for key in released:
            self.entries.pop(key, None)
        self.add(new)

    def _containers(self) -> dict[int, Any]:
        return {key: entry.container for key, entry in self.entries.items() if entry}


def may_be_kept(mutables: list[Any], args: list[Any], holders: list[int]) -> bool:
    """Not if each was itself an argument, and has as many references as before the call."""
    return holders != [*map(sys.getrefcount, mutables)] or not {*map(id, args)}.issuperset(map(id, mutables))


def _size(containers: Iterable[Any]) -> int:
    return sum([_OVERHEAD + len(container) for container in containers])
