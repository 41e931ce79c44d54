"""Before the deadline, nothing that a student sees depends on a key, or shows a fixed input."""

import json
import random

import msgspec
import pytest
from msgspec.structs import replace

from grader.export.ci.gradescope import results_json
from grader.grading.scoring import score
from grader.marks.apply import apply_marks
from grader.model.course import LatePolicy
from grader.model.hand_in import HandIn
from grader.model.marks import Marks, ScoreOverride
from grader.model.result import Diagnosis, Response
from grader.model.submission import Submission
from grader.report.early import early_view
from grader.report.html import student_page
from tests.classroom.quiz_class import course
from tests.report.samples import check, essay, grid, item, result
from tests.toy import one_exercise

LATE = LatePolicy(deadline="2030-01-31 23:59Z", percent_per_day=50)


def shown_on_gradescope(graded):
    document = json.loads(results_json(graded))
    assert {test["visibility"] for test in document["tests"]} == {"visible", "after_due_date"}  # so there is no total
    return [document["output"], *(test for test in document["tests"] if test["visibility"] == "visible")]


def test_the_same_answers_look_the_same_whatever_the_key():
    def graded(seed):
        rng = random.Random(seed)
        statuses = [rng.choice(["passed", "failed", "partial"]) for _ in range(4)]
        answers = [check(f"q{n}", one, one, response=Response(text="a")) for n, one in enumerate(statuses)]
        work = result(item("ex", [check("a")]), item("quiz", answers, kind="quiz"), essay())
        overrides = {"ada": {"quiz": ScoreOverride(score=1, reason="q2 was right")}} if seed == 3 else {}
        return apply_marks(work, Marks(submitted={"ada": "2030-02-03 10:00"}, overrides=overrides), LATE)

    results = [graded(seed) for seed in range(6)]
    assert len({one.score for one in results}) > 1 or len({one.late.penalty for one in results}) > 1
    assert all(early_view(one) == early_view(results[0]) for one in results)
    assert all(shown_on_gradescope(one) == shown_on_gradescope(results[0]) for one in results)
    assert "Says that" not in msgspec.json.encode(early_view(results[0])).decode()
    assert "4 of 4 questions answered" in student_page(early_view(results[0]))


def test_an_answer_that_awaits_a_person_looks_like_a_wrong_one(open_course):
    def graded(key):
        quiz = f"title: Q\nquestions: [{{id: word, type: short, ask: Which keyword, answer: {key}}}]"
        work = Submission(student="ada", answers={"quiz": "word: class def while import"})
        return open_course(course(quiz=quiz)).grader.grade(work)

    close, wrong = graded("def"), graded("lambda, exact: true")
    assert (close.pending, wrong.pending) == (10, 0)
    assert early_view(close) == early_view(wrong) and shown_on_gradescope(close) == shown_on_gradescope(wrong)
    assert json.loads(results_json(close))["tests"][0]["name"] == "TO MARK BY HAND: Q, word"


def test_gradescope_lists_every_wrong_answer_after_the_due_date():
    answers = [check(f"q{n}", "failed", "Not right.", response=Response(text="a")) for n in range(3)]
    (_, later) = json.loads(results_json(result(item("quiz", answers, kind="quiz"))))["tests"]
    assert (later["visibility"], later["output"].count("Not right.")) == ("after_due_date", 3)


@pytest.mark.parametrize("fault", ["exception", "factor", "shape", "", "a later one"])
def test_a_hint_keeps_its_values_only_if_every_check_is_fresh(fault):
    found = Diagnosis(function="f", mistake=None, fault=fault, hint="f raised ValueError at line 2 of ex.py: 7319")
    fixed = check("a[7319]", "failed", "7319", title="A (x=7319)", cause=0, output="7319", traceback="7319")
    fresh = check("b", "failed", "Got 2.", cause=0, fresh=True)
    mixed = item("ex", [fresh, replace(fixed, figures=(grid(),))], diagnoses=(found,))
    later = item("next", [fresh], diagnoses=(replace(found, hint=f"In an earlier exercise: {found.hint}"),))
    early = early_view(replace(result(mixed, later), work=HandIn(code={"ex": "def f(x): ..."})))
    assert "7319" not in msgspec.json.encode(early).decode() and not early.items[0].checks[1].figures
    assert early.items[0].diagnoses[0].hint == "f raised ValueError at line 2 of ex.py."
    assert early.items[0].checks[0].message == early.items[1].checks[0].message == "Got 2."
    assert early_view(result(item("ex", [fresh], diagnoses=(found,)))).items[0].diagnoses == (found,)


REMEMBERING = """
import builtins
seen = builtins.__dict__.setdefault("seen", [])
if seen:
    raise ValueError(seen)

def f(x):
    seen.append(x)
    print(seen)
    {}

def g(x):
    print(seen)
    {}
"""


@pytest.mark.parametrize(
    "slip",
    [
        "return seen",
        "raise KeyError(seen)",
        "raise NotImplementedError",
        "raise type(f'E{seen[0]}', (Exception,), {})",
        "return type(f'C{seen[0]}', (), {'real': property(lambda self: 1 / 0)})()",
    ],
)
def test_code_cannot_carry_a_fixed_input_into_what_is_shown(open_course, slip):
    reference = "def f(x):\n    return x\n\ndef g(x):\n    return x\n"
    checks = """
        def test_fixed(student):
            assert student.f(7319) == 7319

        def test_drawn(student, rng):
            assert student.g(x := int(rng.integers(10, 99))).real == x
    """
    source = REMEMBERING.format("return x", slip)
    course = open_course(one_exercise(reference, checks))
    graded = score(course.grader.run_checks(course.work(work=source), early=True))
    graded = replace(course.grader.search(graded, {"work": source}), work=HandIn(code={"work": source}))
    assert graded.items[0].checks[1].status != "passed"
    assert (
        bool(early_view(graded).items[0].checks[1].output) == (slip in ("return seen", "raise KeyError(seen)"))
        or "seen[0]" in slip
    )
    assert "7319" not in msgspec.json.encode(early_view(graded).items).decode()


def test_a_skipped_lines_error_is_named_without_its_text():
    skipped = "Skipped line 4 of ex.py: it raised ValueError: [7319]."
    fresh = check(
        "b", "failed", "Got 2.\nThat may be because line 4 of ex.py was skipped: it raised E7319.", fresh=True
    )
    (early,) = early_view(result(item("ex", [fresh, check("a")], notes=(skipped,)))).items
    assert early.notes == ("Skipped line 4 of ex.py: it raised ValueError.",)
    assert early.checks[0].message.endswith("was skipped: it failed.")


def test_a_real_check_is_fresh_if_rng_reaches_it(open_course):
    checks = """
        @pytest.fixture
        def drawn(rng):
            return int(rng.integers(10, 99))

        def test_through(student, drawn):
            assert student.f(drawn) == drawn

        @pytest.mark.parametrize("x", [7319])
        def test_fixed(student, x):
            assert student.f(x) == x
    """
    graded = open_course(one_exercise("def f(x):\n    return x\n", checks)).grade(
        work="def f(x):\n    print(x)\n    raise KeyError(x)"
    )
    through, fixed = early_view(graded).items[0].checks
    assert "The call: f(" in through.message and through.output and fixed.status == "failed"
    assert "7319" in student_page(graded) and "7319" not in student_page(early_view(graded))
