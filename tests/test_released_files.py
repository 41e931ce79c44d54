"""What users stored with version 0.1.0 opens whole."""

import csv
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support import ROOT, result_of, run_grader

RELEASED = ROOT / "tests/data/released"
STUDENTS = ("ada", "bo", "cy")


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "released")


def grades(folder):
    with (folder / "grades/grades.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def assert_holds(now, before, place=""):
    """`now` has every value of `before`. A later format may add fields."""
    if isinstance(before, dict):
        for key in before.keys() - {"format", "grader"}:
            assert_holds(now[key], before[key], f"{place}.{key}")
    elif isinstance(before, list):
        assert len(now) == len(before), place
        for index, (mine, theirs) in enumerate(zip(now, before, strict=True)):
            assert_holds(mine, theirs, f"{place}[{index}]")
    else:
        assert now == before, place


def test_an_output_folder_is_exported_without_its_course(folder):
    shutil.rmtree(folder / "course")
    (folder / "grades/grades.csv").unlink()
    assert run_grader("export", "grades", "--to", "canvas", cwd=folder).returncode == 0
    assert grades(folder) == grades(RELEASED)
    assert (folder / "grades/exports/canvas.csv").read_text().splitlines()[-1].endswith(",11")
    for student in STUDENTS:
        assert_holds(result_of(folder / "grades", student), result_of(RELEASED / "grades", student))
    assert_holds(*(json.loads((root / "grades/class.json").read_text()) for root in (folder, RELEASED)))


def test_a_regrade_remembers_the_roster_and_applies_every_decision(folder):
    assert run_grader("grade", "submissions", "--course", "course", cwd=folder).returncode == 0
    assert grades(folder) == grades(RELEASED)
    assert "Fewer words would do." in (folder / "grades/students/ada/report.html").read_text()
    assert (folder / "marks.yaml").read_bytes() == (RELEASED / "marks.yaml").read_bytes()


def test_a_handout_is_checked_and_its_sheet_keeps_its_numbers(folder):
    handout = folder / "handout"
    assert run_grader("check", "scale", cwd=handout).returncode == 1
    shutil.copy(folder / "course/solutions/scale.py", handout / "exercises")
    assert run_grader("check", "scale", cwd=handout).returncode == 0
    assert run_grader("quiz", cwd=handout, input="b\n544\n").returncode == 0
    assert run_grader("grade", "handout", "--course", "course", "--out", "new", cwd=folder).returncode == 0
    assert [item["score"] for item in result_of(folder / "new", "handout")["items"]] == [4, 0, 2]


def test_a_workspace_is_checked_and_restored(folder):
    workspace = folder / "workspace"
    assert run_grader("check", "scale", cwd=workspace).returncode == 0
    assert run_grader("check", "stack", cwd=workspace).returncode == 1
    (workspace / "exercises/stack.py").unlink()
    assert run_grader("start", ".", "--course", folder / "course", cwd=workspace).returncode == 0
    for name in ("exercises/stack.py", "exercises/scale.py", "quizzes/basics.answers.yaml"):
        assert (workspace / name).read_bytes() == (RELEASED / "workspace" / name).read_bytes()


def test_practice_carries_on_from_its_progress(folder):
    workspace = folder / "workspace"
    assert "2 of 3 seen" in run_grader("practice", "--count", "0", cwd=workspace).stdout
    assert run_grader("practice", "--count", "1", cwd=workspace, input="n\n").returncode == 0
    with closing(sqlite3.connect(workspace / ".grader/practice.sqlite3")) as progress:
        assert progress.execute("SELECT count(*) FROM reviews").fetchone() == (3,)
