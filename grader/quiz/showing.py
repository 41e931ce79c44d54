"""A question as plain lines, for the terminal and for an answer sheet's comments."""

from textwrap import wrap

from grader.model.quiz import Lettered, MatchQuestion, Question
from grader.model.text import visible
from grader.quiz.wording import one_line, plain

HOW_TO_ANSWER = {
    "choice": "One letter",
    "multi": "Every letter that applies, with commas between",
    "truefalse": "True or false",
    "number": "A number",
    "short": "A word or short phrase",
    "order": "All the letters, in order, with commas between",
    "match": "A letter for each number, in turn, with commas between",
    "written": "In your own words",
}


def question_lines(question: Question, width: int) -> list[str]:
    lines = wrapped(plain(question.ask), width)
    if isinstance(question, MatchQuestion):
        for number, prompt in enumerate(question.prompts, 1):
            lines += wrapped(one_line(prompt), width, f"  {number}. ")
        lines.append("")
    if isinstance(question, Lettered):
        for letter, choice in question.lettered.items():
            lines += wrapped(one_line(choice.text), width, f"  {letter}) ")
    return lines


def wrapped(text: str, width: int, label: str = "") -> list[str]:
    """`label` starts the first line, and the others hang under it."""
    room = max(20, width - len(label))
    rows = [
        row
        for line in visible(text).split("\n")
        for row in wrap(line, room, break_on_hyphens=False, break_long_words=False) or [""]
    ]
    return [((" " * len(label) if index else label) + row).rstrip() for index, row in enumerate(rows)]
