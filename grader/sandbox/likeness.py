"""In a worker, the handle for a check's object has only the special methods that the real object has.

Libraries go by those. pandas, for one, would take a function with `__iter__` for a list of functions.
"""

import dataclasses
from collections.abc import Callable
from functools import cache, lru_cache, wraps
from inspect import CO_COROUTINE
from types import FunctionType, MethodType
from typing import Any, NoReturn

from grader.remote.objects import Objects
from grader.sandbox.awaiting import result_of
from grader.values.handles import HANDLE_TYPES, Handle

_OPTIONAL = "call iter next len contains getitem setitem delitem reversed await enter exit index int float complex"
ASYNC_OPERATIONS = ("aenter", "aexit", "aiter", "anext")
_ASKED = (*_OPTIONAL.split(), *ASYNC_OPERATIONS, "fspath", "dataclass_fields")

# The kinds of object about which a library has asked what no handle can tell.
unanswered: list[str] = []


def abilities_of(value: Any) -> str:
    kind: Any = type(value)
    function = value.__func__ if kind is MethodType else value
    if type(function) is FunctionType:
        return "call async" if function.__code__.co_flags & CO_COROUTINE else "call"
    return _abilities_of_class(kind, len(vars(kind)))


@lru_cache(maxsize=256)
def _abilities_of_class(kind: type, size: int) -> str:
    """`size` changes when a check gives a mock another special method."""
    members = {name: member for base in reversed(kind.__mro__) for name, member in vars(base).items()}
    is_async = any(base.__name__ == "AsyncMockMixin" for base in kind.__mro__)
    return " ".join([*(name for name in _ASKED if members.get(f"__{name}__") is not None), *["async"] * is_async])


class _Unanswerable:
    def __get__(self, instance: Any, owner: type) -> NoReturn:
        unanswered.append(owner.__name__)
        raise AttributeError("this object is in the check's process")


def _init(self: Any, *args: Any, **kwargs: Any) -> None:
    """Only the worker can make one. `type(point)(1, 2)` in a student's code cannot work."""
    if not args or not issubclass(type(args[0]), Objects):
        unanswered.append(type(self).__name__)
        raise TypeError("this class is in the check's process")
    Handle.__init__(self, *args)


def _forwarder(operation: str) -> Callable[..., Any]:
    def method(self: Handle, *args: Any) -> Any:
        return self.handle_owner.forward(self, operation, (self, *args[:2]), {})  # without `__aexit__`'s traceback

    return method


async def _any_coroutine() -> None: ...


_EXTRA: dict[str, dict[str, Any]] = {
    "fspath": {"__fspath__": lambda self: str(self)},
    "call": {"__signature__": _Unanswerable()},
    "dataclass_fields": {"__dataclass_fields__": _Unanswerable()},
    "await": {"__await__": lambda self: result_of(self).__await__()},
    # By these, `inspect.iscoroutinefunction` knows one.
    "async": {"__code__": _any_coroutine.__code__, "__defaults__": None, "__kwdefaults__": None},
    **{name: {f"__{name}__": _forwarder(name)} for name in ASYNC_OPERATIONS},
}


@cache
def handle_type(name: str, abilities: str) -> type[Handle]:
    """No subclass of Handle would do, since `callable` would be true of all of them."""
    able = abilities.split()
    dropped = {*Handle.__slots__, *(f"__{method}__" for method in _OPTIONAL.split() if method not in able)}
    members = {key: member for key, member in vars(Handle).items() if key not in dropped} | {"__init__": _init}
    for ability in able:
        members |= _EXTRA.get(ability, {})
    kind = type(name, (), members)
    HANDLE_TYPES.add(kind)
    return kind


def prepare() -> None:
    """`dataclasses.replace` runs where the object's class is."""
    plain = dataclasses.replace

    @wraps(plain)
    def replace(value: Any, /, **changes: Any) -> Any:
        if type(value) in HANDLE_TYPES:
            return value.handle_owner.forward(value, "replace", (value,), changes)
        return plain(value, **changes)

    vars(dataclasses)["replace"] = replace
