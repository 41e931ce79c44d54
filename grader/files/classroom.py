"""class.json in the output folder."""

import os
from pathlib import Path

from grader.files import versioned
from grader.files.versioned import NewerFormatError
from grader.model.classroom import FORMAT, Classroom
from grader.model.errors import UserError

NAME = "class.json"


def read_classroom(out: Path) -> Classroom:
    path = out / NAME
    if not path.is_file():
        raise UserError(f"{out} holds no graded class. Run `grader grade PATH --out {out}` first.")
    return versioned.read(path, Classroom, FORMAT)


def earlier_classroom(out: Path) -> Classroom | None:
    """None if it is absent or damaged."""
    try:
        return read_classroom(out)
    except NewerFormatError:
        raise
    except UserError:
        return None


def write_classroom(out: Path, classroom: Classroom) -> None:
    earlier_classroom(out)  # refuses to replace a newer format
    versioned.write(out / NAME, classroom)


def recorded_name(out: Path, file: Path) -> str:
    """How class.json names a file, so that the two can be moved together."""
    try:
        return Path(os.path.relpath(file.resolve(), out.resolve())).as_posix()
    except ValueError:  # another drive
        return str(file.resolve())


def recorded_path(out: Path, name: str) -> Path:
    return Path(os.path.normpath(out.resolve() / name))


def marks_path(out: Path, classroom: Classroom) -> Path:
    return recorded_path(out, classroom.marks_file)
