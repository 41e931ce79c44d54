"""Imports modules from text, so that a worker needs no access to any submitted file."""

import linecache
import sys
from collections.abc import Collection, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

PACKAGE = "exercises"
REFERENCES = "solutions"  # the package that they have in the trusted process


def file_name(module: str) -> str:
    return module.replace(".", "/") + ".py"


def remember_source(file: str, source: str) -> None:
    """For tracebacks and `inspect`."""
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)


class Importer:
    """Makes `name`, `.name` and `HOME.name` one module. Python's own modules and `packages` always win."""

    def __init__(self, names: Collection[str], packages: Collection[str], home: str) -> None:
        self.names, self.packages, self.home = names, packages, home
        self._loaded: list[str] = []

    def execute(self, module: ModuleType, name: str) -> None:
        """`name` is one of `names`."""
        raise NotImplementedError

    def reset(self, names: Collection[str]) -> None:
        self.names = names
        while self._loaded:
            sys.modules.pop(self._loaded.pop(), None)

    def is_foreign(self, top: str) -> bool:
        return top in sys.stdlib_module_names or top in self.packages or top.startswith("_sysconfigdata")

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        top = name.partition(".")[0]
        if self.is_foreign(top):
            return None
        own = name.removeprefix(self.home).removeprefix(".") if top == self.home else name
        is_package = not own or any(other.startswith(f"{own}.") for other in self.names)
        if own not in self.names and not is_package:
            return None
        self._loaded.append(name)
        return ModuleSpec(name, self, is_package=is_package and own not in self.names)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        name = module.__spec__.name
        if name.partition(".")[0] != self.home:
            sys.modules[name] = import_module(f"{self.home}.{name}")
            return
        own = name.removeprefix(f"{self.home}.")
        if found := next((each for each in (own, f"{own}.__init__") if each in self.names), None):
            self.execute(module, found)
