"""What a learner has typed in the browser but not yet sent, kept so that it outlasts the page and the server."""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

from grader.files import versioned
from grader.model.course import Course
from grader.model.errors import FileError
from grader.model.quiz import Lettered, Question
from grader.study.folder import study_folder

FORMAT = 1
NAME_LENGTH = 32
_MOST = 200


class Draft(Struct, frozen=True):
    format: int
    fields: list[str]


def draft_name(place: str, question: Question, saved: str = "") -> str:
    """A draft is set aside once its question is drawn differently, or the answer on the sheet changes."""
    choices = [choice.text for choice in question.choices] if isinstance(question, Lettered) else []
    return sha256(repr([place, question.id, question.ask, choices, saved]).encode()).hexdigest()[:NAME_LENGTH]


def read_draft(course: Course, name: str) -> list[str] | None:
    with suppress(FileError):
        return versioned.read(_path(course, name), Draft, FORMAT).fields
    return None


def keep_draft(course: Course, name: str, fields: list[str]) -> None:
    """With nothing in `fields`, the draft is dropped."""
    path = _path(course, name)
    if any(fields):
        versioned.write(path, Draft(FORMAT, fields))
    with suppress(OSError):  # another request may be clearing up too
        kept = sorted(path.parent.glob("*.json"), key=lambda file: -file.stat().st_mtime)
        for file in kept[_MOST:] if any(fields) else [path]:
            file.unlink()


def _path(course: Course, name: str) -> Path:
    return study_folder(course) / "drafts" / f"{name}.json"
