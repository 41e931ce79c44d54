"""Find a course and read its course.yaml."""

import re
import sys
from pathlib import Path

from grader.course.bans import unknown_ban
from grader.course.files import provided_files
from grader.files import yaml_records, yaml_tree
from grader.model.course import Course, Settings
from grader.model.errors import FileError, UserError

MANIFEST = Path("exercises", "course.yaml")
_TAKEN_NAMES = ("numpy", "exercises", "solutions", "grader")
_REMEDY = "Add it, or correct the name here. In a workspace, `grader start .` restores it."


def bundled_root() -> Path:
    """Inside the package once installed, and beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "bundled" if (package / "bundled").is_dir() else package.parent


def find_course(given: Path | None = None) -> Course:
    """The given course, else the one around the working directory, else the bundled one."""
    here = Path.cwd()
    around = (folder for folder in (here, *here.parents) if (folder / MANIFEST).is_file())
    root = given or next(around, None)
    if not root and not (bundled_root() / MANIFEST).is_file():  # a handout's copy of the grader has none
        raise UserError(f"There is no course in {here}. Go to your handout's folder, or name it with --course.")
    return load_course(root or bundled_root())


def load_course(root: Path) -> Course:
    manifest = root / MANIFEST
    if not manifest.is_file():
        raise UserError(f"{root} is not a course: it has no {MANIFEST.as_posix()}. `grader new DIR` makes one.")
    tree = yaml_tree.read(manifest)
    course = Course(root.resolve(), yaml_records.convert(tree, Settings, manifest))
    if fault := _first_fault(course):
        keys, cause = fault
        raise FileError(manifest, yaml_records.find(tree, *keys).line, cause)
    return course


def _is_importable(module: str) -> bool:
    parts = module.split(".")
    return all(map(str.isidentifier, parts)) and parts[0] not in {*sys.stdlib_module_names, *_TAKEN_NAMES}


def _first_fault(course: Course) -> tuple[tuple[str, ...], str] | None:
    settings = course.settings
    if not course.points:
        return (), "the course has nothing to grade. List its `exercises:` or `quizzes:`."
    needed: list[tuple[tuple[str, ...], Path]] = []
    for name in settings.exercises:
        for ban in settings.exercises[name].forbid:
            if cause := unknown_ban(ban, settings):
                return ("exercises", name, "forbid"), f"'{ban}' cannot be forbidden. {cause}"
        if not _is_importable(name):
            return ("exercises", name), f"'{name}' cannot be imported as a module of its own. Rename the exercise."
        files = [] if course.is_learners_copy else [course.stub(name)]  # a learner may delete or rename theirs
        if course.has_hidden_checks:
            files += [course.reference(name), course.checks(name)]
        needed += [(("exercises", name), file) for file in files]
    for name, quiz in settings.quizzes.items():
        if not re.fullmatch(r"\w[\w-]*", name) or name in settings.exercises:
            return ("quizzes", name), f"'{name}' must be letters, digits, - and _, and not an exercise's name too."
        if Path(quiz.answer_file).name != quiz.answer_file:
            return ("quizzes", name, "answer_file"), "'answer_file' must be the name of a file in exercises/."
        needed.append((("quizzes", name), course.quiz(name)))
    for key, names in {"data": settings.data, "provided": settings.provided}.items():
        for name in names:
            if Path(name).is_absolute() or ".." in Path(name).parts:
                return (key,), f"'{name}' is outside exercises/. Move it there."
            needed.append(((key,), course.root / "exercises" / name))
    for module, file in provided_files(course).items():
        if file.suffix != ".py" or not _is_importable(module) or module in settings.exercises:
            return ("provided",), f"'{file.name}' must be a .py file with a name of its own, and not an exercise."
    for keys, file in needed:
        if not file.is_file():
            return keys, f"{file.relative_to(course.root).as_posix()} is missing. {_REMEDY}"
    return None
