"""Write a course's quizzes in one of the formats."""

from collections.abc import Iterable
from pathlib import Path

from grader.course.variants import sheet_questions
from grader.export.formats import QUIZ_FORMATS
from grader.export.quizzes.parts import ExportedQuestion, ExportedQuiz, identifier
from grader.files import atomic
from grader.model.course import Course
from grader.model.errors import UserError
from grader.model.quiz import Quiz


def export_quizzes(course: Course, quizzes: Iterable[Quiz], format: str, dest: Path) -> list[str]:
    """Write one file. Returns a line for each question that was left out or lost something."""
    writer = QUIZ_FORMATS[format].load()
    exported, notes = [], []
    for quiz in quizzes:
        if not quiz.has_keys:
            raise UserError(f"'{quiz.id}' has no keys here. Export from the full course, not from a handout.")
        weights = sum(question.weight for question in quiz.questions)
        points = course.points.get(quiz.id) or weights
        questions = []
        for source, question in zip(quiz.questions, sheet_questions(course, quiz), strict=True):
            if reason := writer.why_unsupported(question):
                notes.append(f"{quiz.id}: '{question.id}' is left out, because {reason}.")
                continue
            if source.vary:
                notes.append(f"{quiz.id}: '{question.id}' no longer varies. It has the numbers of the answer sheet.")
            ident = identifier(course.settings.title, quiz.id, question.id)
            questions.append(ExportedQuestion(question, points * question.weight / weights, ident))
        if questions:
            exported.append(ExportedQuiz(quiz.title, identifier(course.settings.title, quiz.id), questions))
    if not exported:
        raise UserError(" ".join(["There is no question to export.", *notes]))
    atomic.write(dest, writer.render(course.settings.title, exported))
    return notes
