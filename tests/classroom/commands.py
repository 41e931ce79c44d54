"""Small courses and classes in the working directory, and the commands that grade them."""

import csv
from pathlib import Path

from click.testing import CliRunner

from grader.cli.main import main
from tests.support import write_files

GOOD, BAD = "def double(x):\n    return 2 * x\n", "def double(x):\n    return 3 * x\n"
STUB = "def double(x):\n    raise NotImplementedError\n"
CHECK = "def test_double(student):\n    assert student.double(4) == 8\n"
LATE = "late: {deadline: 2030-01-31 23:59, timezone: UTC, percent_per_day: 10}\n"
QUIZ = "title: Q\nquestions:\n- {id: a, type: number, ask: How many, answer: 4}\n"
FULL, ZERO, HELD = (10.0, "final"), (0.0, "final"), (None, "pending")


def write(files, root="."):
    write_files(Path(root), files)


def code_course(reference=GOOD, checks=CHECK, settings="", stub=STUB):
    files = {"exercises/course.yaml": f"title: Lab\nseed: s\nexercises:\n  work: {{points: 10}}\n{settings}"}
    files |= {"exercises/work.py": stub, "solutions/work.py": reference, "solutions/checks/test_work.py": checks}
    write(files, "course")


def quiz_course(root="course", name="q", quiz=QUIZ):
    """It needs no processes, so it is quick."""
    settings = f"title: Lab\nquizzes: {{{name}: {{points: 10}}}}\n{LATE}"
    write({"exercises/course.yaml": settings, f"quizzes/{name}.yaml": quiz}, root)


def answer(folder="submissions", **numbers):
    write({f"{student}/q.answers.yaml": f"a: {number}\n" for student, number in numbers.items()}, folder)


def run(line, code=0):
    done = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done.output


def grade(line="submissions", code=0):
    return run(f"grade --course course --out out --unconfined {line}", code)


def rows():
    with Path("out/grades.csv").open(encoding="utf-8", newline="") as file:
        found = csv.DictReader(file)
        return {row["student"]: (float(row["score"]) if row["score"] else None, row["status"]) for row in found}


def assert_rows(work, code=0):
    """`work` has each student's files, or just their work.py, and the row that they get. Returns what was printed."""
    for student, (own, _) in work.items():
        write({"work.py": own} if isinstance(own, str) else own, f"submissions/{student}")
    said = grade(code=code)
    assert rows() == {student: row for student, (_, row) in work.items()}, rows()
    return said


def refused(line="submissions"):
    """What it says, having changed nothing."""

    def contents():
        return {file: file.read_bytes() for file in Path("out").rglob("[!.]*.*")}

    before, said = contents(), grade(line, 2)
    assert contents() == before
    return said
