"""An output folder that is used again: nothing old passes for new, and nothing needed is forgotten."""

import csv
import json

import pytest
from click.testing import CliRunner

from grader.classroom.output_folder import OutputFolder
from grader.cli.main import main
from grader.grading import scoring
from tests.support import write_files

COURSE = """
title: One
quizzes: {quiz: {points: 10}}
late: {deadline: 2030-01-31 23:59, timezone: UTC, percent_per_day: 10}
"""
QUIZ = "title: Q\nquestions:\n" + "".join(f"- {{id: {id}, type: number, ask: How many, answer: 1}}\n" for id in "ab")


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    work = {f"class/lab-{who}/quiz.answers.yaml": "a: 1\nb: 2\n" for who in ("ada", "bo", "cy")}
    monkeypatch.setattr("grader.checks.warm_processes.start_early", lambda: None)  # quizzes need no processes
    monkeypatch.chdir(write_files(tmp_path, {"exercises/course.yaml": COURSE, "quizzes/quiz.yaml": QUIZ, **work}))
    return tmp_path


def run(line, code=0):
    done = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done.output


def table(path, key, value):
    with path.open(encoding="utf-8", newline="") as file:
        return {row[key].removeprefix("lab-"): row[value] for row in csv.DictReader(file)}


def exported(site):
    said = run("export grades --to canvas")
    return table(site / "grades/exports/canvas.csv", "Student", "One"), said.partition("Left out")[2]


def test_a_result_of_an_earlier_course_is_not_exported(site):
    assert "unconfined" not in run("grade class")  # a quiz runs no code
    assert "Not in the last run (2)" in run("grade class/lab-bo")
    write_files(site, {"exercises/course.yaml": COURSE.replace("points: 10", "points: 40")})
    for _ in range(2):
        assert "Out of date (2)" in run("grade class/lab-bo")
    marks, left_out = exported(site)
    assert (marks, "lab-ada" in left_out) == ({"Points Possible": "40", "bo": "20"}, True)
    assert table(site / "grades/grades.csv", "student", "status") == {
        "ada": "outdated",
        "bo": "final",
        "cy": "outdated",
    }
    assert "lab-ada: 5 -> 20" in run("grade class")
    assert exported(site) == ({"Points Possible": "40", "ada": "20", "bo": "20", "cy": "20"}, "")


def test_nor_is_one_that_a_stopped_run_did_not_reach(site, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    run("grade class --shard 1/1")
    write_files(site, {"class/lab-cy/quiz.answers.yaml": "a: 1\nb: 1\n"})
    with monkeypatch.context() as patch:
        patch.setattr(OutputFolder, "add", stop)
        run("grade class --shard 1/1", 130)
    assert "did not finish" in run("export grades --to canvas", 2)
    assert "did not finish" in run("merge grades --out merged", 3)
    run("grade class")
    assert exported(site)[0]["cy"] == "10"


def test_another_courses_results_are_not_overwritten(site):
    run("grade class")
    write_files(site, {"exercises/course.yaml": COURSE.replace("One", "Renamed")})
    run("grade class")
    write_files(site, {"exercises/course.yaml": COURSE.replace("points: 10", "points: 40")})
    assert "another course, 'Renamed'" in run("grade class", 2)
    assert "output folder" in run("grade class --out class", 2)


def test_the_roster_and_its_late_penalty_last(site):
    write_files(site, {"roster.csv": "id,submitted\nada,2030-02-01 09:00\nbo,\ncy,\ndi,\n"})
    run("grade class --roster roster.csv")
    for paths in ("class", "class/lab-ada"):
        run(f"grade {paths}")
        assert table(site / "grades/grades.csv", "student", "score") == {
            "ada": "4.0",
            "bo": "5.0",
            "cy": "5.0",
            "di": "",
        }
    (site / "roster.csv").unlink()
    assert "roster.csv, is gone" in run("grade class", 2)


def test_late_work_with_no_time_shows_no_zero(site):
    write_files(site, {"canvas/ada_LATE_41_900_quiz.answers.yaml": "a: 1\nb: 2\n"})
    assert "Score so far: – / 10" in run("grade canvas")
    assert table(site / "grades/grades.csv", "student", "score") == {"41": ""}


def test_each_result_is_scored_once(monkeypatch):
    scored, score_item = [], scoring.score_item
    monkeypatch.setattr(scoring, "score_item", lambda item: scored.append(item) or score_item(item))
    run("grade class")
    assert len(scored) == 3


def test_a_shard_does_not_blame_the_marks_of_another(site):
    write_files(site, {"marks.yaml": "extensions: {lab-ada: {waived: true}, lab-eda: {waived: true}}"})
    for index in (1, 2):
        assert "Marks file" not in run(f"grade class --marks marks.yaml --shard {index}/2 --out part{index}")
    said = run("merge part1 part2")
    assert (said.count("Marks file"), "'lab-eda' under" in said) == (1, True)


def test_marks_are_not_undone_by_moving_their_file(site):
    run("grade class")
    write_files(site, {"grades/marks.yaml": "overrides:\n  lab-ada:\n    quiz: {score: 9, reason: Appeal}\n"})
    assert exported(site)[0]["ada"] == "9"
    (site / "grades/marks.yaml").rename(site / "kept.yaml")
    assert "is missing, but the results carry its marks" in run("grade class", 2)
    run("grade class --marks kept.yaml")
    assert exported(site)[0]["ada"] == "9"
    (site / "kept.yaml").write_text("")
    run("grade class")
    assert exported(site)[0]["ada"] == "5"


def test_an_error_from_the_system_is_a_message():
    assert "too long" in run(f"grade {'x' * 300}", 3)


def test_a_course_of_quizzes_alone_is_told_from_its_handout():
    run("release handout")
    assert "cannot give grades" in run("grade class --course handout", 2)


def test_an_ambiguous_answer_keeps_a_score_out_of_gradescope(site):
    write_files(site, {"class/lab-bo/quiz.answers.yaml": "a: 1\nb: 1,234\n"})
    run("grade class/lab-bo")
    run("export grades --to gradescope -o results.json")
    document = json.loads((site / "results.json").read_text())
    assert not any("score" in part for part in (document, *document.get("tests", ())))
