"""A learner's workspace: a whole copy of a course, so that it can be moved anywhere and still be checked."""

import os
import shlex
from pathlib import Path

import msgspec

from grader.course.files import FOLDERS, LESSON, files_in, require_outside, stubs_to_keep, worked_in
from grader.course.load import MANIFEST, bundled_root, find_course, load_course
from grader.course.quizzes import load_quizzes
from grader.files import atomic, versioned
from grader.files.decoding import read_bytes
from grader.model.course import KEPT_STUBS, WORKSPACE_FILE, Course
from grader.model.errors import UserError
from grader.model.text import visible
from grader.quiz.sheets.write import blank_sheet

FORMAT = 1


class Origin(msgspec.Struct, frozen=True):
    format: int
    title: str = ""
    course: str = ""  # its folder; empty for the bundled course, which moves with each installation


class Started(msgspec.Struct, frozen=True):
    course: Course
    written: tuple[str, ...]
    is_new: bool
    displaced: tuple[str, ...] = ()  # of those written, the ones for which `check` had been reading another file


def start_workspace(folder: Path, given: Path | None) -> Started:
    """Write each file that `folder` lacks, and touch none that it has."""
    origin = _read_origin(folder)
    is_handout = not given and (folder / KEPT_STUBS).is_dir()
    is_new = not (origin or is_handout)
    if origin and origin.course and not given and not Path(origin.course, MANIFEST).is_file() and _lost_work(folder):
        course, files = load_course(folder), _kept_stubs(folder)  # its course has gone, but is not needed for this
    else:
        course = _source(given or (find_course().root if is_new else folder))
        _require_room(folder, course, origin, is_new)
        files = _contents(course) | _kept_stubs(folder)
    missing = [name for name in files if not os.path.lexists(folder / name)]
    displaced = () if is_new else _read_elsewhere(folder, missing)
    if is_new:  # first, so that a start which was cut short can be finished
        place = "" if course.root == bundled_root() else str(course.root)
        versioned.write(folder / WORKSPACE_FILE, Origin(FORMAT, course.settings.title, place))
    for name in missing:
        atomic.write(folder / name, files[name])
    return Started(course, tuple(name for name in missing if name.startswith(FOLDERS)), is_new, displaced)


def _kept_stubs(root: Path) -> dict[str, bytes]:
    """Under the names that they were handed out with."""
    kept = root / KEPT_STUBS
    return {f"exercises/{path.relative_to(kept).as_posix()}": read_bytes(path) for path in files_in(kept)}


def _lost_work(folder: Path) -> bool:
    return not all(os.path.lexists(folder / name) for name in _kept_stubs(folder))


def _read_elsewhere(folder: Path, missing: list[str]) -> tuple[str, ...]:
    from grader.intake.select_files import read_workspace

    try:
        course = load_course(folder)
    except UserError:  # some of its own files are among the missing
        return ()
    work = read_workspace(folder, course)
    found = [f"exercises/{name}" for item, name in worked_in(course).items() if item in work.code | work.answers]
    return tuple(name for name in found if name in missing)


def _read_origin(folder: Path) -> Origin | None:
    path = folder / WORKSPACE_FILE
    remedy = "Start a new workspace and copy your work in."
    return versioned.read(path, Origin, FORMAT, remedy) if path.is_file() else None


def _source(root: Path) -> Course:
    """For a workspace, the course that it was made from."""
    if origin := _read_origin(root):
        if origin.course and not Path(origin.course, MANIFEST).is_file():
            raise UserError(f"{root} was made from {origin.course}, which is gone. Say where it is now with --course.")
        root = Path(origin.course) if origin.course else bundled_root()
    return load_course(root)


def _require_room(folder: Path, course: Course, origin: Origin | None, is_new: bool) -> None:
    require_outside(course, folder)
    if origin and origin.title != course.settings.title:
        raise UserError(f"{folder} is a workspace for '{origin.title}', another course. Choose a new folder.")
    if is_new and (folder / MANIFEST).exists():
        raise UserError(f"{folder} already holds a course. Run `grader check` there, or choose a new folder.")


def _contents(course: Course) -> dict[str, bytes]:
    files = {
        path.relative_to(course.root).as_posix(): read_bytes(path)
        for name in FOLDERS
        for path in files_in(course.root / name)
        if path.parent != course.root / "quizzes" or not path.name.endswith(".answers.yaml")
    }
    files |= _kept_stubs(course.root) if course.keeps_stubs else {}
    for quiz in load_quizzes(course).values():
        files.setdefault(course.answer_file(quiz.id), blank_sheet(course, quiz).encode())
    is_written_over = course.is_learners_copy and not course.keeps_stubs
    return files if is_written_over else files | stubs_to_keep(course, files)


def welcome(folder: Path, started: Started) -> str:
    if not started.is_new:
        restored = [f"Restored {folder / name}" for name in started.written]
        restored += [
            f"Your work on {name} is in a file of another name, which is no longer read. "
            f"To carry on with it, move it over {folder / name}."
            for name in started.displaced
        ]
        return visible("\n".join(restored or [f"Nothing is missing from {folder}, and nothing was changed."]))
    steps = [
        ("grader serve", "study in your browser"),
        ("grader check", "see your progress, and what to do next"),
        ("grader check --watch", "check your work each time you save"),
    ]
    lines = [f"Your workspace for {started.course.settings.title} is ready.", ""]
    if folder.resolve() != Path.cwd():
        lines.append(f'  cd "{folder}"' if os.name == "nt" else f"  cd {shlex.quote(str(folder))}")
    lines += [f"  {command:22} # {purpose}" for command, purpose in steps]
    lesson = f"Begin with {LESSON.as_posix()}. " if (folder / LESSON).is_file() else ""
    lines += ["", f"{lesson}The files to edit are in exercises/."]
    if not started.course.has_hidden_checks:
        lines.append("It was made from a handout, so it has only the public checks.")
    return visible("\n".join(lines))
