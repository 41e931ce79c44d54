"""Which of a course's files do what."""

import re
from collections.abc import Iterator
from pathlib import Path

from grader.model.course import Course
from grader.model.errors import UserError

FOLDERS = ("exercises", "solutions", "quizzes")  # all that belongs to a course is in these
LESSON = Path("exercises", "lesson.md")
ASSETS = Path("exercises", "lesson")  # the lesson's pictures and scripts
WORKSPACE_FILE = Path(".grader", "workspace.json")


def is_workspace(course: Course) -> bool:
    """Whether `grader start` made this copy of the course."""
    return (course.root / WORKSPACE_FILE).is_file()


def is_learners_copy(course: Course) -> bool:
    """A handout or a workspace, where the stubs are written over."""
    return not course.has_hidden_checks or is_workspace(course)


def require_outside(course: Course, folder: Path) -> None:
    if any(folder.resolve().is_relative_to((course.root / name).resolve()) for name in FOLDERS):
        raise UserError(f"{folder} is inside the course's own files. Choose a folder outside them.")


def files_in(folder: Path) -> Iterator[Path]:
    """In a fixed order, without hidden files, caches and the sample class."""
    for path in sorted(folder.iterdir()) if folder.is_dir() else ():
        if not path.name.startswith(".") and path.name != "__pycache__" and path.parts[-2:] != ("solutions", "samples"):
            yield from files_in(path) if path.is_dir() else [path]


def reference_files(course: Course) -> dict[str, Path]:
    """By module name: the reference solutions, and any modules of their own."""
    folder = course.root / "solutions"
    modules = {
        file: file.relative_to(folder).with_suffix("").parts for file in files_in(folder) if file.suffix == ".py"
    }
    return {".".join(parts): file for file, parts in modules.items() if parts[0] not in ("checks", "mistakes")}


def offered(course: Course, exercise: str) -> list[str]:
    """The stub's public functions and classes. Not parsed: a learner's own file may not compile."""
    stub = course.stub(exercise).read_text(encoding="utf-8-sig", errors="replace")
    return re.findall(r"^(?:async +)?(?:def|class) +([^\W_]\w*)", stub, re.MULTILINE)
