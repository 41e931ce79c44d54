"""What a reference may remember from one call to the next."""

import dis
from contextlib import suppress
from copy import deepcopy
from enum import Enum
from types import FunctionType, ModuleType
from typing import Any

from grader.values.table import within

_FIXED = (int, float, complex, str, bytes, bool, type(None), tuple, frozenset, range)


class ModuleState:
    """The variables of a module and of its classes, as they are now."""

    def __init__(self, module: ModuleType) -> None:
        members = {name: one for name, one in vars(module).items() if not name.startswith("__")}
        own = {name: one for name, one in members.items() if getattr(one, "__module__", "") == module.__name__}
        classes = {name: one for name, one in own.items() if isinstance(one, type)}
        self._saved: list[tuple[Any, str, Any]] = []
        for owner in (module, *(one for one in classes.values() if not issubclass(one, Enum))):
            for name, value in _variables(owner).items():
                with suppress(Exception):  # such as an open file
                    self._saved.append((owner, name, deepcopy(value)))
        steps = (step for one in own.values() if type(one) is FunctionType for step in dis.get_instructions(one))
        self.classes = {*classes}
        self.changeable = {step.argval for step in steps if step.opname == "STORE_GLOBAL"}
        self.changeable |= {name for name, value in _variables(module).items() if not _is_fixed(value)}

    def restore(self) -> None:
        for owner, name, value in self._saved:
            setattr(owner, name, deepcopy(value))


def _variables(owner: Any) -> dict[str, Any]:
    named = ((name, one) for name, one in vars(owner).items() if not name.startswith(("__", "_abc_")))
    values = ((name, one) for name, one in named if not (callable(one) or type(one) is ModuleType))
    return {name: one for name, one in values if not hasattr(one, "__get__")}


def _is_fixed(value: Any) -> bool:
    return type(value) in _FIXED and all(type(part) in _FIXED for part in within(value))
