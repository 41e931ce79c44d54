"""Keeps a list, array or other mutable value the same in both processes for as long as both hold it.

Without this, a check could not see that an object keeps, or gives out, a value which it should have copied.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from sys import getrefcount
from typing import Any

from numpy import ndarray

from grader.remote.codec.reader import Reader
from grader.remote.codec.short import is_only_view
from grader.remote.codec.writer import Writer
from grader.values.table import adapter_for

_OVERHEAD = 30  # the work of looking at any value, in list entries


def are_unheld_arrays(values: Sequence[Any]) -> bool:
    """Whether they are arrays that only `values` holds, and nothing else shows their memory."""
    for index in range(len(values)):  # whether a variable adds to the count depends on the version of Python
        if type(values[index]) is not ndarray or getrefcount(values[index]) > 2:
            return False
        if values[index].base is not None and not is_only_view(values[index]):
            return False
    return True


def unheld(table: Any, keys: Sequence[int]) -> Iterator[int]:
    """The keys of the values that only `table` holds. Remove each at once, which may free those inside it.

    A value comes after its members, so `keys` is walked backwards.
    """
    users: Counter[int] | None = None
    for key in reversed(keys):
        if getrefcount(table[key]) > 2:
            continue
        if (adapter := adapter_for(table[key])).has_memory:
            block, count = adapter.block_users(table[key])
            if count > 1:
                users = _block_users(table, keys, key) if users is None else users
                if count > users[block]:  # a view of it lives on
                    continue
            if users is not None:
                users[block] -= 1
        yield key


def _block_users(table: Any, keys: Sequence[int], last: int) -> Counter[int]:
    values = (table[key] for key in keys if key <= last)
    return Counter(adapter.block_users(value)[0] for value in values if (adapter := adapter_for(value)).has_memory)


class AliasTracker:
    """Both sides `add` the same values in the same order, and so agree on their keys."""

    def __init__(self) -> None:
        self.values: dict[int, Any] = {}
        self.keys: dict[int, int] = {}  # by id()
        self.source_calls: dict[int, Any] = {}  # the call in which each crossed, if this side made it
        self.work = 0  # spent on looking for changes, in list entries
        self.is_paused = False  # the other side is told of no change until this is False again
        self.is_late = False  # the changes now being told were made during a pause
        self.received: set[int] = set()  # the keys of those that the other side made
        self.has_edited = False  # one of those, since this was last made False
        self._states: dict[int, Any] = {}  # as the other side has them
        self._added = 0

    def add(self, value: Any, source_call: Any = None, *, is_received: bool = False) -> None:
        self._added = key = self._added + 1
        if is_received:
            self.received.add(key)
        self.values[key], self._states[key], self.keys[id(value)] = value, adapter_for(value).state(value), key
        if source_call:
            self.source_calls[key] = source_call

    def clear(self) -> None:
        for table in (self.values, self.keys, self.source_calls, self.received, self._states):
            table.clear()

    def has_changed(self) -> bool:
        return any(adapter_for(value).has_changed(value, self._states[key]) for key, value in self.values.items())

    def news(self) -> tuple[list[int], list[int]]:
        """The keys of what has changed here, and of what this side no longer holds."""
        changed = []
        for key in self.values:
            adapter = adapter_for(self.values[key])
            self.work += _OVERHEAD + adapter.size(self.values[key])
            if adapter.has_changed(self.values[key], self._states[key]):
                changed.append(key)
        released = []
        unchanged = [*self.values] if not changed else sorted(self.values.keys() - changed)
        for key in unheld(self.values, unchanged):
            released.append(key)
            self._remove(key)
        return changed, released

    def write(self, writer: Writer, changed: list[int], released: list[int]) -> bytes:
        writer.tokens += len(released), *released, len(changed)
        for key in changed:
            writer.tokens.append(key)
            writer.put_content(self.values[key])
        self.work += 10 * len(writer.tokens)
        self.has_edited |= not self.received.isdisjoint(changed)
        message = writer.finish()
        self._agree(changed, writer.mutables)
        return message

    def read(self, reader: Reader, apply: Callable[[int, Any], None]) -> None:
        token = reader.token
        for _ in range(token()):
            self._remove(token())
        changes = {token(): reader.take_content() for _ in range(token())}
        for key, content in changes.items():
            apply(key, content)
            self.work += 10 * adapter_for(content).size(content)
        self._agree([*changes], reader.mutables, is_received=True)

    def _agree(self, changed: list[int], new: list[Any], *, is_received: bool = False) -> None:
        for key in changed:
            self._states[key] = adapter_for(self.values[key]).state(self.values[key])
        for value in new:
            self.add(value, is_received=is_received)

    def _remove(self, key: int) -> None:
        self.keys.pop(id(self.values.pop(key)), None)
        del self._states[key]
        self.source_calls.pop(key, None)
        self.received.discard(key)
