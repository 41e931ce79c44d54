"""The students' handout, built from an allow-list."""

import zipfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from platform import python_version
from typing import Any

import msgspec
import yaml
from msgspec.structs import replace

from grader.authoring.folders import write_folder
from grader.authoring.release_wheel import WHEEL_NAME, wheel
from grader.course.files import ASSETS, LESSON, require_outside, stubs_to_keep
from grader.course.load import MANIFEST
from grader.course.quizzes import load_quizzes
from grader.export.ci.gradescope_zip import MARKS, build_autograder
from grader.export.ci.workflows import student_workflow_files
from grader.export.own_files import course_packages
from grader.files.walk import walk
from grader.marks.file import load_marks
from grader.model.course import Course
from grader.model.errors import FileError, UserError
from grader.model.text import listed
from grader.quiz.handout import handout_quiz
from grader.quiz.sheets.write import blank_sheet

_INSTRUCTIONS = """
## Set up

With Python 3.10 or later, run one command in this folder. It installs the grader from the file beside this one, and
keeps it in `.venv`. On macOS or Linux:

```sh
python3 -m venv .venv && . .venv/bin/activate && pip install {requirements}
```

On Windows, in PowerShell or the Command Prompt:

```bat
cmd /k "py -m venv .venv && .venv\\Scripts\\activate && pip install {requirements}"
```

In a new terminal, run `. .venv/bin/activate` first, or on Windows `cmd /k .venv\\Scripts\\activate`. If you already
use an environment of your own, `pip install {requirements}` is enough.

## Work, and hand in

Your code may import {allowed}, the course's modules and your own.
No other package is there when it is graded.{others} Write it for {versions}.

| Run | To |
|---|---|
| `grader check` | run the public checks. They carry no points: your grade comes from fuller, hidden ones |
| `grader quiz` | fill in an answer sheet |
| `grader pack` | make `hand-in.zip`, and see what is missing or blank |

**Hand in `hand-in.zip`, as it is.** It has the files above, and any modules of your own that they import. Pack again
after each change.
"""


def release_course(course: Course, dest: Path, autograder: Path | None) -> int:
    """Returns how many files the handout has."""
    if course.is_learners_copy:
        raise UserError(f"{course.root} is a handout or a learner's workspace. Name the course itself with --course.")
    require_outside(course, dest)
    if (dest / "solutions").exists():
        raise UserError(f"{dest} holds a solutions/ folder, which students must not get. Choose a new folder.")
    if autograder:
        _require_safe_place(autograder, course, dest)
    files = handout(course)
    marks = load_marks(course.root / MARKS).marks if autograder else ()  # the rest of that file names students
    write_folder(dest, files)
    if autograder:
        build_autograder(course, autograder, marks)
    return len(files)


def handout(course: Course) -> dict[str, bytes]:
    files = dict(_copies(course))
    packages, absent = course_packages(course)
    requirements = " ".join([WHEEL_NAME, *packages])
    made = {**student_workflow_files(requirements), MANIFEST.as_posix(): _manifest(course)}
    made |= {
        "README.md": _readme(course, requirements, packages, absent),
        ".gitignore": ".venv/\n__pycache__/\nhand-in.zip\n",
    }
    for quiz in load_quizzes(course).values():  # only those listed: any other may be next month's exam
        made[f"quizzes/{quiz.id}.yaml"] = handout_quiz(course, quiz)
        made[course.answer_file(quiz.id)] = blank_sheet(course, quiz)
    files |= {name: text.encode() for name, text in made.items()}
    return files | stubs_to_keep(course, files) | {WHEEL_NAME: wheel()}


def _allowed(course: Course) -> Iterator[Path]:
    settings, exercises = course.settings, course.root / "exercises"
    yield from map(course.stub, settings.exercises)
    yield from (exercises / name for name in (*settings.data, *settings.provided))
    yield from (exercises / quiz.answer_file for quiz in settings.quizzes.values() if quiz.answer_file)
    yield course.root / LESSON
    yield from walk(course.root / ASSETS)
    yield from walk(exercises / "checks")


