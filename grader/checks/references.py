"""A course's reference solutions and known mistakes, loaded in the trusted process."""

import builtins
import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib import import_module
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.checks import mistakes
from grader.checks.mistakes import Mistake
from grader.course.files import offered, reference_files
from grader.model.course import Course
from grader.sandbox.importer import PACKAGE, REFERENCES, Importer


def locate(error: BaseException, root: Path) -> str:
    """An error's type and its last place in the course, which say nothing of the source."""
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno or 0))
    folders = (root / "solutions", root / "exercises")
    own = [(Path(file), line) for file, line in places if any(map(Path(file).is_relative_to, folders))]
    if not own and error.__cause__:
        return locate(error.__cause__, root)
    return type(error).__name__ + (f" at {own[-1][0].relative_to(root).as_posix()}:{own[-1][1]}" if own else "")


class References:
    """Empty in a handout."""

    def __init__(self, course: Course) -> None:
        self.course = course
        self.files = reference_files(course)
        self.modules: dict[str, ModuleType] = {}
        self.errors: dict[str, BaseException] = {}
        self.mistake_errors: dict[str, BaseException] = {}
        self._public: dict[str, dict[str, Any]] = {}
        folder = f"{course.root / 'solutions'}/"
        self._importer = Importer(self.files, lambda name: (self.source(name), {}), ("numpy",), folder, REFERENCES)
        sys.meta_path[:0] = [self, self._importer]
        self._plain_import, builtins.__import__ = builtins.__import__, self._import
        for exercise in course.settings.exercises.keys() & self.files.keys():
            try:
                self.modules[exercise] = import_module(f"{REFERENCES}.{exercise}")
            except (Exception, SystemExit) as error:
                self.errors[exercise] = error

    def find_spec(self, name: str, path: Any, target: Any = None) -> None:
        """A check that took the reference for the student's module would pass for everyone."""
        if (exercise := name.removeprefix(f"{PACKAGE}.")) in self.course.settings.exercises or name == PACKAGE:
            raise RuntimeError(
                f"A check cannot import {exercise}. Use the `student` fixture for the student's code, "
                f"or import it from `{REFERENCES}` for the reference."
            )

    def _import(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        """To a reference or a known mistake, an exercise's name means its reference."""
        if level or not globals or not str(globals.get("__name__")).startswith(f"{REFERENCES}."):
            return self._plain_import(name, globals, locals, fromlist, level)
        top = name.partition(".")[0]
        if top == PACKAGE:
            return self._plain_import(REFERENCES + name.removeprefix(PACKAGE), globals, locals, fromlist)
        if top in self.course.settings.exercises:
            module = self._plain_import(f"{REFERENCES}.{name}", globals, locals, fromlist)
            return module if fromlist else sys.modules[f"{REFERENCES}.{top}"]
        return self._plain_import(name, globals, locals, fromlist)

    def source(self, module: str) -> str:
        return decode_source(self.files[module].read_bytes())

    @cached_property
    def mistakes(self) -> dict[str, list[Mistake]]:
        """Loaded on first use: work that is all correct never needs them."""
        found = {}
        for exercise, module in self.modules.items():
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

    def public(self, exercise: str) -> dict[str, Any]:
        """The reference's versions of the functions and classes that the stub asks for."""
        if exercise not in self._public:
            members = vars(self.modules[exercise]) if exercise in self.modules else {}
            self._public[exercise] = {name: members[name] for name in offered(self.course, exercise) if name in members}
        return self._public[exercise]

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
