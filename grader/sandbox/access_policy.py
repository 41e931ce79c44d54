"""What a worker may do with the trusted objects that it is handed: callbacks, and the reference's stand-ins."""

import io
import random
import sys
from collections.abc import Container
from pathlib import Path
from types import FrameType, SimpleNamespace
from typing import Any

from grader.remote.codec.reader import overwrite
from grader.remote.handles import OPERATIONS

_ALWAYS = ("call", "iter", "next", "len", "bool", "hash")
_DISGUISE = {"__name__": "callback", "__qualname__": "callback", "__doc__": None}  # they may give the answer away
_OPEN_TYPES = (SimpleNamespace, random.Random, io.StringIO, io.BytesIO)
_OPEN_NUMPY = ("Generator", "RandomState")
_RISKY_EVENTS = ("open", "exec", "compile", "os.", "subprocess.", "socket.", "shutil.", "ctypes.", "pickle.", "glob.")


class AccessPolicy:
    """Anything may be called or iterated. Only objects of the course's own classes show their public attributes.

    A function's or generator's attributes lead to its globals, and from there to every secret.
    """

    def __init__(self, course_root: Path) -> None:
        self._course_root = course_root
        self._edited: dict[int, tuple[Any, dict[str, Any]]] = {}  # by id(): an object, and its first attributes
        self._guarding = 0
        self._hooked = False

    def perform(self, operation: str, args: list[Any], kwargs: dict[str, Any], handed: Container[int]) -> Any:
        """`handed` holds the id() of each object that the worker was given."""
        if operation in _ALWAYS and id(args[0]) in handed:
            return OPERATIONS[operation](*args, **kwargs)
        is_open = [id(arg) in handed and self._is_open(arg) for arg in args[:2]]
        if operation in ("getattr", "setattr", "delattr"):
            if operation == "getattr" and args[1] in _DISGUISE:
                return _DISGUISE[args[1]]
            if not is_open[0] or args[1].startswith("_"):
                raise AttributeError(f"this object from the check has no attribute {args[1]!r}")
            if operation != "getattr" and type(attributes := getattr(args[0], "__dict__", None)) is dict:
                self._edited.setdefault(id(args[0]), (args[0], attributes.copy()))
        elif not any(is_open):
            if operation in ("repr", "str", "format"):
                return "<an object from the check>"
            if operation in ("copy", "deepcopy"):
                return args[0]
            if operation not in ("eq", "ne"):
                raise TypeError("this object from the check can only be called or iterated")
        return OPERATIONS[operation](*args, **kwargs)

    def restore(self) -> None:
        """Undo assignments to attributes, since the checks may be run again on the same objects."""
        while self._edited:
            target, attributes = self._edited.popitem()[1]
            overwrite(vars(target), attributes)

    def perform_guarded(self, *request: Any) -> Any:
        """While the reference stands in, a student chooses its arguments. It must not open or run what they name."""
        if not self._hooked:
            self._hooked = True
            sys.addaudithook(self._audit)
        self._guarding += 1
        try:
            return self.perform(*request)
        finally:
            self._guarding -= 1

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if self._guarding and event.startswith(_RISKY_EVENTS) and not _is_library_work(sys._getframe(1)):
            raise PermissionError("the reference does not use files or run code on a student's behalf")

    def _is_open(self, value: Any) -> bool:
        kind = value if isinstance(value, type) else type(value)
        if isinstance(value, _OPEN_TYPES) or (type(value).__name__ in _OPEN_NUMPY and "numpy" in kind.__module__):
            return True
        file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
        return any(Path(file).is_relative_to(self._course_root / folder) for folder in ("solutions", "exercises"))


def _is_library_work(frame: FrameType | None) -> bool:
    """Imports made on first use are fine, and so is the watchdog, whose thread never passes through the guard."""
    while frame:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return True
        if frame.f_code is AccessPolicy.perform_guarded.__code__:
            return False
        frame = frame.f_back
    return True
