import re
import subprocess
import sys

import pytest
import yaml

from grader.export.ci.workflows import student_workflow_files
from tests.support import ROOT, environment, result_of, tool, write_files

CI = ROOT / "docs" / "ci"
COURSE = {
    "exercises/course.yaml": "title: Turning\nexercises: {ex1_turn: {points: 10}}",
    "exercises/ex1_turn.py": "def turn(x):\n    raise NotImplementedError\n",
    "exercises/checks/test_ex1_turn.py": "def test_one(student):\n    assert student.turn(1) == -1\n",
    "solutions/ex1_turn.py": "def turn(x):\n    return -x\n",
    "solutions/checks/test_ex1_turn.py": "def test_two(student):\n    assert student.turn(2) == -2\n",
}
CLASS = {
    "submissions/ada/ex1_turn.py": COURSE["solutions/ex1_turn.py"],
    "submissions/bob/ex1_turn.py": "def turn(x):\n    print('::error::mine')\n    return x\n",
    "roster.csv": "id,name\nada,Ada Quill\nbob,Bob Reed\ncy,Cy Marsh\n",
}
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="the workflows run on Linux")


def bash(script, folder, **variables):
    """Runs a step as a runner does, with this checkout as `grader`."""
    prelude = f'grader() {{ "{sys.executable}" -m grader "$@"; }}\n'
    run = subprocess.run(
        ["bash", "-e", "-c", prelude + script], cwd=folder, env=environment(**variables), capture_output=True, text=True
    )
    return run.returncode, run.stdout + run.stderr


def steps(workflow, job):
    return [step["run"] for step in yaml.safe_load(workflow)["jobs"][job]["steps"] if "grader " in step.get("run", "")]


def test_github_workflows_pass_actionlint(tmp_path):
    tool("actionlint")
    files = student_workflow_files("a.whl scipy")
    write_files(tmp_path, files)
    run = subprocess.run(["actionlint", CI / "github-grade.yml", *files], cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (0, "")


def test_nothing_installs_the_grader_by_name():
    for path in [*CI.glob("*.*"), *(ROOT / "grader/export/templates").glob("*")]:
        assert not re.search(r"install.*(?<!/)rope.grader", path.read_text(encoding="utf-8")), path


@linux_only
def test_the_github_workflows_own_steps_grade_a_class(tmp_path):
    workflow = (CI / "github-grade.yml").read_text(encoding="utf-8")
    write_files(tmp_path, COURSE | CLASS)
    for shard in "123":  # more shards than students
        status, log = bash(*steps(workflow, "grade"), tmp_path, SHARD=shard, SHARDS="3")
        assert status == 0, log
    status, log = bash("\n".join(steps(workflow, "report")), tmp_path, GITHUB_STEP_SUMMARY=str(tmp_path / "summary"))
    assert status == 0, log
    assert "::notice title=bob" in log and "\n::error" not in log
    summary = (tmp_path / "summary").read_text(encoding="utf-8")
    assert "| ada (Ada Quill) | 10 / 10 |" in summary and "- cy (Cy Marsh)" in summary


@linux_only
def test_the_gitlab_pipelines_own_scripts_grade_a_class(tmp_path):
    pipeline = yaml.safe_load((CI / "gitlab-grade.yml").read_text(encoding="utf-8"))
    write_files(tmp_path, COURSE | CLASS)
    for job in ("grade", "report"):
        status, log = bash("\n".join(pipeline[job]["script"]), tmp_path, CI_NODE_INDEX="1", CI_NODE_TOTAL="1")
        assert status == 0, log
    assert (tmp_path / pipeline["report"]["artifacts"]["reports"]["junit"]).is_file()
    assert [result_of(tmp_path / "grades", student)["score"] for student in ("ada", "bob")] == [10, 0]


@linux_only
def test_the_handouts_workflow_fails_until_the_checks_pass(tmp_path):
    (workflow,) = student_workflow_files("a.whl scipy").values()
    write_files(tmp_path, {path: COURSE[path] for path in COURSE if path.startswith("exercises")})
    status, log = bash(*steps(workflow, "check"), tmp_path)
    first, *_, last = log.splitlines()
    assert (status, last) == (1, f"::{first.removeprefix('::stop-commands::')}::")
    write_files(tmp_path, {"exercises/ex1_turn.py": COURSE["solutions/ex1_turn.py"]})
    assert bash(*steps(workflow, "check"), tmp_path)[0] == 0
