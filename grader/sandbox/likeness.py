"""In a worker, the handle for a check's object has only the special methods that the real object has.

Libraries go by those. pandas, for one, would take a function with `__iter__` for a list of functions.
"""

from functools import cache
from typing import Any, NoReturn

from grader.values.handles import HANDLE_TYPES, Handle

_OPTIONAL = "call iter next len contains getitem setitem delitem reversed await enter exit index int float complex"
_EXTRA = "fspath dataclass_fields"

# The kinds of object about which a library has asked what no handle can tell.
unanswered: list[str] = []


def abilities_of(kind: type) -> str:
    members = {name: member for base in reversed(kind.__mro__) for name, member in vars(base).items()}
    return " ".join(name for name in f"{_OPTIONAL} {_EXTRA}".split() if members.get(f"__{name}__") is not None)


class _Unanswerable:
    def __get__(self, instance: Any, owner: type) -> NoReturn:
        unanswered.append(owner.__name__)
        raise AttributeError("this object is in the check's process")


@cache
def handle_type(name: str, abilities: str) -> type[Handle]:
    """No subclass of Handle would do, since `callable` would be true of all of them."""
    able = abilities.split()
    dropped = {*Handle.__slots__, *(f"__{method}__" for method in _OPTIONAL.split() if method not in able)}
    members = {key: member for key, member in vars(Handle).items() if key not in dropped}
    extra = {"fspath": ("__fspath__", lambda self: str(self)), "call": ("__signature__", _Unanswerable())}
    extra["dataclass_fields"] = "__dataclass_fields__", _Unanswerable()
    kind = type(name, (), members | dict(extra[ability] for ability in able if ability in extra))
    HANDLE_TYPES.add(kind)
    return kind
