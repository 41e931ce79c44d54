"""The interpreter's own settings, and those of NumPy and PyTorch."""

import decimal
import os
import sys
from collections.abc import Collection
from contextlib import suppress
from types import ModuleType
from typing import Any, ClassVar

import numpy as np

from grader.sandbox.surroundings.setting import Setting, Tell

GRAD_MODE = "@grad"  # the keyword with which a callback is told whether PyTorch is recording gradients
_MISSING = object()


class Simple(Setting):
    """Gives None while `get` gives what it did at the start."""

    def __init__(self, scratch: str, tell: Tell) -> None:
        super().__init__(scratch, tell)
        self.first = self.get()

    def get(self) -> Any:
        raise NotImplementedError

    def set(self, value: Any) -> None:
        raise NotImplementedError

    def read(self) -> Any:
        value = self.get()
        return None if value is self.first or (type(value) is tuple and value == self.first) else (value,)

    def write(self, value: Any) -> None:
        self.set(self.first if value is None else value[0])


class Arguments(Simple):
    name, words, is_two_way = "argv", "argv", True

    def get(self) -> Any:
        return tuple(sys.argv)

    def set(self, value: Any) -> None:
        sys.argv = list(value)

    def accept(self, value: Any) -> None:
        self.set(text for text in (value[0] if value else self.first) if type(text) is str)


class Input(Simple):
    name, words = "stdin", "stdin|CliRunner"

    def get(self) -> Any:
        return sys.stdin

    def set(self, value: Any) -> None:
        sys.stdin = value


class RecursionLimit(Simple):
    name, words = "recursion", "setrecursionlimit"

    def get(self) -> Any:
        return (sys.getrecursionlimit(),)

    def set(self, value: Any) -> None:
        sys.setrecursionlimit(*value)


class DecimalContext(Simple):
    name, words = "decimal", "(get|set|local)context"

    def get(self) -> Any:
        return decimal.getcontext().prec, decimal.getcontext().rounding

    def set(self, value: Any) -> None:
        decimal.getcontext().prec, decimal.getcontext().rounding = value


class FloatErrors(Simple):
    name, words = "float errors", "errstate|seterr"

    def get(self) -> Any:
        return tuple(np.geterr().items())

    def set(self, value: Any) -> None:
        np.seterr(**dict(value))


class TorchModes(Setting):
    name, words = "torch", "no_grad|grad_enabled|inference_mode|default_dtype"

    def read(self) -> Any:
        torch = sys.modules.get("torch")
        modes = torch and (torch.is_grad_enabled(), torch.get_default_dtype())
        return modes if torch and modes != (True, torch.float32) else None

    def write(self, value: Any) -> None:
        import torch

        torch.set_grad_enabled(value[0] if value else True)
        torch.set_default_dtype(value[1] if value else torch.float32)


class Folder(Setting):
    name, words, is_two_way = "cwd", "chdir|cwd|isolated_filesystem", True

    def read(self) -> Any:
        """Relative to the scratch folder. A worker can use no other."""
        with suppress(OSError, ValueError):
            place = os.path.relpath(os.getcwd(), os.path.realpath(self.scratch))
            return None if place == "." or place.startswith("..") else place
        return None

    def write(self, value: Any) -> None:
        if value is None or not (os.path.isabs(value) or ".." in value):
            with suppress(OSError):
                os.chdir(os.path.join(self.scratch, value or ""))


class Environment(Setting):
    """Only what has changed crosses, since the rest may hold the instructor's secrets."""

    name, words, is_two_way = "environment", "environ|(get|set|del|put|dot)env|CliRunner", True
    names: ClassVar[Collection[str]] = ()

    def __init__(self, scratch: str, tell: Tell) -> None:
        super().__init__(scratch, tell)
        self.first = dict(os.environ)
        self._raw, self._value = dict(vars(os.environ)["_data"]), None

    def read(self) -> Any:
        if vars(os.environ)["_data"] != self._raw:  # decoding them all would cost as much as several calls
            now = {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}
            changed = [(name, value) for name, value in now.items() if self.first.get(name) != value]
            removed = [(name, None) for name in ("HOME", "TMPDIR") if name in self.first and name not in now]
            self._raw, self._value = dict(vars(os.environ)["_data"]), (*sorted(changed), *removed) or None  # type: ignore[assignment]
        return self._value

    def write(self, value: Any) -> None:
        wanted = {name: self.first.get(name) for name, _ in self.read() or ()} | dict(value or ())
        for name, text in wanted.items():
            if text is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = text

    def accept(self, value: Any) -> None:
        """Only the names that the checks use, so that a student cannot steer a library here."""
        others = [entry for entry in self.read() or () if entry[0] not in self.names]
        self.write([*others, *(entry for entry in value or () if entry[0] in self.names)])


class Modules(Setting):
    """Entries of `sys.modules` that block an import, or stand in for a package."""

    name, words = "modules", r"sys\.modules"

    def __init__(self, scratch: str, tell: Tell) -> None:
        super().__init__(scratch, tell)
        self._originals: dict[str, Any] = {}

    def read(self) -> Any:
        odd = [(name, entry) for name, entry in sys.modules.copy().items() if not issubclass(type(entry), ModuleType)]
        fakes = ("unittest.mock", "types", "builtins")
        return (
            tuple((name, entry) for name, entry in odd if type(entry).__module__ in fakes and "." not in name) or None
        )

    def write(self, value: Any) -> None:
        for name, original in self._originals.items():
            sys.modules.pop(name, None) if original is _MISSING else sys.modules.update({name: original})
        self._originals = {name: sys.modules.get(name, _MISSING) for name, _ in value or ()}
        sys.modules.update(value or ())
