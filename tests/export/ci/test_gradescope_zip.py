import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from grader.authoring.release import release_course
from grader.course.load import load_course
from grader.export.ci.gradescope_zip import build_autograder
from grader.model.errors import UserError
from tests.support import write_files

COURSE = {
    "exercises/course.yaml": """
        title: Turning
        exercises: {ex1_turn: {points: 10}}
        packages: [yaml]
        keep: best
        late: {deadline: 2030-01-31 23:59, timezone: America/New_York, percent_per_day: 10}
    """,
    "exercises/ex1_turn.py": "def turn(x):\n    raise NotImplementedError\n",
    "solutions/ex1_turn.py": "def turn(x):\n    return -x\n",
    "solutions/checks/test_ex1_turn.py": "def test_two(student):\n    assert student.turn(2) == -2\n",
    "submissions/ada/ex1_turn.py": "private",
}
RIGHT = COURSE["solutions/ex1_turn.py"]


@pytest.fixture(scope="module")
def autograder(tmp_path_factory):
    folder = write_files(tmp_path_factory.mktemp("course"), COURSE)
    build_autograder(load_course(folder), folder / "autograder.zip")
    return folder / "autograder.zip"


@pytest.fixture(scope="module")
def unpacked(autograder):
    with zipfile.ZipFile(autograder) as archive:
        archive.extractall(folder := autograder.with_name("unpacked"))
    return folder


@pytest.fixture
def run(unpacked, tmp_path):
    """Gradescope's layout. This Python stands in for the one that setup.sh would fill from the network."""
    if sys.platform != "linux":
        pytest.skip("Gradescope runs Linux")
    shutil.copytree(unpacked, tmp_path / "source", ignore=shutil.ignore_patterns("engine"))
    (tmp_path / "source/engine").symlink_to(unpacked / "engine")  # so that it is compiled only once
    write_files(tmp_path, {"venv/bin/python": f'#!/bin/sh\nexec "{sys.executable}" "$@"\n'})
    (tmp_path / "venv/bin/python").chmod(0o755)

    def run(files, created_at="2030-01-31T20:00:00.365935-08:00", **more):
        metadata = {"id": 7, "created_at": created_at, "users": [{"name": "Ada Quill", "id": 1}], **more}
        write_files(tmp_path / "submission", files)
        write_files(tmp_path, {"submission_metadata.json": json.dumps(metadata)})
        env = {"PATH": os.environ["PATH"], "AUTOGRADER_ROOT": str(tmp_path)}
        subprocess.run(["bash", "source/run_autograder"], cwd=tmp_path, env=env)
        return json.loads((tmp_path / "results/results.json").read_text(encoding="utf-8"))

    return run


def test_the_zip_holds_the_scripts_the_grader_and_the_course_alone(autograder):
    with zipfile.ZipFile(autograder) as archive:
        names = archive.namelist()
        assert [archive.getinfo(name).external_attr >> 16 & 0o111 for name in ("setup.sh", "run_autograder")] == [
            0o111
        ] * 2
        requirements = archive.read("requirements.txt").decode()
    assert {"engine/grader/report/templates/base.html", "course/solutions/checks/test_ex1_turn.py"} <= {*names}
    assert not [name for name in names if "submissions" in name or "bundled" in name or "__pycache__" in name]
    assert "numpy" in requirements and "PyYAML\n" in requirements and "rope" not in requirements


def test_a_handout_cannot_be_an_autograder(tmp_path):
    write_files(tmp_path, {path: COURSE[path] for path in COURSE if path.startswith("exercises")})
    with pytest.raises(UserError, match="is a handout"):
        build_autograder(load_course(tmp_path), tmp_path / "autograder.zip")


def test_work_in_any_layout_is_one_submission(run):
    assert run({"ada/ex1_turn.py": RIGHT, "bob/notes.txt": ""})["score"] == 10


def test_lateness_comes_from_the_metadata(run):
    assert run({"ex1_turn.py": RIGHT}, created_at="2030-01-31T21:30:00-08:00")["score"] == 9


