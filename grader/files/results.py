"""The files of an output folder: where class.json and each result live, and reading and writing them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.files import versioned
from grader.files.decoding import read_bytes
from grader.files.versioned import NewerFormatError
from grader.model.classroom import CLASS_FORMAT, Classroom
from grader.model.errors import FileError, UserError
from grader.model.result import FORMAT, AttemptHistory, Result

CLASS_FILE = "class.json"


def student_folder(out: Path, student: str) -> Path:
    return out.joinpath("students", student)


def result_file(out: Path, student: str) -> Path:
    return student_folder(out, student) / "result.json"


def report_file(out: Path, student: str) -> Path:
    return student_folder(out, student) / "report.html"


def read_report(out: Path, student: str) -> bytes:
    return read_bytes(report_file(out, student), "Run `grader grade` again.")


def stored_students(out: Path) -> set[str]:
    _, folders, _ = next(os.walk(out / "students"), ("", [], []))
    return {name for name in folders if name[0] != "."}


def read_result(path: Path) -> Result:
    return versioned.read(path, Result, FORMAT)


def read_students_result(out: Path, student: str) -> Result:
    result = read_result(path := result_file(out, student))
    if result.student != student:
        raise FileError(path, None, f"is the result of {result.student}. Remove its folder, or grade again.")
    return result


def history_file(out: Path, student: str) -> Path:
    """Outside the student's folder, which holds nothing that they may not see."""
    return out / "attempts" / f"{student}.json"


def read_history(out: Path, student: str) -> AttemptHistory:
    remedy = "Put it back. Or delete it, which loses the earlier attempts, and run `grader grade` again."
    return versioned.read(history_file(out, student), AttemptHistory, FORMAT, remedy)


def read_whole_result(out: Path, student: str) -> Result:
    """With what early feedback leaves out."""
    result = read_students_result(out, student)
    return read_history(out, student).results[-1] if result.early else result


def write_result(out: Path, result: Result) -> None:
    versioned.write(result_file(out, result.student), result)


def read_results(out: Path) -> Iterator[Result]:
    """One at a time, in order of student id, so that a large class is never all in memory."""
    paths = sorted(out.glob("students/*/result.json"))
    if not paths:
        raise UserError(f"{out} holds no results. Run `grader grade PATH --out {out}` first.")
    return (read_students_result(out, path.parent.name) for path in paths)


@contextmanager
def locked(out: Path, wait: float = 0) -> Iterator[None]:
    """Hold `out` against other writers. The system drops the lock when its holder dies."""
    from filelock import FileLock, Timeout

    try:
        out.mkdir(parents=True, exist_ok=True)
        lock = FileLock(out / ".lock").acquire(timeout=wait)
    except Timeout:
        raise UserError(
            f"Another grader is writing to {out}. Wait for it to finish, or choose another --out."
        ) from None
    except OSError as error:
        raise UserError(f"Cannot write to {out}: {error.strerror}. Choose another --out.") from error
    with lock:
        yield


def read_classroom(out: Path) -> Classroom:
    path = out / CLASS_FILE
    if not path.is_file():
        if stored_students(out):
            raise UserError(f"{path} is missing. Put it back, or run `grader grade` again with --replace.")
        raise UserError(f"{out} holds no results. Run `grader grade PATH --out {out}` first.")
    return versioned.read(path, Classroom, CLASS_FORMAT)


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
    versioned.write(out / CLASS_FILE, classroom)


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
