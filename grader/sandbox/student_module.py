"""What a check gets when it imports an exercise: a real module, whose every attribute is the worker's."""

from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any

from grader.values.handles import Handle

# The import system sets and reads these on any module.
_LOCAL = ("__name__", "__spec__", "__loader__", "__package__", "__cached__", "__path__", "__warningregistry__")
_fields = vars(ModuleType)["__dict__"].__get__


class StudentModule(ModuleType):
    def __init__(self, name: str, handle: Handle) -> None:
        super().__init__(name)
        _fields(self)["__handle__"] = handle
        del _fields(self)["__doc__"]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # libraries look for these in every module. A check's own use never comes here
            raise AttributeError(name)
        return _ask(self, "getattr", handle_of(self), name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _LOCAL:
            _fields(self)[name] = value
        else:
            _ask(self, "setattr", handle_of(self), name, value)

    def __delattr__(self, name: str) -> None:
        _ask(self, "delattr", handle_of(self), name)

    def __dir__(self) -> list[str]:
        return dir(handle_of(self))

    def __repr__(self) -> str:
        return f"<module {self.__name__!r}>"

    @property
    def __dict__(self) -> Any:  # type: ignore[override]
        return _Namespace(self)


class _Namespace(Mapping[str, Any]):
    def __init__(self, module: StudentModule) -> None:
        self._module = module

    def __getitem__(self, name: str) -> Any:
        if name in _fields(self._module):
            return _fields(self._module)[name]
        try:
            return getattr(self._module, name)
        except AttributeError:
            raise KeyError(name) from None

    def __iter__(self) -> Iterator[str]:
        return (name for name in dir(self._module) if not name.startswith("__"))

    def __len__(self) -> int:
        return len([*self])


def handle_of(module: StudentModule) -> Handle:
    handle: Handle = _fields(module)["__handle__"]
    return handle


def _ask(module: StudentModule, operation: str, *args: Any) -> Any:
    handle = handle_of(module)
    return handle.handle_owner.forward(handle, operation, args, {})
