"""Things that both processes have, and that can so cross by name: the classes, functions and modules of libraries."""

import sys
import types
from collections.abc import Collection
from enum import Enum
from typing import Any

_ROUTINES = (types.FunctionType, types.BuiltinFunctionType, types.MethodDescriptorType, types.WrapperDescriptorType)
# Such as `generator`, which say that they are built in but have no name there.
_UNNAMED = {kind.__name__: kind for kind in vars(types).values() if isinstance(kind, type)}

Name = tuple[str, str]  # a module, and a dotted name in it, which is empty for the module itself


def is_library(module: str, libraries: Collection[str]) -> bool:
    top = module.partition(".")[0]
    return top in libraries or module in libraries or top == "numpy" or top in sys.stdlib_module_names


def name_of(value: Any, libraries: Collection[str]) -> Name | None:
    kind = type(value)
    if issubclass(kind, types.ModuleType):
        name = vars(value).get("__name__"), ""
    elif issubclass(kind, Enum):
        name = kind.__module__, f"{kind.__qualname__}.{value.name}"
    elif issubclass(kind, (type, *_ROUTINES)) or (kind.__module__.startswith("numpy") and callable(value)):
        home = getattr(getattr(value, "__objclass__", value), "__module__", None) or kind.__module__
        name = home, getattr(value, "__qualname__", None) or getattr(value, "__name__", "")
    else:
        return None
    module, path = name
    if type(module) is str and is_library(module, libraries) and find(module, path) is value:
        return module, path
    return None


def find(module: str, path: str) -> Any:
    """None unless the module is loaded and has it. Nothing is imported, and no property is run."""
    found: Any = sys.modules.get(module)
    for part in path.split(".") if path else ():
        if isinstance(found, type) and issubclass(found, Enum):
            found = found.__members__.get(part)
        else:
            found = vars(found).get(part) if isinstance(found, type | types.ModuleType) else None
    return _UNNAMED.get(path) if found is None and module == "builtins" else found