def _copies(course: Course) -> Iterator[tuple[str, bytes]]:
    root = course.root
    secret = [(root / name).resolve() for name in ("solutions", "quizzes", MANIFEST)]
    # A public file may be linked into solutions/ for the hidden checks to share. Any other second name is a leak.
    hidden = [path for top in secret for path in (top, *walk(top)) if path.is_file()]
    public = (root / "exercises").resolve()
    identities = {
        _identity(path) for path in hidden if not (path.is_symlink() and path.resolve().is_relative_to(public))
    }
    references = {course.stub(name): course.reference(name) for name in course.settings.exercises}
    for path in filter(Path.is_file, _allowed(course)):
        try:
            if any(map(path.resolve().is_relative_to, secret)) or _identity(path) in identities:
                raise FileError(path, None, "is a secret file, or a link to one. Put a public file in its place.")
            content = path.read_bytes()
            if path in references and content.split() == references[path].read_bytes().split():
                raise FileError(path, None, "is the same as its solution. Put the stub back.")
        except OSError as error:
            raise FileError(path, None, f"cannot be read ({error.strerror}). Fix that and try again.") from error
        yield path.relative_to(root).as_posix(), content


def _identity(path: Path) -> object:
    status = path.stat()
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()


def _manifest(course: Course) -> str:
    """Written afresh, because comments can hold secrets too."""
    # The weights name hidden checks.
    exercises = {name: replace(exercise, weights={}) for name, exercise in course.settings.exercises.items()}
    settings = _stated(replace(course.settings, seed="", handout=True, exercises=exercises))
    return yaml.safe_dump(settings, sort_keys=False, allow_unicode=True, width=120)


def _stated(value: Any) -> Any:
    """Plain data, without the fields that have their default."""
    if isinstance(value, msgspec.Struct):
        fields = {field.encode_name: (getattr(value, field.name), field) for field in msgspec.structs.fields(value)}
        return {name: _stated(given) for name, (given, field) in fields.items() if given not in (field.default, {})}
    return {key: _stated(entry) for key, entry in value.items()} if isinstance(value, dict) else value


def _readme(course: Course, requirements: str, packages: list[str], other_packages: list[str]) -> str:
    settings = course.settings
    work = {name: course.stub(name).relative_to(course.root).as_posix() for name in settings.exercises}
    work |= {name: course.answer_file(name) for name in settings.quizzes}
    lines = [f"# {settings.title}", ""]
    if (course.root / LESSON).is_file():
        lines += [f"Begin with [the lesson]({LESSON.as_posix()}).", ""]
    lines += ["Complete these files.", "", "| file | points |", "|---|---|"]
    lines += [f"| `{file}` | {course.points[name]:g} |" for name, file in work.items()]
    others = f" Install {', '.join(other_packages)} yourself." * bool(other_packages)
    allowed = ", ".join(
        ["the standard library", *(f"`{name}`" for name in dict.fromkeys(["numpy", *settings.packages]))]
    )
    found = {"Python": python_version(), **{name: metadata.version(name) for name in ("numpy", *packages)}}
    versions = listed([f"{name} {'.'.join(version.split('.')[:2])}" for name, version in found.items()], len(found))
    instructions = _INSTRUCTIONS.format(requirements=requirements, allowed=allowed, others=others, versions=versions)
    return "\n".join([*lines, instructions])


def _require_safe_place(autograder: Path, course: Course, dest: Path) -> None:
    public = (dest, course.root / "exercises")
    if any(autograder.resolve().is_relative_to(folder.resolve()) for folder in public):
        raise UserError(f"{autograder} would hold the solutions, in a folder that students get. Put it elsewhere.")
    if autograder.exists() and not _is_autograder(autograder):
        raise UserError(f"{autograder} exists, and is not an earlier autograder. Choose another name.")


def _is_autograder(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return {"run_autograder", "engine/grader/__init__.py"} <= set(archive.namelist())
    except (OSError, zipfile.BadZipFile):
        return False
