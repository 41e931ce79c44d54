"""Quizzes in the formats of other systems."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from grader.course.variants import sheet_questions
from grader.export import anki, moodle_xml, qti
from grader.export.quiz_parts import Item, Paper, identifier
from grader.files import atomic
from grader.model.course import Course
from grader.model.errors import UserError
from grader.model.quiz import Question, Quiz

# For each format: why it cannot hold a question, if it cannot, and its writer.
_FORMATS: dict[str, tuple[Callable[[Question], str], Callable[[str, Sequence[Paper]], bytes]]] = {
    "qti": (qti.obstacle, qti.package),
    "moodle-xml": (moodle_xml.obstacle, moodle_xml.document),
    "anki": (anki.obstacle, anki.notes),
}


def export_quizzes(course: Course, quizzes: Iterable[Quiz], format: str, dest: Path) -> list[str]:
    """Write one file. Returns a line for each question that was left out or lost something."""
    obstacle, write = _FORMATS[format]
    papers, notes = [], []
    for quiz in quizzes:
        if not quiz.has_keys:
            raise UserError(f"'{quiz.id}' has no keys here. Export from the full course, not from a handout.")
        weights = sum(question.weight for question in quiz.questions)
        points = course.points.get(quiz.id) or weights
        items = []
        for source, question in zip(quiz.questions, sheet_questions(course, quiz), strict=True):
            if reason := obstacle(question):
                notes.append(f"{quiz.id}: '{question.id}' is left out, because {reason}.")
                continue
            if source.vary:
                notes.append(f"{quiz.id}: '{question.id}' no longer varies. It has the numbers of the answer sheet.")
            ident = identifier(course.settings.title, quiz.id, question.id)
            items.append(Item(question, points * question.weight / weights, ident))
        if items:
            papers.append(Paper(quiz.title, identifier(course.settings.title, quiz.id), items))
    if not papers:
        raise UserError(" ".join(["There is no question to export.", *notes]))
    atomic.write(dest, write(course.settings.title, papers))
    return notes
