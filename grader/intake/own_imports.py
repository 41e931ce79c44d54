"""Imports that found one of the student's files on their machine, by a name or path that it does not have here."""

import re
import sys
from collections.abc import Collection
from functools import cached_property, lru_cache, partial

from grader.intake.definitions import without_strings
from grader.intake.file_names import Catalogue, import_names, normalised
from grader.intake.listing import ListedFile, Listing
from grader.model.text import listed

_IMPORT = re.compile(
    r"(?P<start>(?:^|[;:])[ \t]*)(?:from +(?P<source>[\w.]+) +)?import +"
    r"(?P<names>\([^()]*\)|\*|\w(?:[\w., \t]|\\\n)*)",
    re.M,
)
_NAME = re.compile(r"([\w.]+)(?: +as +(\w+))?")
_COURSES_OWN = {"numpy", "solutions"}


class OwnImports:
    """Adds such a helper to `code`, and respells an import of a module of the course, so that it stays one module."""

    def __init__(
        self, listing: Listing, catalogue: Catalogue, code: dict[str, str], files: dict[ListedFile, str | None]
    ) -> None:
        """`files` has the student's Python files, each with the exercise that it is a copy of, if any."""
        self.listing, self.catalogue, self.code, self.files = listing, catalogue, code, files
        self.doubts: dict[str, str] = {}  # by importing module
        self.notes: list[str] = []
        self._foreign = {*_COURSES_OWN, *(name.partition(".")[0] for name in catalogue.course.settings.packages)}
        done: set[str] = set()
        while due := [module for module in code if module not in done]:
            done.update(due)
            for module in due:
                code[module] = _IMPORT.sub(partial(self._respelt, module), code[module])

    def _respelt(self, module: str, statement: re.Match[str]) -> str:
        source, names = statement["source"], _NAME.findall(re.sub("#.*", "", statement["names"]))
        if source and (found := self._find(module, _absolute(source, module))):
            return f"{statement['start']}from {found} import {statement['names']}"
        parent = f"{_absolute(source, module)}.".lstrip(".") if source else ""
        targets = [self._find(module, parent + name, may_be_attribute=bool(source)) for name, _ in names]
        if not any(targets):
            return statement[0]
        parts = []
        for (name, alias), target in zip(names, targets, strict=True):
            if target and (alias or "." not in name):
                parts.append(f"import {target} as {alias or name}")
                continue
            parts.append(f"from {source} " * bool(source) + f"import {name}" + f" as {alias}" * bool(alias))
            if target:
                self.doubts.setdefault(module, f"This imports {name}, which is {target} here. Import it by that name.")
        return statement["start"] + "; ".join(parts) + "\n" * statement[0].count("\n")

    def _find(self, module: str, name: str, may_be_attribute: bool = False) -> str | None:
        """The module to import instead of `name`, if there is one."""
        name = name.removeprefix("exercises.")
        *folders, last = name.lower().split(".")
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names:
            if (beside := _absolute(f".{name}", module)) not in (name, module) and self._exists(beside):
                reason = f"This imports {name}, which could mean Python's or {beside}."
                self.doubts.setdefault(module, f"{reason} If it is the second, import it by that name.")
            return None
        if top in self._foreign or self._exists(name):
            return None
        if len(provided := [one for one in self.catalogue.provided if one.lower().rpartition(".")[2] == last]) == 1:
            return None if may_be_attribute and self._is_attribute(name) else provided[0]
        named = self._by_name.get(last, [])
        if may_be_attribute:  # `from shop import Cart` names a class, though there is a cart.py
            named = [(folder, file) for folder, file in named if name.rpartition(".")[2] in file.path]
        if not named:
            return None
        ending = "".join(f"/{folder}" for folder in folders) + "/"
        files = [file for folder, file in named if f"/{folder}".lower().endswith(ending)]
        exercises = {self.files[file] for file in files}
        if len(exercises) == 1 and (exercise := exercises.pop()):
            if any(self.catalogue.item_of(file.node.name, file.folder) for file in files):  # else the file has a note
                self.notes.append(f"The import of {name} was read as {exercise}. Use that name next time.")
            return exercise
        texts = [self.listing.text_or_nothing(file) for file in files]
        is_package = any(file.node.name == "__init__.py" for file in files)
        if len({*map(normalised, texts)}) == 1 and (texts[0] or is_package):
            for known, text in self.code.items():
                if known.lower() == name.lower() and text == texts[0]:
                    return known
            self.code[f"{name}.__init__" if is_package else name] = texts[0]
            while name := name.rpartition(".")[0]:
                self.code.setdefault(f"{name}.__init__", "")
        elif (files or not may_be_attribute) and (paths := [f.path for _, f in named if self.files[f] != module]):
            reason = f"This imports {name}, which could mean {listed(paths)}."
            self.doubts.setdefault(module, f"{reason} Put one copy beside it, and import that by its own name.")
        return None

    def _is_attribute(self, name: str) -> bool:
        """Whether it is in a module, or in a package whose __init__.py has it, as `Grid` may be beside grid.py."""
        parent, _, last = name.rpartition(".")
        package = f"{parent}.__init__"
        if parent in self.code or parent in self.catalogue.exercises or {parent, package} & self.catalogue.provided:
            return True
        return last in _names_of(self.code.get(package, ""))

    def _exists(self, name: str) -> bool:
        known = (*self.code, *self.catalogue.exercises, *self.catalogue.provided)
        return any(other == name or other.startswith(f"{name}.") for other in known)

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[str, ListedFile]]]:
        """Each file or package, with the folder that it is in."""
        found: dict[str, list[tuple[str, ListedFile]]] = {}
        for file in self.files:
            folder, names = file.folder, import_names(file.node.name)
            if file.node.name == "__init__.py":
                outer, slash, package = folder[:-1].rpartition("/")
                folder, names = outer + slash, frozenset([package.lower()])
            for name in filter(str.isidentifier, names):
                found.setdefault(name, []).append((folder, file))
        return found


def without_imports_of(modules: Collection[str], code: str) -> str:
    """One file for several exercises may keep a stub's import of what is now in that very file."""

    def emptied(statement: re.Match[str]) -> str:
        if (statement["source"] or "").removeprefix("exercises.") not in modules or " as " in statement["names"]:
            return statement[0]
        return f"{statement['start']}pass" + "\n" * statement[0].count("\n")

    return _IMPORT.sub(emptied, code)


@lru_cache(maxsize=16)
def _names_of(code: str) -> frozenset[str]:
    """Without those of the modules that it imports from."""
    return frozenset(re.findall(r"\w+", re.sub(r"\bfrom +[\w.]+", "", without_strings(code))))


def _absolute(source: str, module: str) -> str:
    rest = source.lstrip(".")
    dots = len(source) - len(rest)
    return ".".join(filter(None, [*(module.split(".")[:-dots] if dots else ()), rest]))
