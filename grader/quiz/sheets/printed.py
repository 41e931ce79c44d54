"""The comments that a sheet is handed out with."""

from grader.model.quiz import Question
from grader.quiz.text import HOW_TO_ANSWER, how_to_answer, question_lines, wrapped

_WIDTH = 98
_INSTRUCTION = "Type each answer after its colon. Lines like this are ignored."


def heading(title: str) -> list[str]:
    return [*wrapped(title, _WIDTH), _INSTRUCTION]


def above_entry(question: Question) -> list[str]:
    return [*question_lines(question, _WIDTH), f"({how_to_answer(question)}.)"]


def heading_lines(title: str) -> set[str]:
    return {" ".join(line.split()) for line in heading(title)}


def printed_lines(question: Question) -> set[str]:
    """With single spaces, as they are compared."""
    return {" ".join(line.split()) for line in above_entry(question)[:-1]}


def is_hint(comment: str) -> bool:
    """The line that says how to answer, with any unit."""
    hint = comment.removeprefix("(").removesuffix(".)")
    return comment == f"({hint}.)" and (hint in HOW_TO_ANSWER.values() or hint.startswith("A number, in "))
