"""One question in the terminal: show it, take an answer, and say how it went."""

import shutil
import sys
from contextlib import suppress

import click

from grader.model.quiz import Question, WrittenQuestion
from grader.quiz.text import how_to_answer, plain, question_lines, wrapped

_VERDICTS = {"passed": ("✓ ", "green"), "partial": ("~ ", "yellow")}


def say(text: str = "", label: str = "", *, colour: str | None = None, dim: bool = False, bold: bool = False) -> None:
    _echo(wrapped(text, _width(), label), colour, dim, bold)


def show(question: Question, heading: str) -> None:
    say()
    say(heading, bold=True)
    _echo(question_lines(question, _width()))
    ending = " An empty line ends it." if isinstance(question, WrittenQuestion) else ""
    say(f"{how_to_answer(question)}.{ending}", dim=True)


def take_answer(question: Question) -> str:
    """Asks again until the answer can be read. Empty for just Enter. Raises EOFError when input ends."""
    from grader.quiz.answers.mark import reading_problem

    typed = _line("> ")
    if isinstance(question, WrittenQuestion):
        with suppress(EOFError):
            while typed and (more := _line("  ")):
                typed += f"\n{more}"
        return typed
    while typed and (problem := reading_problem(question, typed)):
        say(f"{problem} Try again.", colour="yellow")
        typed = _line("> ")
    return typed


def give_verdict(question: Question, typed: str) -> float:
    """Explain the answer and return its credit. A written answer is marked by the learner."""
    from grader.quiz.answers.mark import mark_answer, self_mark
    from grader.quiz.keys import explain

    check, explanation = mark_answer(question, typed), explain(question)
    if check.status not in ("pending", "not_attempted"):
        label, colour = _VERDICTS.get(check.status, ("✗ ", "red"))
        say(check.message or "Right.", label, colour=colour)
    if check.status != "passed" and explanation.answer:
        say(plain(explanation.answer), "Model answer: " if question.type == "written" else "Answer: ")
    if explanation.reason:
        say(plain(explanation.reason))
    if check.status != "pending":
        return check.credit
    say("Mark yourself. This is for your own study, and never counts in a grade.", dim=True)
    met = [index for index, line in enumerate(explanation.rubric) if _agrees(plain(line.text))]
    credit = self_mark(explanation.rubric, met)
    say(f"Your own mark: {credit:.0%}")
    return credit


def _agrees(criterion: str) -> bool:
    from grader.quiz.answers.truth import truth_of

    say(criterion, "  - ")
    while (truth := truth_of(_line("    In your answer? [y/n] "))) is None:
        pass
    return truth


def _line(prompt: str) -> str:
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  (gives input() its editing keys)
    typed = input(prompt).strip()
    if not sys.stdin.isatty():
        say(typed)
    return typed


def _width() -> int:
    return min(shutil.get_terminal_size().columns - 1, 100)


def _echo(lines: list[str], colour: str | None = None, dim: bool = False, bold: bool = False) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    text = "\n".join(lines).encode(encoding, "replace").decode(encoding)
    click.secho(text, fg=colour, dim=dim, bold=bold)
