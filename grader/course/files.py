"""Which of a course's files do what."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from grader.model.course import KEPT_STUBS, Course
from grader.model.errors import UserError

FOLDERS = ("exercises", "solutions", "quizzes")  # all that belongs to a course is in these
LESSON = Path("exercises", "lesson.md")
ASSETS = Path("exercises", "lesson")  # the lesson's pictures and scripts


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


def worked_in(course: Course) -> dict[str, str]:
    """By item, the file in exercises/ that a learner writes over."""
    files = {name: f"{name.replace('.', '/')}.py" for name in course.settings.exercises}
    return files | {name: quiz.answer_file for name, quiz in course.settings.quizzes.items() if quiz.answer_file}


def stubs_to_keep(course: Course, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """What to add to `files`, a learner's copy of the course."""
    return {(KEPT_STUBS / name).as_posix(): files[f"exercises/{name}"] for name in worked_in(course).values()}


def provided_files(course: Course) -> dict[str, Path]:
    """By module name."""
    names = course.settings.provided
    return {name.removesuffix(".py").replace("/", "."): course.root / "exercises" / name for name in names}


def offered(course: Course, exercise: str) -> list[str]:
    """The stub's public functions and classes, or the reference's where the stub has been written over."""
    return public_names(_as_handed_out(course, exercise))


def offered_variables(course: Course, exercise: str) -> list[str]:
    return variables_in(_as_handed_out(course, exercise))


def _as_handed_out(course: Course, exercise: str) -> Path:
    file = course.stub(exercise)
    is_written_over = course.is_learners_copy and not (course.keeps_stubs and file.is_file())
    return course.reference(exercise) if is_written_over else file


def public_names(file: Path) -> list[str]:
    return re.findall(r"^(?:async +)?(?:def|class) +([^\W_]\w*)", _text(file), re.MULTILINE)


def variables_in(file: Path) -> list[str]:
    targets = re.findall(r"^(\w+(?:, *\w+)*) *(?::[^=\n]*)?=", _text(file), re.MULTILINE)
    return re.findall(r"\w+", " ".join(targets))


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig", errors="replace") if file.is_file() else ""
