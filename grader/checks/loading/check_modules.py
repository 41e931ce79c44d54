"""The import system's view of a course from inside a check: an exercise's name gives the code under test."""

import ast
import sys
from collections.abc import Iterable, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import decode_source, spec_from_file_location
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from grader.checks.loading.check_imports import imported_names, may_keep_state, repeatable_imports
from grader.checks.loading.introspection import HELPERS
from grader.checks.loading.references import References
from grader.checks.loading.rewriting import compile_check
from grader.course.files import provided_files
from grader.model.course import check_file
from grader.remote.names import is_library
from grader.sandbox.importer import PACKAGE, REFERENCES, remember_source
from grader.sandbox.proxy import Proxy
from grader.sandbox.student_module import StudentModule
from grader.sandbox.worker.inspecting import names_in


class CheckModules:
    """Loads the checks, their helpers and the provided modules, and knows which of them hold an exercise.

    The checks are first collected with the reference as each exercise, only to list them. One that took hold of an
    exercise then is imported again for each worker, or at least repeats its imports.
    """

    def __init__(self, references: References, folder: Path) -> None:
        self.references, self.folder = references, folder
        self.exercises = references.course.settings.exercises
        # The references' own helper modules count as helpers of the checks, so those too import the student's code.
        files = references.files | provided_files(references.course)
        self._files = {name: file for name, file in files.items() if name not in self.exercises}
        self._packages = {name[:dot] for name in (*files, *self.exercises) for dot in _dots(name)}
        self.loaded: set[str] = set()
        self.holders: set[str] = set()  # of those, each that has imported an exercise
        self.has_imported = False  # an exercise, since this was last made False. Repeatable imports do not count
        self.hook_has_imported = False  # an exercise, while no module was being loaded
        self.imported_names: dict[Path, set[str]] = {}  # by file, every word in its import statements
        self._repeatable: dict[str, tuple[CodeType, ModuleType]] = {}  # by file: its imports of exercises
        self.stateful: set[Path] = set()  # the files in which one run of the checks may leave something for the next
        self._check_files = {check_file(folder, name) for name in self.exercises}
        self._running: list[str] = []
        self._bound: set[str] = set()
        self._code: dict[str, CodeType] = {}
        sys.meta_path.insert(0, self)

    def unbind(self) -> None:
        """The next import of each exercise is a first one."""
        for name in self._bound:
            sys.modules.pop(name, None)
            parent, _, last = name.rpartition(".")
            vars(sys.modules.get(parent, ModuleType(""))).pop(last, None)
        self._bound.clear()

    def forget(self, names: set[str]) -> None:
        for name in names:
            sys.modules.pop(name, None)

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        plain = name.removeprefix(f"{PACKAGE}.")
        if is_library(name, ()):
            return None
        if plain in self.exercises or (plain != name and (plain in self._files or plain in self._packages)):
            return ModuleSpec(name, _ExerciseLoader(self, plain))  # type: ignore[arg-type]
        found = PathFinder.find_spec(name, path if "." in name else [str(self.folder)])
        origin = found.origin or "" if found and name not in self.references.provided else ""
        if found and origin.endswith(".py") and Path(origin).is_relative_to(self.folder):
            found.loader = _CheckLoader(self, name, origin)
            return found
        if file := self._files.get(name) or self._files.get(f"{name}.__init__"):
            below: list[str] | None = [] if file.name == "__init__.py" else None
            loader = _CheckLoader(self, name, str(file))
            return spec_from_file_location(name, file, loader=loader, submodule_search_locations=below)
        return ModuleSpec(name, None, is_package=True) if name == PACKAGE or name in self._packages else None

    def execute(self, module: ModuleType, file: str) -> None:
        if file not in self._code:
            source = decode_source(Path(file).read_bytes())
            remember_source(file, source)
            tree = ast.parse(source, file)
            self.imported_names[path := Path(file)] = imported_names(tree)
            if imports := repeatable_imports(tree, self.exercises) if path in self._check_files else []:
                self._repeatable[file] = compile(ast.Module(imports, []), file, "exec", dont_inherit=True), module
            if path.is_relative_to(self.folder) and may_keep_state(tree, is_helper=path not in self._check_files):
                self.stateful.add(path)
            self._code[file] = compile_check(tree, file, self.exercises, without=imports)
        if not Proxy.active:
            self.unbind()  # so that this module's own import of an exercise is seen
        self.loaded.add(module.__name__)
        self._running.append(module.__name__)
        try:
            vars(module).update(HELPERS)
            exec(self._code[file], vars(module))
            if file in self._repeatable:  # last, so that any other import of an exercise is seen
                before = self.has_imported
                exec(self._repeatable[file][0], vars(module))
                self.has_imported = before
        finally:
            self._running.pop()
        if file in self._repeatable and not Proxy.active:
            self.unbind()

    def helpers_hold_exercises(self) -> bool:
        """A file of checks is a helper too, if another imports it."""
        only_checks = {file.stem for file in self._check_files}.difference(*self.imported_names.values())
        return any(name.rpartition(".")[2] not in only_checks for name in self.holders)

    def reach_an_exercise(self, functions: Iterable[object]) -> bool:
        """Whether they name one that their module imported, themselves or through the checks' other functions."""
        due, seen = [*functions], set[int]()
        while due:
            one = due.pop()
            home = one.__name__ if type(one) is ModuleType else str(getattr(one, "__module__", ""))
            is_holder = type(one) is ModuleType and home in self.holders
            if is_holder or home.removeprefix(f"{REFERENCES}.") in self.exercises:
                return True
            if type(one) is FunctionType and home in self.holders and id(one) not in seen:
                seen.add(id(one))
                due += map(one.__globals__.get, names_in(one.__code__))
        return False

    def stateful_helpers(self, checks: Path) -> set[str]:
        """Of those that this file of checks may use."""
        users = self.imported_names.keys() - (self._check_files - {checks})
        names = {"conftest", "__init__"}.union(*map(self.imported_names.__getitem__, users))
        # One that no import statement names was loaded in some other way, as a plugin is.
        named = {file.stem for file in self._check_files}.union(*self.imported_names.values())
        return {file.stem for file in self.stateful if file.stem in names or file.stem not in named}

    def can_repeat_imports(self, file: str) -> bool:
        return file in self._repeatable

    def repeat_imports(self, file: str) -> None:
        """In the module as it was first loaded, which then holds nothing of the reference."""
        code, module = self._repeatable[file]
        exec(code, vars(module))

    def bind(self, name: str, plain: str, *, again: bool) -> None:
        if plain not in self.exercises:
            sys.modules[name] = import_module(plain)
            return
        self.has_imported = True
        self.hook_has_imported |= not self._running
        self.holders.update(self._running)
        if proxy := Proxy.active:
            sys.modules[name] = proxy.module(plain, again=again or name in self._bound)
        elif plain in self.references.files:
            sys.modules[name] = self.references.module(plain)
        else:  # a handout, in which only the learner's own file can say what the checks are
            from unittest.mock import MagicMock

            sys.modules[name] = MagicMock(__name__=name, __spec__=None, __all__=[])
        self._bound.add(name)


def _dots(name: str) -> list[int]:
    return [index for index, letter in enumerate(name) if letter == "."]


class _CheckLoader(SourceFileLoader):
    def __init__(self, modules: CheckModules, name: str, file: str) -> None:
        super().__init__(name, file)
        self._modules = modules

    def exec_module(self, module: ModuleType) -> None:
        self._modules.execute(module, self.path)


class _ExerciseLoader:
    def __init__(self, modules: CheckModules, exercise: str) -> None:
        self._modules, self._exercise = modules, exercise

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        self._modules.bind(module.__name__, self._exercise, again=type(module) is StudentModule)

    def get_code(self, name: str) -> CodeType:
        """For `runpy.run_module`."""
        return compile("globals().update(__loader__.run_as(__name__))", __file__, "exec")

    def run_as(self, run_name: str) -> Any:
        assert Proxy.active, "runpy.run_module can run an exercise only inside a check"
        return Proxy.active.ask("main", f"{self._exercise}.py", self._exercise, run_name)
