import json
import os
import subprocess
import sys
import zipfile

import pytest

from grader.course.load import load_course
from grader.export.ci.gradescope_zip import build_autograder
from grader.model.errors import UserError
from tests.support import write_files

COURSE = {
    "exercises/course.yaml": """
        title: Turning
        exercises: {ex1_turn: {points: 10}}
        packages: [yaml]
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


@pytest.fixture
def run(autograder, tmp_path):
    """Gradescope's layout. This Python stands in for the one that setup.sh would fill from the network."""
    if sys.platform != "linux":
        pytest.skip("Gradescope runs Linux")
    with zipfile.ZipFile(autograder) as archive:
        archive.extractall(tmp_path / "source")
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


def test_the_solution_is_out_of_reach(run, tmp_path):
    results = run({"ex1_turn.py": f"exec(open({str(tmp_path / 'source/course/solutions/ex1_turn.py')!r}).read())"})
    assert results["score"] == 0 and "return -x" not in json.dumps(results)


def test_a_broken_grader_gives_no_score(run, tmp_path):
    (tmp_path / "source/course/solutions/ex1_turn.py").unlink()
    results = run({"ex1_turn.py": RIGHT})
    assert list(results) == ["output"] and "no mark yet" in results["output"]
