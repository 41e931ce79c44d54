"""A sheet that was handed out before the quiz's numbers or choices changed."""

import pytest

from grader.course.load import load_course
from grader.course.quizzes import load_quiz
from grader.quiz.marking import mark_quiz
from grader.quiz.sheets.write import key_sheet
from tests.support import write_files

QUIZ = """
    questions:
      - {id: twice, type: number, vary: {n: {from: 1, to: 9999}}, ask: What is twice << n >>?, answer: 2 * n}
      - {id: kept, type: choice, ask: What is kept?, choices: [{text: Length, right: true}, Direction]}
"""
CHOICES = "{text: Length, right: true}", "Direction"


def quiz_in(folder, seed="one", text=QUIZ):
    settings = f"title: T\nseed: {seed}\nquizzes: {{q: {{points: 2}}}}"
    course = load_course(write_files(folder, {"exercises/course.yaml": settings, "quizzes/q.yaml": text}))
    return course, load_quiz(course, "q")


@pytest.mark.parametrize(
    ("change", "statuses"),
    [
        ({"seed": "two"}, ["pending", "passed"]),
        ({"text": QUIZ.replace(", ".join(CHOICES), ", ".join(CHOICES[::-1]))}, ["passed", "pending"]),
        ({"text": QUIZ.replace("What is kept?", "Which is kept?")}, ["passed", "passed"]),
    ],
)
def test_an_answer_to_another_version_goes_to_a_person(tmp_path, change, statuses):
    sheet = key_sheet(*quiz_in(tmp_path / "before"))
    assert [check.status for check in mark_quiz(*quiz_in(tmp_path / "after", **change), sheet).checks] == statuses
