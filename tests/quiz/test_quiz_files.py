"""Loading quiz files, drawing their numbers, the handout's copy, and soundness."""

import re

import pytest

from grader.course.formulas import evaluate
from grader.course.quizzes import load_quiz, load_quizzes, quiz_ids
from grader.course.variants import draw, sheet_questions
from grader.model.errors import FileError, UserError
from grader.quiz.handout import handout_quiz
from grader.quiz.keys import question_keys
from grader.quiz.sheets.write import blank_sheet, key_sheet
from grader.quiz.validate import problems
from tests.quiz.samples import EVERY_TYPE, Sample, make_course
from tests.support import ROOT, write_files

RIGHT = "{text: x, right: true}"


def quiz_with(fields):
    return f"questions:\n  - {{id: fine, type: truefalse, ask: A, answer: true}}\n  - {{{fields}}}\n"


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


@pytest.mark.parametrize(
    "formula",
    [
        *["9 ** 9 ** 9 ** 9", "'a' * 10 ** 9", "[1] * 999999999", "n.__class__", "range(9)", "n | string", "n ~ n"],
        *["lipsum(9)", "1 +" * 200 + "1", "1 }} {{ 2", "1 2", "sin", "(-1) ** 0.5", "", "n[0]"],
        *[
            "__import__(n)",
            "open(1)",
            "eval(n)",
            "__builtins__",
            "(lambda: 1)()",
            "(m := 1)",
            "f'{n}'",
            "n is n",
            "1(2)",
        ],
    ],
)
def test_a_formula_can_only_do_bounded_arithmetic(formula):
    with pytest.raises(ValueError, match="formula"):
        evaluate(formula, {"n": 2})


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("-n ** 2", -9),
        ("2 ** n ** 2", 512),
        ("(-n) ** 2", 9),
        ("2 ** -n", 0.125),
        ("7 // n + 7 % n", 3),
        ("1e-4 * 1e4", 1),
        ("5 if 1 < n <= 3 and not n == 2 else 1 / 0", 5),
        ("round(max(n, pi), 2)", 3.14),
    ],
)
def test_formulas_mean_what_they_do_in_python(formula, value):
    assert evaluate(formula, {"n": 3}) == value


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
    assert other.checks(key_sheet(sample.course, sample.quiz))["q9"].status == "failed"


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
