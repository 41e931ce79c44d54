"""Exceptions from the other process, rebuilt without running any of its code."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

_MESSAGE = "_remote_message"
_ORIGIN = "_remote_class"
_HANDLE = "_remote_object"


def describe_class(kind: type[BaseException]) -> tuple[str, str, tuple[type, ...]]:
    bases = tuple(base for base in kind.__bases__ if issubclass(base, BaseException))
    return vars(kind).get(_ORIGIN) or (kind.__module__, kind.__qualname__, bases)


@lru_cache(maxsize=256)
def mirror_class(module: str, name: str, bases: tuple[type, ...], known: type | None) -> type[BaseException]:
    """A class that this side has too is `known`. Any other is a new class with the same name and bases."""
    if known and issubclass(known, BaseException):
        # Test frameworks read these as orders, and a group cannot exist without its members.
        if name in ("KeyboardInterrupt", "SkipTest", "BdbQuit") or name.endswith("ExceptionGroup"):
            return _subclass(name, (Exception,))
        return known
    if not bases or not all(issubclass(base, BaseException) for base in bases):
        raise TypeError("not an exception class")
    kind = _subclass(name.rpartition(".")[2], bases)
    setattr(kind, _ORIGIN, (module, name, bases))
    return kind


class MirrorType(type):
    """Calling a class from the other process builds the exception there, where its own code is."""

    build: "Callable[..., BaseException] | None" = None

    def __call__(cls, /, *args: Any, **kwargs: Any) -> Any:
        if MirrorType.build and _ORIGIN in vars(cls):
            return MirrorType.build(cls, *args, **kwargs)
        return super().__call__(*args, **kwargs)


def _subclass(name: str, bases: tuple[type, ...]) -> type[BaseException]:
    def text(self: BaseException) -> Any:
        return vars(self)[_MESSAGE] if _MESSAGE in vars(self) else BaseException.__str__(self)

    def method(self: BaseException, name: str) -> Any:
        if name.startswith("_") or origin(self) is None:
            raise AttributeError(name)
        return getattr(origin(self), name)

    kind: Any = MirrorType(name[:100], bases, {"__str__": text, "__getattr__": method, "__module__": "student"})
    return kind  # type: ignore[no-any-return]


def origin(error: BaseException) -> Any:
    """A handle to the exception that this one mirrors, if there is one."""
    return vars(error).get(_HANDLE)


def set_origin(error: BaseException, handle: Any) -> None:
    vars(error)[_HANDLE] = handle


def contents(error: BaseException) -> list[Any]:
    return [*error.args, *(value for name, value in vars(error).items() if name != _HANDLE)]


def describe(error: BaseException) -> tuple[Any, ...]:
    try:
        message = str(error)[:10_000]
    except Exception:
        message = ""
    # A class's attributes and properties count too, as do built-in ones such as StopIteration.value.
    names = {name for kind in type(error).__mro__[:-2] for name in vars(kind)} - {"obj"}  # AttributeError's subject
    fields = {"__cause__": error.__cause__} if error.__cause__ and not error.__cause__.__cause__ else {}
    for name in sorted(name for name in names | vars(error).keys() if not name.startswith("_")):
        with suppress(Exception):
            value = getattr(error, name)
            if name in vars(error) or not (value is None or callable(value)):
                fields[name] = value
    return type(error), message.encode(errors="replace").decode(), error.args, fields


def mirror(kind: type[BaseException], message: str, args: tuple[Any, ...], fields: dict[str, Any]) -> BaseException:
    if not issubclass(kind, BaseException) or type(message) is not str:
        raise TypeError("not an exception")
    error = kind.__new__(kind)
    error.args = args
    if isinstance(cause := fields.pop("__cause__", None), BaseException):
        error.__cause__ = cause
    # Printing an argument that is a handle would call into the other process.
    plain = all(type(arg) in (str, int, float) for arg in (*args, *fields.values()))
    for name, value in fields.items():
        if not name.startswith("_"):
            with suppress(Exception):
                setattr(error, name, value)
    faithful = False
    with suppress(Exception):
        faithful = kind.__module__ == "student" or (plain and str(error) == message)
    if not faithful:
        return mirror(_subclass(kind.__name__, (kind,)), message, args, fields | {"__cause__": cause})
    vars(error)[_MESSAGE] = message
    return error
