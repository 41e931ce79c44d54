"""A small graded class, and running `grader export` on it."""

import csv
import io

from click.testing import CliRunner
from msgspec.structs import replace

from grader.classroom.output_folder import save_result
from grader.cli import instructor
from grader.files.results import write_classroom
from grader.grading.scoring import score
from grader.model.classroom import Classroom
from grader.model.result import Check, Diagnosis, Response, Result, unscored_item

HOSTILE = "=1+1 <b>&amp; ]]> *a* [b](c) | `d` \x1b[2J\x00\n::error::e ##[error]f 100%0A"


def result(student, statuses=("passed", "passed", "failed"), essay="passed", said="Off by 2.", **fields):
    """Ten points for the checks, and five for a written answer."""
    checks = tuple(
        Check(id=f"test_{at}", title=f"Check {at}", status=status, message=said * (status != "passed"), output=said)
        for at, status in enumerate(statuses)
    )
    hints = (Diagnosis(function="turn", mistake=None, hint=said),) * ("failed" in statuses)
    question = Check(id="why", title="Why?", status=essay, message="", response=Response(text="So.", written=True))
    items = (
        replace(unscored_item("ex1", "exercise", "Turn", checks), max_score=10.0, diagnoses=hints),
        replace(unscored_item("essay", "quiz", "Essay", (question,)), max_score=5.0),
    )
    totals = {"score": 0.0, "max_score": 0.0, "pending": 0.0}
    about = {"course": "Turning", "confinement": "landlock", "grader": "0"}
    return score(Result(format=1, student=student, items=items, **totals, **about, **fields))


def mixed_class():
    return [
        result("1", name="Zoë Quill"),
        result("2", name="Bo Reed", essay="pending"),
        result("3", ("passed", "error"), name="Cy Marsh"),
        result("4", ("not_attempted",), essay="not_attempted", name="Dee Fern"),
    ]


def export(out, results, *args, env=None):
    if not (out / "class.json").exists():
        write_classroom(out, Classroom(format=1, course="Turning", marks_file="marks.yaml"))
    for one in results:
        save_result(out, one)
    env = {"GITHUB_STEP_SUMMARY": None, **(env or {})}
    return CliRunner().invoke(
        instructor.export, [str(arg) for arg in (out, "--to", *args)], env=env, catch_exceptions=False
    )


def written(out, name):
    return (out / "exports" / name).read_text(encoding="utf-8-sig")


def rows(out, name):
    return list(csv.reader(io.StringIO(written(out, name))))
