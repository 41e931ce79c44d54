"""What a worker may do with the trusted objects that it is handed: callbacks, mocks and the reference's stand-ins."""

import dataclasses
import io
import random
import re
import sys
from collections.abc import Callable, Container, Iterator
from types import FunctionType, GeneratorType, SimpleNamespace
from typing import Any

from grader.model.course import Course
from grader.sandbox.awaiting import Awaited
from grader.sandbox.importer import REFERENCES
from grader.sandbox.likeness import ASYNC_OPERATIONS
from grader.values.handles import OPERATIONS
from grader.values.table import Undo

_ALWAYS = ("call", "iter", "next", "len", "bool", "hash")
# What only a worker asks: the check's process awaits a student's object by other means.
WORKER_OPERATIONS = frozenset({"await", "replace", *ASYNC_OPERATIONS})
_DISGUISE = {"__name__": "callback", "__qualname__": "callback", "__doc__": None}  # they may give the answer away
_OF_A_TYPE = re.compile(r"(?:\btype\([^()]*\)|__class__)\.\w+")
_OPEN_TYPES = (SimpleNamespace, random.Random, io.IOBase)
# By name, since their libraries may not be loaded. None has a public method that reaches other objects by a text.
_OPEN_NAMES = {"numpy.Generator", "numpy.RandomState", "torch.Module", "torch.Optimizer"}
_OPEN_NAMES |= {"torch.LRScheduler", "tempfile._TemporaryFileWrapper", "argparse.Namespace", "re.Match", "re.Pattern"}
_OPEN_NAMES |= {"unittest.NonCallableMock", "queue.Queue", "subprocess.CompletedProcess"}


class AccessPolicy:
    """Anything may be called or iterated. Only mocks and the course's own objects show their public attributes.

    A function's or generator's attributes lead to its globals, and from there to every secret.
    """

    def __init__(self, course: Course) -> None:
        self.course = course
        self._provided = {name.removesuffix(".py") for name in course.settings.provided}
        self.edits = Undo()  # of attributes, since the checks may be run again on the same objects
        self._edited: set[int] = set()
        self._added: dict[tuple[int, str], Any] = {}  # to functions, each of which is kept so that its id() is too
        self.check_source: Callable[[], str] = str  # of the one that is running
        self._awaited = Awaited()
        self.refused = ""  # in this check, the kind of the last object that would have allowed more under pytest

    def perform(self, operation: str, args: list[Any], kwargs: dict[str, Any], handed: Container[int]) -> Any:
        """`handed` holds the id() of each object that the worker was given."""
        if operation in _ALWAYS and id(args[0]) in handed:
            return OPERATIONS[operation](*args, **kwargs)
        is_open = [id(arg) in handed and self._is_open(arg) for arg in args[:2]]
        if operation in WORKER_OPERATIONS:
            return self._for_worker(operation, args, kwargs, is_handed=id(args[0]) in handed, is_open=is_open[0])
        if operation in ("getattr", "setattr", "delattr"):
            is_own = id(args[0]) in handed and self._is_students_attribute(operation, *args[:2])
            if operation == "getattr" and args[1] in _DISGUISE and not is_own:
                return _DISGUISE[args[1]]
            if not is_own and (not is_open[0] or type(args[1]) is not str or self._is_private(*args[:2])):
                if id(args[0]) in handed and _is_honest(args[0], args[1], is_open=is_open[0]):
                    self.refused = type(args[0]).__name__
                raise AttributeError(f"this object from the check has no attribute {args[1]!r}")
            fields = getattr(args[0], "__dict__", None)
            if operation != "getattr" and type(fields) is dict and id(fields) not in self._edited:
                self._edited.add(id(fields))
                self.edits.save(fields)
        elif operation == "dir":
            return [name for name in dir(args[0]) if not self._is_private(args[0], name)] if is_open[0] else []
        elif not any(is_open):
            if operation in ("repr", "str", "format"):
                is_code = callable(args[0]) or isinstance(args[0], Iterator) or id(args[0]) not in handed
                return "<an object from the check>" if is_code else OPERATIONS[operation](*args)
            if operation in ("copy", "deepcopy"):
                return args[0]
            if operation not in ("eq", "ne"):
                if id(args[0]) in handed and hasattr(type(args[0]), f"__{operation}__"):
                    self.refused = type(args[0]).__name__
                raise TypeError("this object from the check can only be called or iterated")
        return OPERATIONS[operation](*args, **kwargs)

    def _is_students_attribute(self, operation: str, function: Any, name: Any) -> bool:
        """A decorator may add to a function of the check's, and copy its name if the check looks for that."""
        if type(function) is not FunctionType or type(name) is not str:
            return False
        if name in _DISGUISE:
            is_reference = str(function.__module__).partition(".")[0] == REFERENCES
            return not is_reference and (
                operation == "setattr" or f".{name}" in _OF_A_TYPE.sub("", self.check_source())
            )
        if operation == "setattr" and not hasattr(function, name) and not name.startswith("__"):
            self._added[id(function), name] = function
        return (id(function), name) in self._added

    def _for_worker(
        self, operation: str, args: list[Any], kwargs: dict[str, Any], *, is_handed: bool, is_open: bool
    ) -> Any:
        target, *rest = args
        if is_handed and operation == "await":
            return self._awaited.take_turn(target, cancels=rest[0] is True)
        if is_open and operation == "replace" and not any(self._is_private(target, name) for name in kwargs):
            return dataclasses.replace(target, **kwargs)
        if is_handed and operation != "replace" and (is_open or operation in ("aiter", "anext")):
            return getattr(target, f"__{operation}__")(*rest, *[None] * (operation == "aexit"))
        self.refused = type(target).__name__
        raise TypeError("this object from the check can only be called or iterated")

    def restore(self) -> None:
        self.edits.restore()
        self._edited.clear()
        self._added.clear()

    def _is_open(self, value: Any) -> bool:
        kind = value if issubclass(type(value), type) else type(value)
        if kind is type(value) and (issubclass(kind, _OPEN_TYPES) or not _OPEN_NAMES.isdisjoint(_lineage(kind))):
            return True
        file = getattr(sys.modules.get(kind.__module__), "__dict__", {}).get("__file__")
        return self.course.owns(str(file))

    def _is_private(self, value: Any, name: str) -> bool:
        if name.startswith("_"):
            return name.endswith("__") or type(value).__module__ not in self._provided
        if "unittest.NonCallableMock" in _lineage(
            type(value)
        ):  # its own methods would let a student rewrite its record
            return hasattr(sys.modules["unittest.mock"].AsyncMock, name) or name == "method_calls"
        return False


def _is_honest(value: Any, name: Any, *, is_open: bool) -> bool:
    """Whether right work might ask for this attribute, and get it under pytest."""
    if type(value) is FunctionType:
        return type(name) is str and name in vars(value) and not name.startswith("_")
    if callable(value) or isinstance(value, GeneratorType) or type(name) is not str:
        return False
    return name in dir(value) and (name == "__dict__" or not (is_open or name.startswith("_")))


def _lineage(kind: type) -> list[str]:
    return [f"{base.__module__.partition('.')[0]}.{base.__name__}" for base in kind.__mro__]
