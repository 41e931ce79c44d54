"""What each file in the author's folder is, from its name and from who imports it."""

import ast
import re
import sys
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from pathlib import Path

from grader.files.decoding import decode_python
from grader.files.walk import walk
from grader.model.errors import FileError, UserError
from grader.model.text import listed

MOST_FILES = 5000
_TEST = re.compile(r"tests?_(\w+)|(\w+)_tests?|tests?")


@dataclass(eq=False)
class SourceFile:
    path: Path
    source: str
    tree: ast.Module
    name: str = ""  # as it is imported

    @property
    def is_test(self) -> bool:
        tests = (node for node in ast.walk(self.tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef))
        return bool(_TEST.fullmatch(self.path.stem)) and any(node.name.startswith("test") for node in tests)

    def imported_names(self) -> set[str]:
        """Every module that it may import, with the packages above."""
        names = set()
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                package = self.name.split(".")[: -node.level] if node.level else []
                names |= {".".join([*package, *filter(None, [node.module]), alias.name]) for alias in node.names}
        return {name.rsplit(".", cut)[0] for name in names for cut in range(name.count(".") + 1)}


class Survey:
    def __init__(self, folder: Path) -> None:
        paths = [*islice(filter(Path.is_file, walk(folder)), MOST_FILES + 1)]
        if len(paths) > MOST_FILES:
            raise UserError(f"{folder} has more than {MOST_FILES:,} files. Give the folder of one assignment.")
        files = [_read(path) for path in paths if path.suffix == ".py" and path.name != "setup.py"]
        self.other_files = [path for path in paths if path.suffix not in (".py", ".pyc")]
        self.conftests = [file for file in files if file.path.name == "conftest.py"]
        tests = [file for file in files if file.is_test]
        if not tests:
            raise UserError(f"{folder} has no tests. Put each module's in test_NAME.py, beside it or in tests/.")
        if len(self.conftests) > 1:
            raise UserError(f"{listed([str(one.path) for one in self.conftests])} must be joined into one conftest.py.")
        self.modules = _named([file for file in files if file not in (*tests, *self.conftests)], files, folder)
        self.tests: dict[SourceFile, list[SourceFile]] = {}  # by the module that they test
        for test in tests:
            self.tests.setdefault(self._subject(test), []).append(test)
        self.exercises = self._in_order()
        of_tests, of_exercises = self._reached([*tests, *self.conftests]), self._reached(self.exercises)
        # Only what both sides need is handed out. A solution's other modules stay as secret as it is.
        self.provided = [one for one in of_exercises if one in of_tests]
        self.secret = [one for one in of_exercises if one not in of_tests]
        self.helpers = [one for one in of_tests if one not in of_exercises]

    def packages(self) -> list[str]:
        names = {name for file in (*self.exercises, *self.provided, *self.secret) for name in file.imported_names()}
        own = {name.partition(".")[0] for name in self.modules}
        return sorted({name for name in names if "." not in name} - own - {"numpy", *sys.stdlib_module_names})

    def _imports(self, file: SourceFile) -> list[SourceFile]:
        names = (name + ending for name in sorted(file.imported_names()) for ending in ("", ".__init__"))
        packages = (f"{file.name.rsplit('.', cut)[0]}.__init__" for cut in range(1, file.name.count(".") + 1))
        return [self.modules[name] for name in (*names, *packages) if name in self.modules and name != file.name]

    def _subject(self, test: SourceFile) -> SourceFile:
        found = _TEST.fullmatch(test.path.stem)
        stem = found and (found[1] or found[2])
        imported = [one for one in self._imports(test) if one.path.stem != "__init__"]
        candidates = [one for one in imported if one.path.stem == stem]
        candidates = candidates or [one for one in self.modules.values() if one.path.stem == stem] or imported
        if len(candidates) != 1:
            choices = f", of {listed([one.name for one in candidates])}" if candidates else ""
            raise FileError(test.path, None, f"does not say which module it tests{choices}. Rename it test_MODULE.py.")
        return candidates[0]

    def _reached(self, starts: list[SourceFile]) -> list[SourceFile]:
        """Through any module but an exercise."""
        found = list(starts)
        for file in found:
            found += [one for one in dict.fromkeys(self._imports(file)) if one not in found and one not in self.tests]
        return found[len(starts) :]

    def _in_order(self) -> list[SourceFile]:
        earlier = {one: [other for other in self._imports(one) if other in self.tests] for one in self.tests}
        try:
            return [*TopologicalSorter(earlier).static_order()]
        except CycleError:
            return [*self.tests]


def _read(path: Path) -> SourceFile:
    try:
        source = decode_python(path.read_bytes())
        return SourceFile(path, source, ast.parse(source))
    except (SyntaxError, ValueError) as error:
        cause = f"is not valid Python ({error.args[0]}). Correct it, or take it out of the folder."
        raise FileError(path, getattr(error, "lineno", None), cause) from error


def _named(modules: list[SourceFile], files: list[SourceFile], folder: Path) -> dict[str, SourceFile]:
    """Each under the longest name that some file imports it by, or else its own within its package."""
    imported = {name for file in files for name in file.imported_names()}
    named: dict[str, SourceFile] = {}
    for file in modules:
        parts = file.path.relative_to(folder).with_suffix("").parts
        names = [".".join(parts[start:]) for start in range(len(parts))]
        in_package = sum((parent / "__init__.py").is_file() for parent in file.path.parents[: len(parts) - 1])
        own = names[max(len(parts) - 1 - in_package, 0)]
        file.name = next((name for name in names if name.removesuffix(".__init__") in imported), own)
        if file.name != "__init__" and named.setdefault(file.name, file) is not file:
            raise UserError(f"{file.path} and {named[file.name].path} would both be `{file.name}`. Keep one.")
    return named
