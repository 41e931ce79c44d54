"""Loading quiz files, and drawing their numbers."""

import re

import pytest

from grader.course.quizzes import load_quiz, load_quizzes, quiz_ids
from grader.course.variants import draw, sheet_questions
from grader.model.errors import FileError, UserError
from grader.quiz.sheets.write import blank_sheet, key_sheet
from tests.quiz.samples import EVERY_TYPE, Sample, make_course, quiz_with
from tests.support import write_files

RIGHT = "{text: x, right: true}"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ("id: q, type: chioce, ask: A", "Did you mean 'choice'?"),
        ("id: q, type: number, ask: A, anwser: 1", "unknown key 'anwser'. Did you mean 'answer'?"),
        ("id: q, type: number, ask: A, answer: 1, answer: 2", "'answer' is repeated"),
        ("id: FINE, type: number, ask: A, answer: 1", "repeated from line 2"),
        ("id: a b, type: number, ask: A, answer: 1", "must be letters"),
        ("id: q, type: number, answer: 1", "has no 'ask'"),
        ("id: q, type: number, ask: A", "has no right answer"),
        ("id: q, type: number, ask: A, answer: many", "'many' is undefined"),
        ("id: q, type: number, ask: A, answer: nan", "finite"),
        ("id: q, type: number, ask: A, answer: 1, tolerance: -1", "'tolerance' cannot be '-1'"),
        ("id: q, type: number, ask: A, answer: 1, weight: 0", "'weight' cannot be"),
        ("id: q, type: number, ask: A, answer: 1 / n, vary: {n: [0]}", "fails for n = 0"),
        ("id: q, type: number, ask: '<< m >>', answer: n, vary: {n: [1]}", "'m' is undefined"),
        ("id: q, type: number, ask: A, answer: n, vary: {n: []}", "some values"),
        ("id: q, type: number, ask: A, answer: n, vary: {n: [nan]}", "finite"),
        ("id: q, type: number, ask: A, answer: n, vary: {n: {from: 2, to: 1}}", "Swap them"),
        ("id: q, type: truefalse, ask: A, answer: maybe", "true or false"),
        ("id: q, type: choice, ask: A, choices: [x, y]", "Add `right: true`"),
        (f"id: q, type: choice, ask: A, choices: [{RIGHT}]", "from 2 to 26"),
        (f"id: q, type: choice, ask: A, choices: [{RIGHT}, {RIGHT}]", "more than one choice is right"),
        (f"id: q, type: multi, ask: A, choices: [{RIGHT}, {RIGHT}]", "every choice is right"),
        ("id: q, type: order, ask: A, choices: [x, y], answer: [a, a]", "each of a, b once"),
        ("id: q, type: match, ask: A, prompts: [p, q], choices: [x, y], answer: [a, z]", "'z' in 'answer'"),
        ("id: q, type: match, ask: A, prompts: [p, q], choices: [x, y], answer: [a]", "one letter for each"),
        ("id: q, type: written, ask: A, rubric: [{text: x, points: 0}]", "above 0"),
    ],
)
def test_a_bad_quiz_names_its_file_line_and_cause(tmp_path, fields, cause):
    with pytest.raises(FileError, match=rf"sample\.yaml:3: .*{re.escape(cause)}"):
        load_quizzes(make_course(tmp_path, quiz_with(fields)))


def test_a_markdown_quiz_has_one_written_question(tmp_path):
    course = make_course(tmp_path)
    write_files(tmp_path, {"quizzes/essay.yaml": EVERY_TYPE})
    with pytest.raises(FileError, match="must have one question"):
        load_quiz(course, "essay")


def test_unlisted_quizzes_are_found_and_answer_sheets_are_not(tmp_path):
    course = make_course(tmp_path)
    write_files(
        tmp_path, {"quizzes/bank.yaml": EVERY_TYPE, "quizzes/sample.answers.yaml": "", "quizzes/._bank.yaml": ""}
    )
    assert quiz_ids(course) == ["sample", "essay", "bank"]
    assert list(load_quizzes(course)) == ["sample", "essay"]
    with pytest.raises(UserError, match="Did you mean 'bank'"):
        load_quiz(course, "bnak")


def test_numbers_vary_and_latex_braces_survive(sample):
    draws = [draw(sample.quiz, sample.quiz.questions[-1], str(seed)) for seed in range(30)]
    assert len({question.answer for question in draws}) > 20
    for question in draws:
        assert question.ask == r"What is $\frac{D}{2}$, given ${{x}} \in \{#\}$ and $a_{%}$?".replace(
            "D", f"{2 * float(question.answer):g}"
        )


def test_the_courses_seed_fixes_the_sheets_draw(sample, tmp_path):
    assert "What is 568/2" in blank_sheet(sample.course, sample.quiz)
    # Sheets already handed out are marked against this draw, so it must never change.
    assert sheet_questions(sample.course, sample.quiz)[-1].answer == "284.0"
    other = Sample(tmp_path, seed="other")
    assert other.checks(key_sheet(sample.course, sample.quiz))["q9"].status == "pending"
