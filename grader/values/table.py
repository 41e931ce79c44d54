"""The table of adapters. Nothing outside this package asks what type a value has."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum
from importlib import import_module
from operator import is_not
from typing import TYPE_CHECKING, Any, TypeVar

from numpy import ndarray

from grader.values.handles import Handle

if TYPE_CHECKING:
    from grader.values.compare import Comparison

# By optional library, the module that holds its adapters.
LIBRARIES = {"pandas": "frames", "scipy": "sparse", "torch": "tensors"}

Array = ndarray[Any, Any]
Kinds = tuple[type, ...]


class UnsendableError(Exception):
    """A value that cannot cross. The message completes "a value that ..."."""


class Adapter:
    """One kind of data. A new kind needs `kinds`, `parts` and `build`; one that can change also needs `overwrite`."""

    name = ""  # in messages between processes; by default, that of its first class
    kinds: Kinds = ()  # their subclasses cross as these
    library = ""  # which the course must allow
    is_mutable = False
    is_container = False  # its parts are its members, which keep their identity and may be objects
    has_memory = False  # it is a view of a block of memory that other values may share

    def accepts(self, value: Any) -> bool:
        """If not, the value stays where it is, and crosses as a handle."""
        return True

    def parts(self, value: Any) -> Sequence[Any]:
        """Simpler values that say all about this one."""
        raise NotImplementedError

    def build(self, *parts: Any) -> Any:
        """The parts may be hostile, so run no code that they name. With `has_memory`, an array comes first."""
        raise NotImplementedError

    def links(self, value: Any) -> Sequence[Any]:
        """Other values and objects that it is tied to. Unlike parts, they keep their identity."""
        return ()

    def linked(self, value: Any, *links: Any) -> Any:
        raise NotImplementedError

    def is_huge(self, value: Any) -> bool:
        """Whether it is small to send, but would keep compiled code busy for ever."""
        return False

    def members(self, value: Any) -> Sequence[Any]:
        return self.parts(value) if self.is_container else ()

    def size(self, value: Any) -> int:
        """The work of looking at it once, without its members, in units of one list entry."""
        return 1 + len(self.members(value))

    def copy(self, value: Any, copy_member: Callable[[Any], Any]) -> Any:
        if self.is_container:
            return self.build(*map(copy_member, self.parts(value)))
        return self.build(*map(snapshot, self.parts(value))) if self.is_mutable else value

    def state(self, value: Any) -> Any:
        """What `has_changed` needs later."""
        return [*self.parts(value)] if self.is_container else snapshot(tuple(self.parts(value)))

    def has_changed(self, value: Any, state: Any) -> bool:
        parts = self.parts(value)
        if self.is_container:
            return len(parts) != len(state) or any(map(is_not, parts, state))
        return not identical(tuple(parts), state)

    def overwrite(self, target: Any, content: Any) -> None:
        raise NotImplementedError

    def memory(self, value: Any) -> Array:
        """The entries, as an array that shares their memory."""
        raise NotImplementedError

    def block(self, value: Any) -> Array:
        """All of the memory that `memory` is a view of."""
        raise NotImplementedError

    def block_users(self, value: Any) -> tuple[int, int]:
        """A key for that block, and how many values use it."""
        raise NotImplementedError

    def kind_of(self, value: Any) -> str:
        return f"an object of type {type(value).__name__}"

    def brief(self, value: Any, digits: int, depth: int) -> str:
        return "<function>" if callable(value) else f"<{type(value).__name__}>"

    def difference(self, got: Any, want: Any, comparison: "Comparison") -> str | None:
        """None if they match. Otherwise the rest of a sentence that starts with the value's name."""
        return comparison.by_equality(got, want)

    def first_difference(self, got: Any, want: Any) -> str:
        """Where two values differ that are too long to be shown whole."""
        return ""


class HandleAdapter(Adapter):
    def kind_of(self, value: Handle) -> str:
        return f"an object of type {value.handle_kind}"

    def brief(self, value: Handle, digits: int, depth: int) -> str:
        return f"<{value.handle_kind}>"


# What is not data: an object in this process, and one in the other.
OBJECT, HANDLE = Adapter(), HandleAdapter()

BY_NAME: dict[str, Adapter] = {}
_REGISTERED: dict[type, Adapter] = {Handle: HANDLE}
PLAIN = {int, float, str, bool, type(None)}
_found: dict[type, Adapter] = {}

