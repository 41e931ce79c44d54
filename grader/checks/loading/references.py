"""A course's reference solutions and known mistakes, loaded in the trusted process as the package `solutions`."""

import builtins
import re
import runpy
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib import import_module
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.checks import mistakes
from grader.checks.loading.module_state import ModuleState
from grader.checks.mistakes import Mistake
from grader.course.files import offered, offered_variables, provided_files, public_names, reference_files, variables_in
from grader.files.decoding import decode_python
from grader.model.course import Course
from grader.sandbox.importer import PACKAGE, REFERENCES, Importer, remember_source
from grader.sandbox.source_names import names_needed_by
from grader.sandbox.worker.inspecting import stays_an_object
from grader.values.closeness import is_all_data
from grader.values.table import snapshot

_EFFECTS = frozenset({"print", "input", "open", "sys", "os", "Path", "logging"})


def locate(error: BaseException, course: Course) -> str:
    """An error's type and its last place in the course, which say nothing of the source."""
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno or 0))
    own = [(Path(file), line) for file, line in places if course.owns(file)]
    if not own and error.__cause__:
        return locate(error.__cause__, course)
    return type(error).__name__ + (f" at {own[-1][0].relative_to(course.root).as_posix()}:{own[-1][1]}" if own else "")


class References(Importer):
    """Empty in a handout. A reference is run only when it is needed, since it may be a script."""

    def __init__(self, course: Course) -> None:
        self.course = course
        provided = provided_files(course)
        self.files = {name: file for name, file in reference_files(course).items() if name not in provided}
        self.provided = {name: decode_source(file.read_bytes()) for name, file in provided.items()}
        self.sources = {name: decode_source(file.read_bytes()) for name, file in self.files.items()}
        self._paths = self.files | provided
        super().__init__(self._paths, ("numpy",), REFERENCES)
        # Modules beside the checks that a reference imports. They are secret, so no student can be given them.
        beside = {file.stem: file for file in course.checks_folder.glob("*.py") if file.stem not in self._paths}
        borrowed = {
            name: file for name, file in beside.items() if any(self.mentions(one, name) for one in self.sources)
        }
        self.borrowed = {name: decode_source(file.read_bytes()) for name, file in borrowed.items()}
        self.modules: dict[str, ModuleType] = {}  # of the exercises, as far as they are loaded
        self._as_loaded: dict[str, ModuleState] = {}
        self.mistake_errors: dict[str, BaseException] = {}
        self._tops = {name.partition(".")[0] for name in self.files}
        sys.meta_path.insert(0, self)
        self._plain_import, builtins.__import__ = builtins.__import__, self._import

    def module(self, exercise: str) -> ModuleType:
        return import_module(f"{REFERENCES}.{exercise}")

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        return super().find_spec(name, path) if name.partition(".")[0] == REFERENCES else None

    def execute(self, module: ModuleType, name: str) -> None:
        source = (self.sources | self.provided)[name]
        module.__file__ = file = str(self._paths[name])
        remember_source(file, source)
        exec(compile(source, file, "exec", dont_inherit=True), vars(module))
        if name in self.course.settings.exercises:
            self.modules[name] = module
            self._as_loaded[name] = ModuleState(module)

    def _import(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        """To a reference or a known mistake, an exercise's name means its reference."""
        if level or not globals or not str(globals.get("__name__")).startswith(f"{REFERENCES}."):
            return self._plain_import(name, globals, locals, fromlist, level)
        top = name.partition(".")[0]
        if top == PACKAGE:
            return self._plain_import(REFERENCES + name.removeprefix(PACKAGE), globals, locals, fromlist)
        if top in self._tops and not self.is_foreign(top) and name not in self.provided:
            module = self._plain_import(f"{REFERENCES}.{name}", globals, locals, fromlist)
            return module if fromlist else sys.modules[f"{REFERENCES}.{top}"]
        return self._plain_import(name, globals, locals, fromlist)

    @cached_property
    def mistakes(self) -> dict[str, list[Mistake]]:
        """Loaded on first use: work that is all correct never needs them."""
        found = {}
        for exercise, module in [*self.modules.items()]:
            mistakes.declared.clear()
            try:
                if (file := self.course.mistakes(exercise)).is_file():
                    runpy.run_path(str(file), run_name=f"{REFERENCES}.mistakes.{exercise}")
                for mistake in mistakes.declared:
                    mistake.altered(module)  # fails if the reference has no such function
                found[exercise] = mistakes.declared.copy()
            except (Exception, SystemExit) as error:
                self.mistake_errors[exercise] = error
        return found

    @property
    def has_loaded_mistakes(self) -> bool:
        return "mistakes" in vars(self)

    def public(self, exercise: str) -> dict[str, Any]:
        """The reference's versions of the functions and classes that the stub asks for."""
        members = vars(self.modules[exercise]) if exercise in self.modules else {}
        return {name: members[name] for name in offered(self.course, exercise) if name in members}

    def constants(self, exercise: str) -> dict[str, Any]:
        """Copies of the reference's values for the stub's variables. An empty container is a place to keep things."""
        members = vars(self.modules[exercise]) if exercise in self.modules else {}
        found = {name: members[name] for name in self.variables(exercise) if name in members}
        filled = {name: one for name, one in found.items() if type(one) not in (list, dict, set) or one}
        return {name: snapshot(one) for name, one in filled.items() if name[0] != "_" and is_all_data(one)}

    def stub(self, exercise: str) -> str | None:
        file = self.course.stub(exercise)
        return decode_python(file.read_bytes()) if file.is_file() else None

    def variables(self, exercise: str) -> set[str]:
        return {*offered_variables(self.course, exercise)}

    def impure(self, exercise: str) -> set[str]:
        """Its classes, and whatever uses one, keeps state, prints or reads."""
        if exercise not in self._as_loaded:
            return set()
        sources, states = (*self.sources.values(),), self._as_loaded.values()
        telling = _EFFECTS.union(*(state.changeable | state.classes for state in states))
        return {name for name in self.public(exercise) if names_needed_by([name], sources) & telling}

    def changeable_variables(self, exercise: str) -> set[str]:
        return self._as_loaded[exercise].changeable if exercise in self._as_loaded else set()

    def restore(self, exercises: Iterable[str]) -> None:
        """As a new import would, so that a stand-in remembers nothing of an earlier attempt."""
        for state in filter(None, map(self._as_loaded.get, exercises)):
            state.restore()

    def required(self, exercise: str) -> dict[str, bool]:
        """The names that the stub and the reference make, each with whether it ends as a function or a class."""
        course = self.course
        names = {*offered(course, exercise), *public_names(course.reference(exercise))}
        variables = [*variables_in(course.stub(exercise)), *variables_in(course.reference(exercise))]
        return dict.fromkeys(names, True) | dict.fromkeys(variables, False)

    def object_classes(self) -> dict[str, list[str]]:
        """By exercise, the classes whose instances cross as handles. A student's class of that name does too."""
        return {
            exercise: [name for name, kind in vars(module).items() if isinstance(kind, type) and stays_an_object(kind)]
            for exercise, module in self.modules.items()
        }

    def mentions(self, exercise: str, other: str) -> bool:
        """Whether the reference of one exercise imports another."""
        pattern = rf"^\s*(from|import)\s[^#\n]*\b{re.escape(other.rpartition('.')[2])}\b"
        return bool(re.search(pattern, self.sources.get(exercise, ""), re.MULTILINE))

    @contextmanager
    def replacing(self, original: Any, replacement: Any) -> Iterator[None]:
        """Swap one function wherever the references use it."""
        spaces = [vars(module) for module in self.modules.values()]
        places = [(space, name) for space in spaces for name, value in space.items() if value is original]
        for space, name in places:
            space[name] = replacement
        try:
            yield
        finally:
            for space, name in places:
                space[name] = original
