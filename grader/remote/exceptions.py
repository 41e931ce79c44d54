"""Exceptions from the other process, rebuilt without running any of its code."""

import sys
from contextlib import suppress
from functools import lru_cache
from typing import Any

_MESSAGE = "_remote_message"
_ORIGIN = "_remote_class"


def describe_class(kind: type[BaseException]) -> tuple[str, str, tuple[type, ...]]:
    bases = tuple(base for base in kind.__bases__ if issubclass(base, BaseException))
    return vars(kind).get(_ORIGIN) or (kind.__module__, kind.__name__, bases)


@lru_cache(maxsize=256)
def mirror_class(module: str, name: str, bases: tuple[type, ...]) -> type[BaseException]:
    """Python's and NumPy's own classes are themselves. Any other is a new class with the same name and bases."""
    top = module.partition(".")[0]
    if (top == "numpy" or top in sys.stdlib_module_names) and module in sys.modules:
        known = vars(sys.modules[module]).get(name)
        if isinstance(known, type) and issubclass(known, BaseException):
            # Test frameworks read these as orders, and a group cannot exist without its members.
            if name in ("KeyboardInterrupt", "SkipTest", "BdbQuit") or name.endswith("ExceptionGroup"):
                return _subclass(name, (Exception,))
            return known
    if not bases or not all(issubclass(base, BaseException) for base in bases):
        raise TypeError("not an exception class")
    kind = _subclass(name, bases)
    setattr(kind, _ORIGIN, (module, name, bases))
    return kind


def _subclass(name: str, bases: tuple[type, ...]) -> type[BaseException]:
    return type(name[:100], bases, {"__str__": lambda self: vars(self).get(_MESSAGE, ""), "__module__": "student"})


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
