"""Work that was written for another Python, or under a name that is nearly right, through the commands."""

import re
import sys
from pathlib import Path

import pytest

from tests.classroom.commands import BAD, CHECK, FULL, GOOD, HELD, STUB, ZERO, code_course, grade, rows, run, write

NEWER = 'def double(x):\n    return int(f"{ {"x": x}["x"] }") * 2\n'
BATCHED = "from itertools import batched\ndef double(x):\n    return len([*batched(range(4 * x), 2)])\n"

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def result_of(student):
    return Path(f"out/students/{student}/result.json").read_text(encoding="utf-8")


def test_right_code_for_a_newer_python_is_held_and_a_mistake_is_not():
    code_course()
    newer = {"string": NEWER, "batched": BATCHED, "helped": "from mine import double as twice\ndouble = twice\n"}
    newer["alias"] = f"type Count = int\n{GOOD}"
    newer["method"] = "def double(x):\n    return x.is_integer() and 2 * x\n"
    wrong = {"colon": GOOD.replace(":", ""), "typo": BATCHED.replace("batched", "bached"), "bad": BAD, "stub": STUB}
    write({f"{student}/work.py": code for student, code in (newer | wrong).items()}, "submissions")
    write({"helped/mine.py": NEWER}, "submissions")
    for _ in ("graded", "graded again"):
        grade()
        found = rows()
        assert found == dict.fromkeys(newer, FULL if sys.version_info >= (3, 12) else HELD) | dict.fromkeys(wrong, ZERO)
    assert sys.version_info >= (3, 12) or "uses itertools.batched" in result_of("batched")
    assert "cannot import name 'bached' from 'itertools'." in result_of("typo")
    assert "unknown location" not in result_of("typo")


def test_the_handout_names_what_may_be_imported():
    code_course(settings="packages: [yaml]\n")
    run("release --course course handout")
    readme = Path("handout/README.md").read_text("utf-8")
    assert "may import the standard library, `numpy`, `yaml`, the" in readme
    assert re.search(rf"for Python 3\.{sys.version_info.minor}, numpy \d\.\d+ and PyYAML \d\.\d+\.", readme)


def test_a_misnamed_file_is_graded_and_named_once():
    quad = "def quad(x):\n    return double(double(x))\n"
    files = {"exercises/course.yaml": "title: L\nexercises: {durations: {points: 4}, report: {points: 6}}\n"}
    files |= {"exercises/durations.py": STUB, "exercises/report.py": STUB.replace("double", "quad")}
    files |= {"solutions/durations.py": GOOD, "solutions/report.py": f"from durations import double\n{quad}"}
    files |= {"solutions/checks/test_durations.py": CHECK}
    write(
        files | {"solutions/checks/test_report.py": "def test_a(student):\n    assert student.quad(1) == 4\n"}, "course"
    )
    work = {"ada/duration.py": GOOD, "ada/report.py": f"from duration import double\n{quad}"}
    work |= {"bo/duration.py": BAD, "bo/report.py": work["ada/report.py"]}
    write(work | {"cy/all.py": f"{GOOD}from durations import double\n{quad}"}, "submissions")
    grade()
    assert rows() == {"ada": FULL, "bo": (6.0, "final"), "cy": FULL}
    assert [result_of(student).count(" was read as ") for student in rows()] == [1, 1, 1]
