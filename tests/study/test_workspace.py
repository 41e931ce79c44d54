"""`grader start`."""

import json
import shutil

import pytest

from grader.course.load import find_course, load_course
from grader.course.quizzes import load_quiz
from grader.intake.select_files import read_workspace
from grader.model.course import WORKSPACE_FILE
from grader.model.errors import UserError
from grader.quiz.marking import mark_quiz
from grader.study.practice.deck import open_deck
from grader.study.workspace import start_workspace
from tests.study.learner import DOUBLE
from tests.support import ROOT, result_of, run_grader, write_files


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_moved_workspace_is_a_whole_course_that_keeps_its_own_progress(workspace, tiny_course, monkeypatch):
    assert contents(tiny_course).items() <= contents(workspace).items()
    moved = workspace.rename(workspace.with_name("moved"))
    shutil.rmtree(tiny_course)
    monkeypatch.chdir(moved / "exercises")
    course = find_course()
    assert (course.root, course.has_hidden_checks) == (moved, True)
    assert open_deck(course).path.is_relative_to(moved)


def test_the_bundled_course_comes_with_its_lesson_and_blank_sheets(tmp_path):
    started = run_grader("start", "my rope", cwd=tmp_path)
    assert started.returncode == 0, started.stderr
    assert "exercises/lesson.md" in started.stdout and "grader serve" in started.stdout
    files = contents(tmp_path / "my rope")
    assert {"exercises/lesson/explorer.js", "quizzes/checkpoint.answers.yaml"} <= files.keys()
    assert str(ROOT).encode() not in files[WORKSPACE_FILE.as_posix()]


def test_starting_again_restores_only_what_is_missing_from_the_original_course(workspace, tiny_course):
    write_files(workspace, {"exercises/ex1_double.py": DOUBLE, "exercises/essay.md": ""})
    before = contents(workspace)
    (workspace / "exercises/ex2_halve.py").unlink()
    again = run_grader("start", ".", cwd=workspace)
    assert (again.returncode, again.stdout.split()[0], len(again.stdout.splitlines())) == (0, "Restored", 1)
    assert contents(workspace) == before
    assert "Nothing is missing" in run_grader("start", workspace, cwd=workspace.parent).stdout


def test_a_workspace_started_from_inside_another_has_fresh_stubs(workspace, tiny_course, monkeypatch):
    write_files(workspace, {"exercises/ex1_double.py": DOUBLE})
    monkeypatch.chdir(workspace)
    start_workspace(workspace.with_name("second"), None)
    assert contents(tiny_course).items() <= contents(workspace.with_name("second")).items()


def test_work_already_in_the_folder_is_kept_and_clutter_is_not_copied(tiny_course, tmp_path):
    clutter = ["solutions/__pycache__/a.pyc", "exercises/.DS_Store", "quizzes/kinds.answers.yaml"]
    write_files(tiny_course, dict.fromkeys(clutter, "the author's"))
    folder = write_files(tmp_path / "begun", {"exercises/ex1_double.py": DOUBLE})
    start_workspace(folder, tiny_course)
    assert contents(folder)["exercises/ex1_double.py"] == DOUBLE.encode()
    assert contents(folder).keys().isdisjoint(clutter)


def test_from_a_handout_it_has_only_what_the_handout_has(tiny_course, tmp_path):
    shutil.rmtree(tiny_course / "solutions")
    started = run_grader("start", tmp_path / "mine", cwd=tiny_course)
    assert "only the public checks" in started.stdout
    assert not (tmp_path / "mine/solutions").exists()


def test_work_in_the_courses_own_files_is_not_taken_for_a_blank(workspace):
    write_files(workspace, {"exercises/ex1_double.py": DOUBLE, "exercises/essay.md": "## Answer\nMore is better.\n"})
    course = load_course(workspace)
    work = read_workspace(workspace, course)
    assert (work.code["ex1_double"], work.notes, work.held) == (DOUBLE, (), {})
    assert "NotImplementedError" in work.code["ex2_halve"]
    (check,) = mark_quiz(course, load_quiz(course, "essay"), work.answers["essay"]).checks
    assert (check.status, check.response.text) == ("pending", "More is better.")


def test_refusals_change_nothing(workspace, tiny_course):
    newer = write_files(workspace.with_name("newer"), {WORKSPACE_FILE: json.dumps({"format": 99})})
    before = contents(workspace.parent)
    for folder, given, cause in [
        (workspace, ROOT, "another course"),
        (tiny_course, tiny_course, "already holds a course"),
        (tiny_course / "exercises" / "mine", tiny_course, "inside the course"),
        (newer, tiny_course, "newer rope-grader"),
    ]:
        with pytest.raises(UserError, match=cause):
            start_workspace(folder, given)
    assert contents(workspace.parent) == before


def test_a_course_that_has_moved_can_be_named(workspace, tiny_course):
    moved = tiny_course.rename(tiny_course.with_name("elsewhere"))
    for name in ("exercises/ex1_double.py", "quizzes/kinds.yaml"):
        (workspace / name).unlink()
    assert start_workspace(workspace, None).written == ("exercises/ex1_double.py",)
    with pytest.raises(UserError, match="--course"):
        start_workspace(workspace, None)
    assert start_workspace(workspace, moved).written == ("quizzes/kinds.yaml",)


def test_a_workspace_handed_in_earns_nothing_from_its_solutions(workspace, tiny_course, tmp_path):
    write_files(workspace, {"exercises/ex1_double.py": DOUBLE})
    graded = run_grader("grade", workspace, "--course", tiny_course, "--out", tmp_path / "out", "--unconfined")
    assert graded.returncode == 0, graded.stderr
    assert [item["score"] for item in result_of(tmp_path / "out", "mine")["items"]] == [4, 0, 0]