A = TypeVar("A", bound=type[Adapter])


def add(adapter: Adapter) -> None:
    adapter.name = adapter.name or adapter.kinds[0].__name__
    BY_NAME[adapter.name] = adapter
    _REGISTERED.update(dict.fromkeys(adapter.kinds, adapter))
    _found.clear()


def register(kind: A) -> A:
    add(kind())
    return kind


def load(packages: Iterable[str]) -> None:
    for package in LIBRARIES.keys() & set(packages):
        import_module(f"grader.values.{LIBRARIES[package]}")


def adapter_for(value: object) -> Adapter:
    return _found.get(type(value)) or adapter_for_class(type(value))


def adapter_for_class(kind: type) -> Adapter:
    load(str(base.__module__).partition(".")[0] for base in kind.__mro__ if base.__module__ in sys.modules)
    if issubclass(kind, Enum):
        adapter = OBJECT
    elif issubclass(kind, tuple) and hasattr(kind, "_fields"):
        adapter = BY_NAME["namedtuple"]
    else:
        adapter = next((_REGISTERED[base] for base in kind.__mro__ if base in _REGISTERED), OBJECT)
    _found[kind] = adapter
    return adapter


def is_data(value: object) -> bool:
    """Whether `value` crosses as a copy."""
    return bool(adapter_for(value).name)


def members_of(value: object) -> Sequence[Any]:
    return adapter_for(value).members(value)


def within(value: Any) -> Iterator[Any]:
    """`value` and all that it holds, each once."""
    seen, pending = {}, [value]
    while pending:
        if id(value := pending.pop()) not in seen:
            seen[id(value)] = value
            yield value
            pending += reversed(members_of(value))


def handles_in(value: Any) -> list[Handle]:
    return [member for member in within(value) if type(member) is Handle]


def snapshot(value: Any, translate: Callable[[Handle], Any] | None = None) -> Any:
    """A copy that later changes do not reach. Objects and instances of subclasses are shared."""
    kind = type(value)
    if kind is ndarray:
        return value.copy()
    if kind is tuple or kind is list:
        return kind([member if type(member) in PLAIN else snapshot(member, translate) for member in value])
    if kind is Handle:
        return translate(value) if translate else value
    if kind in PLAIN or kind not in _REGISTERED:
        return value
    return _REGISTERED[kind].copy(value, (lambda member: snapshot(member, translate)) if translate else snapshot)


def identical(first: Any, second: Any) -> bool:
    """Whether two values would cross as the same bytes. No object is asked."""
    if first is second:
        return True
    adapter = adapter_for(first)
    if type(first) is not type(second) or not adapter.name:
        return False
    if type(first) in (int, str, bytes, bool, float):
        return bool(first == second or (first != first and second != second))
    if adapter.has_memory:
        mine, theirs = adapter.memory(first), adapter.memory(second)
        if (mine.dtype, mine.shape) != (theirs.dtype, theirs.shape):
            return False
        # The bytes of an array of objects are their addresses.
        if not (same_bytes(mine, theirs) or (mine.dtype.hasobject and all(map(identical, mine.flat, theirs.flat)))):
            return False
    my_parts, their_parts = map(adapter.members if adapter.is_container else adapter.parts, (first, second))
    return len(my_parts) == len(their_parts) and all(map(identical, my_parts, their_parts))


def same_bytes(first: Array, second: Array) -> bool:
    return first.tobytes() == second.tobytes()


def overwrite(target: Any, content: Any) -> None:
    """Give a mutable value the content of another of its kind."""
    if (adapter := adapter_for(target)) is not adapter_for(content):
        raise TypeError("not of the same kind")
    adapter.overwrite(target, content)


class Undo:
    """Puts values back as they were when they were saved."""

    def __init__(self) -> None:
        self._saved: list[tuple[Any, Any, Any]] = []

    def save(self, value: Any) -> None:
        adapter = adapter_for(value)
        self._saved.append((value, adapter.state(value), adapter.copy(value, lambda member: member)))

    def save_all(self, value: Any) -> None:
        for member in within(value):
            if adapter_for(member).is_mutable:
                self.save(member)

    def take_over(self, other: "Undo") -> None:
        self._saved += other._saved
        other._saved = []

    def restore(self) -> None:
        while self._saved:
            value, state, content = self._saved.pop()
            if (adapter := adapter_for(value)).has_changed(value, state):
                adapter.overwrite(value, content)
