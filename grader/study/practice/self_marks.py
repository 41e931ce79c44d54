"""The marks that learners give their own written answers in a quiz. They count as practice, and never in a grade."""

from grader.model.course import Course
from grader.model.quiz import Quiz, WrittenQuestion
from grader.study.practice import store
from grader.study.practice.deck import Deck, Turn, can_be_practised, new_seed, progress_file


def record_self_mark(course: Course, quiz: Quiz, question_id: str, credit: float, occasion: str | None = None) -> None:
    """Only the first mark given on one `occasion` counts."""
    if any(question.id == question_id and can_be_practised(question) for question in quiz.questions):
        Deck([quiz], progress_file(course)).record(Turn(quiz.id, question_id, occasion or new_seed()), credit)


def latest_self_marks(course: Course, quiz: Quiz) -> dict[str, float]:
    written = {question.id for question in quiz.questions if isinstance(question, WrittenQuestion)}
    cards = store.read_cards(progress_file(course)) if written else []
    return {card.question: card.credit for card in cards if card.quiz == quiz.id and card.question in written}
