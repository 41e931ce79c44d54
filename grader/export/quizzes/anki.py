"""A text file that Anki imports as Basic notes."""

import csv
import io
from collections.abc import Sequence

from grader.export.quizzes.parts import ExportedQuiz, html, marking_guide
from grader.model.quiz import Lettered, MatchQuestion, Question, WrittenQuestion
from grader.model.text import visible
from grader.quiz.keys import explain
from grader.quiz.text import how_to_answer

_HEADER = "#separator:Tab\n#html:true\n#notetype:Basic\n#tags column:3\n#deck column:4\n#guid column:5\n"


def why_unsupported(question: Question) -> str:
    return "" if question.has_key else "it has no model answer for the back of the card"


def render(course_title: str, quizzes: Sequence[ExportedQuiz]) -> bytes:
    text = io.StringIO()
    # Quoted, so that a front which starts with # is not taken for a comment.
    rows = csv.writer(text, delimiter="\t", lineterminator="\n", quoting=csv.QUOTE_ALL)
    for quiz in quizzes:
        deck = visible(f"{course_title}::{quiz.title}")
        for question, _, ident in quiz.questions:
            rows.writerow([_front(question), _back(question), visible("_".join(question.topic.split())), deck, ident])
    return (_HEADER + text.getvalue()).encode()


def _front(question: Question) -> str:
    parts = [html(question.ask)]
    if isinstance(question, MatchQuestion):
        parts += [f"{number}. {html(prompt)}" for number, prompt in enumerate(question.prompts, 1)]
    if isinstance(question, Lettered):
        parts += [f"{letter}) {html(choice.text)}" for letter, choice in question.lettered.items()]
    return _stacked([*parts, f"<i>{how_to_answer(question)}.</i>"])


def _back(question: Question) -> str:
    explanation = explain(question)
    answer = marking_guide(question) if isinstance(question, WrittenQuestion) else html(explanation.answer)
    return _stacked([answer, html(explanation.reason)])


def _stacked(parts: list[str]) -> str:
    return "".join(f"<div>{part}</div>" for part in parts if part)
