"""`grader check`."""

import shutil

import pytest

from grader.course.load import load_course
from grader.model.errors import UserError
from grader.study.own_work import find_item
from tests.study.learner import DOUBLE, HALVE, WRONG_DOUBLE
from tests.support import ROOT, run_grader, write_files

FINISHED = {
    "exercises/ex1_double.py": DOUBLE,
    "exercises/ex2_halve.py": HALVE,
    "exercises/essay.md": "## Answer\nMore is better.\n",
}


def test_progress_says_what_to_do_next_from_any_folder_of_the_workspace(workspace):
    write_files(workspace, {"exercises/ex1_double.py": DOUBLE})
    checked = run_grader("check", cwd=workspace / "quizzes")
    assert checked.returncode == 1
    assert "4 / 10" in checked.stdout and "edit exercises/ex2_halve.py" in checked.stdout


def test_one_item_is_judged_alone(workspace):
    write_files(workspace, {"exercises/ex1_double.py": DOUBLE})
    checked = run_grader("check", "ex1", cwd=workspace)
    assert checked.returncode == 0
    assert "4 / 4" in checked.stdout and "ex2" not in checked.stdout


def test_an_answer_that_awaits_review_is_no_failure(workspace):
    checked = run_grader("check", cwd=write_files(workspace, FINISHED))
    assert checked.returncode == 0
    assert "8 / 10" in checked.stdout and "awaiting review" in checked.stdout


def test_a_broken_check_is_the_graders_failure(workspace):
    broken = "def test_broken(student, reference):\n    assert student.halve(1) == reference.missing(1)\n"
    write_files(workspace, FINISHED | {"solutions/checks/test_ex2_halve.py": broken})
    checked = run_grader("check", cwd=workspace)
    assert checked.returncode == 3 and "missing" in checked.stdout


def test_public_checks_never_pass_for_full_marks(workspace):
    shutil.rmtree(workspace / "solutions")
    write_files(workspace, {"exercises/ex1_double.py": WRONG_DOUBLE})
    checked = run_grader("check", "ex1", cwd=workspace)
    assert checked.returncode == 0
    assert "Only the public checks ran" in checked.stdout and "/ 4" not in checked.stdout


def test_with_course_named_the_work_is_in_the_working_directory_and_the_page_is_saved(tiny_course, tmp_path):
    folder = write_files(tmp_path / "flat", {"ex1_double.py": WRONG_DOUBLE})
    checked = run_grader("check", "ex1_double.py", "--course", tiny_course, "--html", "r.html", cwd=folder)
    assert checked.returncode == 1
    assert "Doubles five" in checked.stdout and "Doubles five" in (folder / "r.html").read_text(encoding="utf-8")


def test_the_page_is_never_saved_over_work(workspace):
    write_files(workspace, FINISHED)
    checked = run_grader("check", "--html", "exercises/ex1_double.py", cwd=workspace)
    assert checked.returncode == 2 and ".html" in checked.stderr
    assert (workspace / "exercises/ex1_double.py").read_text(encoding="utf-8") == DOUBLE


def test_a_folder_with_no_work_is_told_how_to_start(tiny_course, tmp_path):
    (tmp_path / "empty").mkdir()
    checked = run_grader("check", "--course", tiny_course, cwd=tmp_path / "empty")
    assert checked.returncode == 1 and "grader start DIR" in checked.stdout


@pytest.mark.parametrize(
    ("typed", "item"),
    [
        ("ex1", "ex1_relative_distance"),
        ("EX4.py", "ex4_attention"),
        ("challenge", "challenge"),
        ("Challenge", "challenge"),
        ("./exercises/ex2_distinct_vectors.py", "ex2_distinct_vectors"),
        ("exercises/challenge.md", "challenge_answer"),
        ("quizzes/checkpoint.answers.yaml", "checkpoint"),
        ("quizzes/checkpoint.yaml", "checkpoint"),
    ],
)
def test_ways_to_name_an_item(typed, item, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert find_item(load_course(ROOT), ROOT, typed) == item


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("ex", "could be ex1_double and ex2_halve"),
        ("ex2_half", "Did you mean 'ex2_halve'"),
        ("", "no exercise"),
        ("solutions/ex1_double.py", "not part of your work"),
        ("../course/exercises/ex1_double.py", "not part of your work"),
    ],
)
def test_an_item_is_never_guessed(workspace, typed, cause, monkeypatch):
    monkeypatch.chdir(workspace)
    with pytest.raises(UserError, match=cause):
        find_item(load_course(workspace), workspace, typed)


def test_advice_is_no_failure_and_comes_after_lost_points(workspace):
    checks = workspace / "solutions/checks/test_ex1_double.py"
    advice = "import pytest\n@pytest.mark.weight(0)\ndef test_int(student): assert type(student.double(5)) is int\n"
    checks.write_text(checks.read_text(encoding="utf-8") + advice, encoding="utf-8")
    write_files(workspace, FINISHED | {"exercises/ex1_double.py": DOUBLE.replace("2", "2.0")})
    checked = run_grader("check", cwd=workspace)
    assert checked.returncode == 0 and "Advice that costs no points" in checked.stdout
    write_files(workspace, {"exercises/ex2_halve.py": HALVE.replace("2", "3")})
    assert "for ex2_halve" in run_grader("hint", cwd=workspace).stdout
