"""The reports of work that was really graded, so that they and the engine agree on what a result means."""

import csv
import shutil

from bs4 import BeautifulSoup

from tests.support import run_grader, write_files

COURSE = {
    "exercises/course.yaml": "title: Doubling\nexercises:\n  ex1: {points: 10}\n",
    "exercises/ex1.py": "def double(x):\n    raise NotImplementedError\n",
    "solutions/ex1.py": "def double(x):\n    return 2 * x\n",
    "solutions/checks/test_ex1.py": """
        import pytest
        from grader import expect

        @pytest.mark.parametrize("x", [1, 2, 3])
        def test_double(student, x):
            expect(student.double(x), 2 * x)
    """,
}


def test_copies_are_flagged_and_stubs_are_not(tmp_path):
    course, work, out = write_files(tmp_path / "course", COURSE), tmp_path / "class", tmp_path / "out"
    copied = "def double(x):\n    return -2 * x\n" + "".join(f"step{n} = {n}\n" for n in range(12))
    write_files(work, {f"{name}/ex1.py": copied for name in ("ann", "bo")})
    for name in ("cy", "di"):
        (work / name).mkdir()
        shutil.copy(course / "exercises/ex1.py", work / name)
    write_files(work, {"ed/ex1.py": COURSE["solutions/ex1.py"], "fi/data.csv": "1\n"})
    run = run_grader("grade", work, "--course", course, "--out", out, "--jobs", 1, "--unconfined")
    assert run.returncode == 0, run.stderr
    assert "Identical code (2): ann and bo." in run.stdout

    index = BeautifulSoup((out / "index.html").read_text(encoding="utf-8"), "html.parser")
    (mistake,) = index.select(".mistakes li")
    assert [link.text for link in mistake.select("a")] == ["ann", "bo"]
    report = (out / mistake.a["href"]).read_text(encoding="utf-8")
    assert "The 2 other failures follow from it." in report
    for student, said in {"cy": "not started", "fi": "file not found"}.items():
        assert said in (out / "students" / student / "report.html").read_text(encoding="utf-8")
    with (out / "grades.csv").open(encoding="utf-8", newline="") as file:
        assert [float(row["score"]) for row in csv.DictReader(file)] == [0, 0, 0, 0, 10, 0]
