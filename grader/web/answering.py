"""One question as a web form: from its fields to a typed answer, to a verdict, and back to the fields."""

from dataclasses import dataclass, field

from werkzeug.datastructures import MultiDict

from grader.model.course import Course
from grader.model.quiz import Lettered, MatchQuestion, Question, TrueFalseQuestion
from grader.model.result import Check
from grader.quiz.answers.choices import letters_text
from grader.quiz.answers.errors import InvalidAnswerError
from grader.quiz.answers.mark import is_blank, mark_answer, read_answer, reading_problem, self_mark
from grader.quiz.keys import Explanation, explain
from grader.study.drafts import read_draft


@dataclass(frozen=True)
class QuizAttempt:
    """What a question's page shows. With no `check`, the question is still open."""

    question: Question
    fields: list[str] = field(default_factory=list)  # the value of each ticked box, menu or text field
    problem: str = ""  # why the answer has to be given again
    is_unfinished: bool = False  # a match with gaps, which may be sent as it is
    is_draft: bool = False  # `fields` were typed earlier, and never sent
    typed: str = ""
    check: Check | None = None
    explanation: Explanation | None = None
    met: list[int] | None = None  # the rubric lines that the learner ticked, once they have marked themselves

    @property
    def awaits_self_mark(self) -> bool:
        is_pending = self.check is not None and self.check.status == "pending"
        return is_pending and bool(self.explanation and self.explanation.rubric) and self.met is None

    @property
    def credit(self) -> float:
        if self.met is not None and self.explanation:
            return self_mark(self.explanation.rubric, self.met)
        return self.check.credit if self.check else 0.0


def opened(question: Question, saved: str = "") -> QuizAttempt:
    """The open question, filled in with what is on the answer sheet."""
    if not saved or not isinstance(question, Lettered | TrueFalseQuestion):
        return QuizAttempt(question, [saved])
    try:
        reading = read_answer(question, saved)
    except InvalidAnswerError:
        return QuizAttempt(question, problem=f"On your answer sheet, {reading_problem(question, saved)}")
    return QuizAttempt(question, [*reading] if isinstance(reading, tuple) else [str(reading).lower()])


def with_draft(attempt: QuizAttempt, course: Course, name: str) -> QuizAttempt:
    """An open question, filled in with what was last typed there."""
    fields = None if attempt.check else read_draft(course, name)
    return attempt if fields in (None, attempt.fields) else QuizAttempt(attempt.question, fields or [], is_draft=True)


def submitted(question: Question, form: MultiDict[str, str], has_keys: bool = True) -> QuizAttempt:
    """The form's `action` is "answer", "unfinished", "reveal" or "self-mark"."""
    action = form.get("action")
    fields = form.getlist("answer")
    typed = "" if action == "reveal" else _typed(question, fields)
    if action != "reveal":
        problem = "Give an answer first." if is_blank(question, typed) else reading_problem(question, typed)
        if problem:
            return QuizAttempt(question, fields, problem)
        if isinstance(question, MatchQuestion) and not all(fields) and action != "unfinished":
            problem = f"Choose one for each. You have {fields.count('')} still to do."
            return QuizAttempt(question, fields, problem, is_unfinished=True)
    explanation = explain(question) if has_keys else None
    is_self_marked = action == "self-mark" and explanation is not None and bool(explanation.rubric)
    met = form.getlist("met", type=int) if is_self_marked else None
    return QuizAttempt(
        question, fields, typed=typed, check=mark_answer(question, typed), explanation=explanation, met=met
    )


def _typed(question: Question, fields: list[str]) -> str:
    if not isinstance(question, Lettered):
        return "".join(fields[:1]).replace("\r\n", "\n").strip()
    letters = fields if isinstance(question, MatchQuestion) else filter(None, fields)
    return letters_text(question, tuple(letters))
