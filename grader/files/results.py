"""The output folder: where each result lives, and reading and writing it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.files import versioned
from grader.model.errors import UserError
from grader.model.result import FORMAT, Result


def student_folder(out: Path, student: str) -> Path:
    return out.joinpath("students", student)


def stored_students(out: Path) -> set[str]:
    return {folder.name for folder in out.glob("students/*")}


def read_result(path: Path) -> Result:
    return versioned.read(path, Result, FORMAT)


def write_result(out: Path, result: Result) -> None:
    versioned.write(student_folder(out, result.student) / "result.json", result)


def read_results(out: Path) -> Iterator[Result]:
    """One at a time, in order of student id, so that a large class is never all in memory."""
    paths = sorted(out.glob("students/*/result.json"))
    if not paths:
        raise UserError(f"{out} holds no results. Run `grader grade PATH --out {out}` first.")
    return map(read_result, paths)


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
