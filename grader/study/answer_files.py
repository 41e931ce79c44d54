"""The learner's own answer files on disk."""

import threading
from pathlib import Path

from grader.course.load import bundled_root
from grader.course.quizzes import answers_in_markdown
from grader.course.variants import sheet_questions
from grader.files import atomic
from grader.files.decoding import decode, read_bytes
from grader.model.course import Course
from grader.model.errors import FileError, UserError
from grader.model.quiz import Quiz
from grader.quiz.sheets.read import answer_file, collect
from grader.quiz.sheets.write import blank_sheet, with_answer

NOT_SAVED = "Answers are not saved inside the course's own files. `grader start DIR` makes a workspace."

_saving = threading.Lock()


def sheet_path(course: Course, quiz: Quiz) -> Path | None:
    """In the learner's copy of the course, else in the working directory, which is where `check` looks.

    Neither the bundled course nor an author's Markdown stub is ever written to.
    """
    relative = Path(answer_file(course, quiz))
    if course.is_learners_copy:
        return course.root / relative
    here = Path.cwd().resolve()
    if here.is_relative_to(course.root):
        return None if course.root == bundled_root() or answers_in_markdown(course, quiz.id) else course.root / relative
    return here / relative if (here / relative.parent).is_dir() else here / relative.name


def saved_answers(course: Course, quiz: Quiz) -> dict[str, str]:
    """What is typed on the sheet so far, by question id."""
    path = sheet_path(course, quiz)
    if path is None or (text := _read(path)) is None:
        return {}
    try:
        return collect(course, quiz, sheet_questions(course, quiz), text).typed
    except FileError as error:
        raise FileError(path, error.line, error.cause) from error


def save_answer(course: Course, quiz: Quiz, question_id: str, typed: str) -> Path:
    """Set one answer. The sheet is read afresh, so edits made meanwhile in an editor are kept."""
    path = sheet_path(course, quiz)
    if path is None:
        raise UserError(NOT_SAVED)
    with _saving:
        old = _read(path)
        new = with_answer(course, quiz, old or blank_sheet(course, quiz), question_id, typed)
        if new != old:
            atomic.write(path.resolve(), new, durable=True)
    return path


def _read(path: Path) -> str | None:
    return decode(read_bytes(path)) if path.exists() else None