@pytest.mark.parametrize(
    ("usual", "own", "score"), [("01-31", "02-03", 10), ("01-31", "02-01", 9), ("02-03", "02-03", 8)]
)
def test_a_students_own_due_date_is_an_extension(run, usual, own, score):
    usual, own = ({"due_date": f"2030-{day}T20:59:00.000000-08:00"} for day in (usual, own))
    metadata = {"assignment": usual, "users": [{"name": "Ada Quill", "assignment": own}]}
    assert run({"ex1_turn.py": RIGHT}, created_at="2030-02-02T12:00:00-08:00", **metadata)["score"] == score


def test_the_best_submission_counts_and_is_kept_secret_until_the_due_date(run):
    earlier = [
        {"submission_time": "2030-01-30T10:00:00.087023-08:00", "score": "7.5", "autograder_error": False},
        {"score": 10.0, "autograder_error": True},
        {"score": None, "results": {}},
    ]
    results = run({"ex1_turn.py": "def turn(x):\n    return x\n"}, previous_submissions=earlier)
    assert results["score"] == 7.5 == sum(test["score"] for test in results["tests"])
    assert results["tests"][-1]["visibility"] == "after_due_date" and "2030-01-30" in results["tests"][-1]["output"]
    assert run({"ex1_turn.py": RIGHT}, previous_submissions=earlier)["score"] == 10


def test_a_close_answer_has_no_score_once_nobody_can_resubmit_until_it_is_marked(run, tmp_path, capfd):
    quiz = """
        title: Q
        questions:
          - {id: word, type: short, ask: Which keyword, answer: [def]}
          - {id: why, type: written, ask: Why, answer: So, rubric: [Says why]}
    """
    course = {"exercises/course.yaml": "title: T\nquizzes: {quiz: {points: 4}}", "quizzes/quiz.yaml": quiz}
    work = {"quiz.answers.yaml": "word: def I think\nwhy: Because"}
    dates = {"due_date": "2020-01-01T00:00:00-08:00", "late_due_date": "2999-01-01T00:00:00-08:00"}
    write_files(tmp_path / "source/course", course)
    assert run(work, assignment=dates)["tests"][0]["name"] == "TO MARK BY HAND: Q, word"
    dates["late_due_date"] = None
    assert not {"score", "tests"} & {*run(work, assignment=dates)}

    offered = capfd.readouterr().out.splitlines()[-1]
    written = "  - {quiz: quiz, question: why, answer: Because, met: [Says why]}"
    marks = f"extensions: {{bo: {{waived: true, reason: Illness}}}}\nmarks:\n{offered}\n{written}\n"
    folder = write_files(tmp_path / "again", {**course, "solutions/checks/.keep": "", "marks.yaml": marks})
    release_course(load_course(folder), tmp_path / "handout", tmp_path / "again.zip")
    with zipfile.ZipFile(tmp_path / "again.zip") as archive:
        assert b"Illness" not in archive.read("course/marks.yaml")
        archive.extract("course/marks.yaml", tmp_path / "source")
    assert sum(test["score"] for test in run(work, assignment=dates)["tests"]) == 2


def test_the_mark_offered_for_a_partial_match_has_a_line_for_each_prompt(run, tmp_path, capfd):
    question = "{id: m, type: match, ask: Pair, prompts: [One, Two, Three], choices: [x, y, z], answer: [a, b, c]}"
    course = {"exercises/course.yaml": "title: T\nquizzes: {quiz: {points: 4}}"}
    write_files(tmp_path / "source/course", course | {"quizzes/quiz.yaml": f"title: Q\nquestions: [{question}]"})
    run({"quiz.answers.yaml": "m: a, b"})
    assert capfd.readouterr().out.splitlines()[-1].count("Matches") == 3


def test_the_solution_is_out_of_reach(run, tmp_path):
    results = run({"ex1_turn.py": f"exec(open({str(tmp_path / 'source/course/solutions/ex1_turn.py')!r}).read())"})
    assert results["score"] == 0 and "return -x" not in json.dumps(results)


def test_a_broken_grader_gives_no_score(run, tmp_path):
    (tmp_path / "source/course/solutions/ex1_turn.py").unlink()
    results = run({"ex1_turn.py": RIGHT})
    assert list(results) == ["output"] and "no mark yet" in results["output"]
