"""Imports modules from text, so that a worker needs no access to any submitted file."""

import linecache
import sys
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any

PACKAGE = "exercises"
REFERENCES = "solutions"  # the package that they have in the trusted process

# A module's source, and the objects that stand in for some of its functions.
Fetch = Callable[[str], tuple[str | None, dict[str, Any]]]


def file_name(module: str) -> str:
    return module.replace(".", "/") + ".py"


@lru_cache(maxsize=200)
def _compile(source: str, file: str) -> CodeType:
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    return compile(source, file, "exec", dont_inherit=True)


class Importer:
    """Makes `name`, `.name` and `exercises.name` one module. Python's own modules and `packages` always win."""

    def __init__(
        self, names: Collection[str], fetch: Fetch, packages: Collection[str], folder: str = "", home: str = PACKAGE
    ) -> None:
        self.home = home
        self.names = names
        self.fetch = fetch
        self.packages = packages
        self.folder = folder
        self._loaded: list[str] = []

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
        name = module.__name__
        if name.partition(".")[0] != self.home:
            sys.modules[name] = import_module(f"{self.home}.{name}")
            return
        own = name.removeprefix(f"{self.home}.")
        if own not in self.names:
            own += ".__init__"
            if own not in self.names:
                return
        source, stand_ins = self.fetch(own)
        if source is None and not stand_ins:
            raise ModuleNotFoundError(f"{file_name(own)} was not handed in", name=own)
        module.__file__ = self.folder + file_name(own)
        try:
            exec(_compile(source or "", module.__file__), vars(module))
        except BaseException as error:
            if not stand_ins and not _is_demo_that_saves(error, source or ""):
                raise
        vars(module).update(stand_ins)


def _is_demo_that_saves(error: BaseException, source: str) -> bool:
    """Writing a file works on the student's own machine. Below the last definition, being refused costs nothing."""
    module_frame = error.__traceback__ and error.__traceback__.tb_next
    if not isinstance(error, PermissionError) or not module_frame:
        return False
    definitions = [number for number, line in enumerate(source.split("\n"), 1) if line.startswith(("def ", "class "))]
    return bool(definitions) and module_frame.tb_lineno > definitions[-1]
