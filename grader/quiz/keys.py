"""The right answer to a drawn question: as it would be typed, and as it is explained."""

from msgspec import Struct

from grader.course.variants import number_text, sheet_questions
from grader.model.classroom import Option, QuestionKey
from grader.model.course import Course
from grader.model.quiz import (
    Arranged,
    Lettered,
    MatchQuestion,
    NumberQuestion,
    OrderQuestion,
    Question,
    Quiz,
    ShortQuestion,
    TrueFalseQuestion,
    WrittenQuestion,
)
from grader.model.result import Criterion
from grader.quiz.answers.choices import letters_text
from grader.quiz.text import plain

_NO_RUBRIC = (Criterion(text="Says what the model answer says."),)


class Explanation(Struct, frozen=True):
    """For someone studying, once they have answered. All of it is Markdown."""

    answer: str  # the right answer, or a written question's model answer
    reason: str
    rubric: tuple[Criterion, ...]  # for a learner to mark an answer that is pending


def explain(question: Question) -> Explanation:
    reasons = [choice.why for choice in question.choices if choice.right] if isinstance(question, Lettered) else []
    rubric = (question.rubric or _NO_RUBRIC) if isinstance(question, WrittenQuestion) else ()
    if isinstance(question, ShortQuestion):
        rubric = (Criterion(text="Means the same as this answer"),)
    elif isinstance(question, NumberQuestion):
        rubric = (Criterion(text="Is the same number"),)
    return Explanation(_shown(question), "\n\n".join(filter(None, [*reasons, question.explain.strip()])), rubric)


def typed_key(question: Question) -> str:
    """An answer that earns full marks. Empty where the question has no key."""
    if not question.has_key:
        return ""
    if isinstance(question, Lettered):
        return letters_text(question, question.key)
    if isinstance(question, ShortQuestion):
        return question.answer[0]
    return str(question.answer).lower() if isinstance(question, TrueFalseQuestion) else question.answer.strip()


def question_keys(course: Course, quiz: Quiz) -> dict[str, QuestionKey]:
    """For the instructor's pages. Every question has a model answer, since an ambiguous one goes to a person too."""
    return {
        question.id: QuestionKey(
            options=_options(question), model_answer=_for_marker(question), several=question.type == "multi"
        )
        for question in sheet_questions(course, quiz)
    }


def _for_marker(question: Question) -> str:
    guidance = question.explain.strip() if isinstance(question, WrittenQuestion) else ""
    return f"{_shown(question)}\n\n{guidance}".strip()


def _options(question: Question) -> tuple[Option, ...]:
    if isinstance(question, TrueFalseQuestion):
        return tuple(
            Option(letter=str(truth).lower(), text=str(truth), right=truth == question.answer)
            for truth in (True, False)
        )
    if isinstance(question, Lettered) and not isinstance(question, Arranged):
        choices = question.lettered.items()
        return tuple(Option(letter=letter, text=plain(one.text), right=one.right) for letter, one in choices)
    return ()


def _shown(question: Question) -> str:
    if not question.has_key:
        return ""
    if isinstance(question, Lettered):
        named = [f"{letter}) {question.lettered[letter].text.strip()}" for letter in question.key]
        if isinstance(question, MatchQuestion):
            named = [f"{prompt} → {choice}" for prompt, choice in zip(question.prompts, named, strict=True)]
        if isinstance(question, OrderQuestion | MatchQuestion):
            return "\n".join(f"{number}. {line}" for number, line in enumerate(named, 1))
        return named[0] if len(named) == 1 else "\n".join(f"- {line}" for line in named)
    if isinstance(question, NumberQuestion):
        number = float(question.answer)
        rounded = float(f"{number:.6g}")
        text = number_text(rounded if abs(rounded - number) <= question.margin / 10 else number)
        return f"{text} (within {question.tolerance})" if question.margin else text
    return typed_key(question)
