"""Draw a question's varying numbers. The same seed always gives the same question, on any Python."""

import re
from hashlib import sha256
from typing import Any

from msgspec.structs import replace

from grader.course.formulas import evaluate
from grader.model.course import Course
from grader.model.errors import FileError
from grader.model.quiz import (
    LETTERS,
    Arranged,
    Lettered,
    MatchQuestion,
    NumberQuestion,
    Question,
    Quiz,
    ShortQuestion,
    Span,
    WrittenQuestion,
)

# Not jinja2's usual {{ }}, which LaTeX is full of.
_SLOT = re.compile(r"<<((?:(?!<<).)+?)>>")


def sheet_seed(course: Course) -> str:
    return f"sheet {course.settings.seed}"


def sheet_questions(course: Course, quiz: Quiz) -> tuple[Question, ...]:
    """The one draw that the blank sheet, the handout and the marking share."""
    return tuple(draw(quiz, question, sheet_seed(course)) for question in quiz.questions)


def draw(quiz: Quiz, question: Question, seed: str, *, shuffle: bool = False) -> Question:
    """`question` with numbers in place of its formulas and, for practice, its choices in a new order."""
    seed = f"{seed}\0{quiz.id}\0{question.id}"
    try:
        drawn = _filled(question, _values(question, seed))
    except ValueError as error:
        raise FileError(quiz.file, quiz.lines[question.id], f"in '{question.id}', {error}") from error
    return _shuffled(drawn, seed) if shuffle else drawn


def number_text(number: float) -> str:
    return f"{number + 0.0:.12g}"


def _random_number(seed: str, name: str) -> int:
    return int.from_bytes(sha256(f"{seed}\0{name}".encode(errors="replace")).digest(), "big")


def _values(question: Question, seed: str) -> dict[str, float]:
    values: dict[str, float] = {}
    for name, source in question.vary.items():
        if isinstance(source, str):
            values[name] = evaluate(_bare(source), values)
        elif isinstance(source, Span):
            count = (source.last - source.first) // source.step + 1
            values[name] = source.first + source.step * (_random_number(seed, name) % count)
        else:
            values[name] = source[_random_number(seed, name) % len(source)]
    return values


def _bare(formula: str) -> str:
    return formula.strip().removeprefix("<<").removesuffix(">>")


def _filled(question: Question, values: dict[str, float]) -> Question:
    if isinstance(question, NumberQuestion) and question.answer:
        question = replace(question, answer=repr(float(evaluate(_bare(question.answer), values))))
    if not values:
        return question

    def fill(text: str) -> str:
        return _SLOT.sub(lambda slot: number_text(evaluate(slot[1], values)), text)

    changes: dict[str, Any] = {"vary": {}, "ask": fill(question.ask), "explain": fill(question.explain)}
    if isinstance(question, Lettered):
        changes["choices"] = tuple(replace(one, text=fill(one.text), why=fill(one.why)) for one in question.choices)
    if isinstance(question, MatchQuestion):
        changes["prompts"] = tuple(map(fill, question.prompts))
    elif isinstance(question, ShortQuestion):
        changes |= {"answer": tuple(map(fill, question.answer)), "wrong": tuple(map(fill, question.wrong))}
    elif isinstance(question, WrittenQuestion):
        changes["answer"] = fill(question.answer)
        changes["rubric"] = tuple(replace(line, text=fill(line.text)) for line in question.rubric)
    return replace(question, **changes)


def _shuffled(question: Question, seed: str) -> Question:
    if not isinstance(question, Lettered) or not question.shuffle:
        return question
    choices = question.lettered
    order = sorted(choices, key=lambda letter: _random_number(seed, f"choice {letter}"))
    changes: dict[str, Any] = {"choices": tuple(choices[letter] for letter in order)}
    if isinstance(question, Arranged):
        changes["answer"] = tuple(LETTERS[order.index(letter)] for letter in question.answer)
    return replace(question, **changes)
