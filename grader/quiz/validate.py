"""Faults in a quiz that loading it does not show, for `grader verify`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from grader.course.variants import draw, sheet_questions, sheet_seed
from grader.model.course import Course
from grader.model.errors import FileError
from grader.model.quiz import (
    LETTERS,
    Arranged,
    ChoiceQuestion,
    Lettered,
    NumberQuestion,
    Question,
    Quiz,
    ShortQuestion,
    WrittenQuestion,
)
from grader.quiz.answers.mark import mark_answer
from grader.quiz.keys import typed_key
from grader.quiz.marking import mark_quiz
from grader.quiz.sheets.write import blank_sheet, key_sheet
from grader.quiz.text import one_line

DRAWS = 50
ENOUGH_TO_JUDGE = 8  # choice questions
GUESSABLE = 0.6  # the share of them that a guessing rule may not exceed


def problems(course: Course, quiz: Quiz) -> list[str]:
    """One line for each, with the file and line."""
    name = f"quizzes/{Path(quiz.file).name}"
    found = [
        f"{name}:{quiz.lines[question.id]}: {fault}"
        for question in quiz.questions
        for fault in _over_many_draws(course, quiz, question)
    ]
    return found or [f"{name}: {fault}" for fault in _whole_quiz_faults(course, quiz)]


def guessing_scores(questions: list[ChoiceQuestion]) -> dict[str, float]:
    """The share of questions that each rule gets right, knowing nothing of the subject."""
    hits: Counter[str] = Counter()
    for question in questions:
        lengths = {letter: len(one_line(choice.text)) for letter, choice in question.lettered.items()}
        right = lengths.pop(question.key[0])
        hits[f"choice {question.key[0]}"] += 1
        hits["the longest choice"] += right > max(lengths.values())
        hits["the shortest choice"] += right < min(lengths.values())
    return {rule: count / len(questions) for rule, count in hits.items()}


def _over_many_draws(course: Course, quiz: Quiz, question: Question) -> list[str]:
    for seed in [sheet_seed(course), *map(str, range(DRAWS if question.vary else 0))]:
        try:
            if faults := list(_faults(draw(quiz, question, seed))):
                return [f"'{question.id}' {fault}" for fault in faults]
        except FileError as error:
            return [error.cause]
    return []


def _faults(question: Question) -> Iterator[str]:
    if not question.has_key:
        yield "has no model answer. Add its 'answer'."
    elif mark_answer(question, typed_key(question)).status != "passed":
        yield "does not accept its own answer. Reword it."
    if "<<" in question.ask and ">>" in question.ask:
        yield "shows a formula in << >> as it stands. Give the question a 'vary'."
    if isinstance(question, WrittenQuestion) and not question.rubric:
        yield "has no 'rubric' to mark against. Add one."
    for wording in question.wrong if isinstance(question, ShortQuestion) else ():
        if mark_answer(question, wording).status == "passed":
            yield f"accepts '{wording}', which it lists as wrong. Remove one."
    if isinstance(question, Lettered):
        text, count = Counter(one_line(choice.text) for choice in question.choices).most_common(1)[0]
        if count > 1:
            yield f"has the choice '{text}' twice. Change one."
    if isinstance(question, Arranged) and "".join(question.key) == LETTERS[: len(question.key)]:
        yield "is answered by its choices in the order written. Mix them up."
    if isinstance(question, NumberQuestion) and question.has_key:
        key = float(question.answer)
        if not question.margin and abs(float(f"{key:.10g}") - key) > 1e-13 * abs(key):
            yield f"wants exactly {key}, which nobody will type. Give it a 'tolerance'."
        if key and question.margin >= abs(key):
            yield f"accepts 0 for {key:g}. Narrow its 'tolerance'."


def _whole_quiz_faults(course: Course, quiz: Quiz) -> Iterator[str]:
    for check in mark_quiz(course, quiz, key_sheet(course, quiz)).checks:
        if check.status != "passed":
            yield f"the key to '{check.id}' does not survive being written on an answer sheet. Reword it."
    for check in mark_quiz(course, quiz, blank_sheet(course, quiz)).checks:
        if check.status != "not_attempted":
            yield f"the untouched answer file seems to answer '{check.id}'. Put any prompt there inside <!-- -->."
    choices = [question for question in sheet_questions(course, quiz) if isinstance(question, ChoiceQuestion)]
    if len(choices) >= ENOUGH_TO_JUDGE:
        for rule, share in guessing_scores(choices).items():
            if share > GUESSABLE:
                yield f"always picking {rule} is right {share:.0%} of the time. Vary the right choices."
