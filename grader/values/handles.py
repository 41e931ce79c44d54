"""A stand-in for an object that lives in the other process."""

import copy
import operator
import sys
from collections.abc import Callable, Generator
from types import MethodType
from typing import Any, Protocol

COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
ARITHMETIC = (
    "add",
    "sub",
    "mul",
    "matmul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "and",
    "or",
    "xor",
    "lshift",
    "rshift",
)
OPERATORS = (*COMPARISONS, *ARITHMETIC, *(f"i{name}" for name in ARITHMETIC))
_OTHERS = ("getitem", "setitem", "delitem", "contains", "neg", "pos", "abs", "invert", "index")
# Libraries probe for other special names, such as __array_interface__, and would trust the answer with raw memory.
_SPECIAL_ATTRIBUTES = ("__name__", "__qualname__", "__doc__", "__wrapped__", "__dict__")

# What one side may ask the other to do with an object. Each name is also a special method of Handle.
OPERATIONS: dict[str, Callable[..., Any]] = {
    "call": getattr(operator, "call", lambda target, /, *args, **kwargs: target(*args, **kwargs)),
    **{action.__name__: action for action in (getattr, setattr, delattr, format, round, divmod, dir, copy.copy)},
    "deepcopy": lambda target: copy.deepcopy(target),
    "subclasscheck": lambda kind, other: issubclass(other, kind),
    "instancecheck": lambda kind, value: isinstance(value, kind),
    "enter": lambda target: target.__enter__(),
    "exit": lambda target, kind, error, _: target.__exit__(kind, error, None),
    **{action.__name__: action for action in (len, iter, next, reversed, bool, str, repr, hash, int, float, complex)},
    **{name: getattr(operator, f"__{name}__") for name in (*OPERATORS, *_OTHERS)},
}


_awaited: list["Handle"] = []


class Owner(Protocol):
    def forward(self, handle: "Handle", operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any: ...


class Handle:
    """Any attribute but its own five is looked up on the real object."""

    __slots__ = ("handle_class", "handle_id", "handle_kind", "handle_label", "handle_owner")
    __array_ufunc__ = None  # `array + handle` asks the handle, instead of looping over it

    handle_owner: Owner
    handle_id: int | str  # "module:name" is a member of a module in the worker, and "module:" the module
    handle_kind: str  # the name of the object's type
    handle_label: str  # what a report calls it: "turn", "Stack" or "Stack.pop"
    handle_class: type | None  # in a worker: a class that both sides know, for `isinstance` to find

    def __init__(self, owner: Owner, id: int | str, kind: str, label: str = "", shown_as: type | None = None) -> None:
        for field, value in zip(Handle.__slots__, (shown_as, id, kind, label, owner), strict=True):
            object.__setattr__(self, field, value)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return self.handle_class or type(self)

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        return MethodType(self, instance) if self.handle_kind == "function" and instance is not None else self

    def __mro_entries__(self, bases: tuple[Any, ...]) -> Any:
        return self.handle_owner.forward(self, "extend", (self,), {})

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.handle_owner.forward(self, "call", (self, *args), kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name not in _SPECIAL_ATTRIBUTES:
            raise AttributeError(name)
        return self.handle_owner.forward(self, "getattr", (self, name), {})

    def __exit__(self, kind: Any, error: Any, _: Any) -> Any:
        return self.handle_owner.forward(self, "exit", (self, kind, error, None), {})

    def __await__(self) -> Generator[Any, None, Any]:
        if (asyncio := sys.modules.get("asyncio")) and asyncio._get_running_loop():
            _awaited.append(self)
            try:
                yield  # other tasks, as of a `gather`, get as far as this, so that all can start together
            finally:
                together = [*_awaited]
                _awaited.clear()
            if len(together) > 1:
                self.handle_owner.forward(self, "inspect", ("start", *together), {})
        return self.handle_owner.forward(self, "await", (self,), {})

    def __deepcopy__(self, memo: Any) -> Any:
        return self.handle_owner.forward(self, "deepcopy", (self,), {})


def _forwarder(operation: str, reflected: bool = False) -> Callable[..., Any]:
    def method(self: Handle, *args: Any) -> Any:
        return self.handle_owner.forward(self, operation, (*args, self) if reflected else (self, *args), {})

    return method


for _name in OPERATIONS.keys() - {"call", "getattr", "exit", "deepcopy"}:
    setattr(Handle, f"__{_name}__", _forwarder(_name))
for _name in ARITHMETIC:
    setattr(Handle, f"__r{_name}__", _forwarder(_name, reflected=True))
Handle.__doc__ = property(lambda self: self.__getattr__("__doc__"))  # type: ignore[assignment]

HANDLE_TYPES: set[type] = {Handle}  # a worker adds its own
