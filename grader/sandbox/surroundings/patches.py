"""Patches to libraries, built-ins and provided modules. One to a student's own module goes straight to the worker."""

import logging
from collections.abc import Collection
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any, ClassVar

from grader.remote.calls import UndecidedError
from grader.remote.names import Name, find, name_of
from grader.sandbox.surroundings.setting import Setting, Tell
from grader.values.table import adapter_for

_MISSING = object()
_LOGGER = "<logger>"  # in place of a module's name
# Each has a setting of its own, or is followed by copying what is printed.
_HANDLED_APART = {("sys", name) for name in ("argv", "stdin", "stdout", "stderr", "path", "modules")}
_HANDLED_APART |= {("warnings", "filters"), ("warnings", "showwarning"), ("tempfile", "tempdir")}


class Patches(Setting):
    name = "patches"
    noted: ClassVar[dict[tuple[str, str, str], tuple[Any, Any]]] = {}  # the target and its original value
    libraries: ClassVar[Collection[str]] = ()

    def __init__(self, scratch: str, tell: Tell) -> None:
        super().__init__(scratch, tell)
        self._applied: list[tuple[Any, str, Any]] = []

    @classmethod
    def note(cls, target: Any, attribute: Any) -> Any:
        """Call this before an attribute is set or deleted. It returns `target`."""
        kind = type(target)
        if adapter_for(target).library and callable(getattr(kind, str(attribute), None)):
            cause = f"It patches a method of one {kind.__name__}, and the student's code gets a copy of that."
            raise UndecidedError(f"{cause} Patch the class instead.")
        if issubclass(kind, type | ModuleType | logging.Logger) and type(attribute) is str:
            name: Name | None
            name = (_LOGGER, target.name) if issubclass(kind, logging.Logger) else name_of(target, cls.libraries)
            if name and (name[0], attribute) not in _HANDLED_APART and not name[0].startswith("unittest"):
                cls.noted.setdefault((*name, attribute), (target, vars(target).get(attribute, _MISSING)))
        return target

    def read(self) -> Any:
        if not self.noted:
            return None
        found = []
        for (module, path, attribute), (target, original) in self.noted.items():
            if (value := vars(target).get(attribute, _MISSING)) is not original:
                found.append((module, path, attribute, *_described(value)))
        return tuple(found) or None

    def write(self, value: Any) -> None:
        while self._applied:
            _assign(*self._applied.pop())
        for module, path, attribute, *replacement in value or ():
            with suppress(ImportError):  # then the student's code cannot use it either
                if module != _LOGGER:
                    import_module(module)
                target = logging.getLogger(path) if module == _LOGGER else find(module, path)
                self._applied.append((target, attribute, vars(target).get(attribute, _MISSING)))
                _assign(target, attribute, _rebuilt(*replacement))


_WRAPPERS: dict[str, Any] = {"staticmethod": staticmethod, "classmethod": classmethod, "property": property}


def _described(value: Any) -> tuple[Any, ...]:
    """A descriptor works only in the process that holds the class, so just its function crosses."""
    if type(value) in _WRAPPERS.values():
        return value.fget if type(value) is property else value.__func__, type(value).__name__
    return () if value is _MISSING else (value,)


def _rebuilt(value: Any = _MISSING, wrapper: str = "") -> Any:
    return _WRAPPERS[wrapper](value) if wrapper else value


def _assign(target: Any, attribute: str, value: Any) -> None:
    if value is not _MISSING:
        setattr(target, attribute, value)
    elif attribute in vars(target):
        delattr(target, attribute)
