"""Mark a whole quiz from the text of its answer file."""

from pathlib import PurePosixPath

from msgspec.structs import replace

from grader.course.variants import sheet_questions
from grader.model.course import Course
from grader.model.errors import FileError
from grader.model.quiz import Quiz
from grader.model.result import Item, unscored_item
from grader.quiz.answers.mark import mark_answer, mark_with_note, undecided
from grader.quiz.corrections import with_remarks
from grader.quiz.sheets.read import Collected, answer_file, collect

MAX_NOTES = 20


def mark_quiz(course: Course, quiz: Quiz, text: str | None, in_place: bool = False) -> Item:
    """`text` is the answer sheet or Markdown answer, or None if there is none. `grading.scoring` adds the points."""
    questions = sheet_questions(course, quiz)
    name = PurePosixPath(answer_file(course, quiz)).name
    if text is None:
        missing = f"{name} was not handed in."
        blanks = tuple(replace(mark_answer(question, ""), message=missing) for question in questions)
        return unscored_item(quiz.id, "quiz", quiz.title, blanks)
    try:
        collected = collect(course, quiz, questions, text, in_place)
    except FileError as error:
        collected = Collected(doubts={question.id: f"The file {error.cause}" for question in questions})
    checks, notes = [], []
    for question in questions:
        typed, doubt = collected.typed.get(question.id, ""), collected.doubts.get(question.id, "")
        if doubt:
            check, note = undecided(question, typed, doubt), doubt
        else:
            check, note = mark_with_note(question, typed)
            note = note and f"for '{question.id}', {note}"
            check, note = with_remarks(question, typed, check, note, collected.remarks)
        checks.append(check)
        notes += [note] if note else []
    notes = list(dict.fromkeys([*notes, *collected.notes]))
    if len(notes) > MAX_NOTES:
        notes[MAX_NOTES:] = [f"and {len(notes) - MAX_NOTES:,} more problems."]
    item = unscored_item(quiz.id, "quiz", quiz.title, tuple(checks))
    return replace(item, notes=tuple(f"{name}: {note}" for note in notes))
