"""The handout's copy of a quiz, its keys, and the faults that `verify` finds."""

import re

import pytest

from grader.quiz.handout import handout_quiz
from grader.quiz.keys import question_keys
from grader.quiz.sheets.write import blank_sheet, key_sheet
from grader.quiz.validate import problems
from tests.quiz.samples import Sample, quiz_with
from tests.support import ROOT


def test_the_handout_asks_the_same_with_no_secret_and_no_seed(sample, tmp_path):
    text = handout_quiz(sample.course, sample.quiz)
    assert not re.search("SECRET|right|answer|why:|tolerance|Toeplitz|vary|<<", text)
    handout = Sample(tmp_path, quiz=text, seed="''", solutions=False)
    assert blank_sheet(handout.course, handout.quiz) == blank_sheet(sample.course, sample.quiz)
    checks = handout.mark(key_sheet(sample.course, sample.quiz)).checks
    assert {(check.status, check.credit) for check in checks} == {("pending", 0)}
    assert handout.statuses("q1: z") == {"q1": "failed"}


def test_keys_for_the_instructors_pages(sample):
    keys = question_keys(sample.course, sample.quiz)
    assert [option.letter for option in keys["q2"].options if option.right] == ["a", "c"]
    assert [option.letter for option in keys["q3"].options if option.right] == [
        *sample.checks("q3: F")["q3"].response.chosen
    ]
    assert keys["q4"].model_answer == "0.5 (within 0.01)"


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ("type: number, ask: A, answer: 1 / 3", "Give it a 'tolerance'"),
        ("type: number, ask: A, answer: 0.001, tolerance: 0.01", "accepts 0"),
        ("type: number, ask: A, answer: 0 / n, vary: {n: {from: 0, to: 4}}", "fails for n = 0"),
        ("type: number, ask: '<< 1 + 1 >>', answer: 2", "Give the question a 'vary'"),
        ("type: choice, ask: A, vary: {n: [1, 2, 3]}, choices: [{text: '<< n >>', right: true}, '2']", "'2' twice"),
        ("type: order, ask: A, choices: [x, y, z], answer: [a, b, c]", "Mix them up"),
        ("type: written, ask: A, rubric: [x]", "no model answer"),
        ("type: written, ask: A, answer: x", "no 'rubric'"),
    ],
)
def test_unsound_questions(tmp_path, fields, fault):
    one = Sample(tmp_path, quiz=quiz_with(f"id: q, {fields}"))
    [problem] = problems(one.course, one.quiz)
    assert problem.startswith("quizzes/sample.yaml:3: ") and fault in problem


def test_guessable_quizzes_are_unsound_and_the_sample_is_not(sample, essay, tmp_path):
    rows = "".join(
        f"  - {{id: q{n}, type: choice, ask: A, choices: [{{text: long, right: true}}, x]}}\n" for n in range(8)
    )
    one = Sample(tmp_path, quiz=f"questions:\n{rows}")
    assert re.findall("picking (.*) is right", "\n".join(problems(one.course, one.quiz))) == [
        "choice a",
        "the longest choice",
    ]
    assert problems(sample.course, sample.quiz) == problems(essay.course, essay.quiz) == []


def test_the_manuals_example_is_sound(tmp_path):
    manual = (ROOT / "docs/quizzes.md").read_text(encoding="utf-8")
    one = Sample(tmp_path, quiz=re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1])
    assert problems(one.course, one.quiz) == []
    assert set(one.statuses("kept: b\nsizes: cab\nlands: (0, 1), (-1, 0)").values()) == {"passed"}
