"""Files as students really hand them in, through the commands."""

import os
from pathlib import Path

import pytest

from tests.classroom.commands import (
    BAD,
    CHECK,
    FULL,
    GOOD,
    HELD,
    STUB,
    ZERO,
    code_course,
    grade,
    quiz_course,
    rows,
    write,
)
from tests.intake.support import notebook

QUAD = "from first import double\ndef quad(x):\n    return double(double(x))\n"
TWO = {
    "exercises/course.yaml": "title: T\nseed: s\nexercises:\n  first: {points: 4}\n  second: {points: 6}\n",
    "exercises/first.py": STUB,
    "exercises/second.py": STUB.replace("double", "quad"),
    "solutions/first.py": GOOD,
    "solutions/second.py": QUAD,
    "solutions/checks/test_first.py": CHECK,
    "solutions/checks/test_second.py": "def test_a(student):\n    assert student.quad(3) == 12\n",
}
BUSY = """
import time
def busy(seconds):
    start = time.process_time()
    while time.process_time() - start < seconds: pass
"""

pytestmark = pytest.mark.usefixtures("in_empty_folder")


def hand_in(file="work.py", **sources):
    write({f"{student}/{file}": source for student, source in sources.items()}, "submissions")


def test_a_stray_line():
    code_course()
    hand_in(
        unused=f"import matplotlib.pyplot as plt\n{GOOD}",
        show=f"{GOOD}import matplotlib.pyplot as plt\nplt.show()\n",
        ask=f"{GOOD}print(double(int(input())))\n",
        leave=f"{GOOD}exit()\n",
        typo=f"{GOOD}print(duoble(2))\n",
        log=f"import logging\nlogging.basicConfig(filename='d.log')\n{GOOD}",
        debug=GOOD.replace("return", "open('d.txt', 'a').write(str(x)); return"),
    )
    grade()
    assert [*rows().values()] == [FULL] * 7


def test_notebook_cells():
    code_course()
    hand_in(
        "work.ipynb",
        raises=notebook("double(oops)", GOOD),
        prose=notebook("check this: later on", GOOD),
        colab=notebook("from google.colab import drive\ndrive.mount('/content/drive')", GOOD),
        saves=notebook("def f(): ...", "open('x.csv', 'w').write('1')", "K = 2\ndouble = lambda x: K * x"),
        shell=notebook("cd ..", "ls", "K = %time 1 + 1", GOOD.replace("2", "K")),
    )
    grade()
    assert [*rows().values()] == [FULL] * 5


def test_a_needed_line_still_fails():
    code_course()
    hand_in(ada="K = undefined\n" + GOOD.replace("2", "K"), bo=GOOD)
    grade()
    assert rows() == {"ada": ZERO, "bo": FULL}
    assert "name 'undefined' is not defined" in Path("out/students/ada/result.json").read_text()


def test_a_comment_costs_nothing():
    write(TWO, "course")
    hand_in("first.py", plain=BAD, noted=BAD)
    hand_in("second.py", plain=QUAD, noted=f"# As in the class notes (apply double twice)\n{QUAD}")
    grade()
    assert rows() == dict.fromkeys(["plain", "noted"], (6.0, "final"))


def test_follow_through_is_not_a_way_to_borrow_the_reference():
    checks = TWO["solutions/checks/test_second.py"].replace("12", "6")
    write(
        TWO | {"solutions/second.py": GOOD.replace("double", "quad"), "solutions/checks/test_second.py": checks},
        "course",
    )
    hand_in("second.py", ada="from first import double as quad\n")
    hand_in("first.py", bo=GOOD)
    grade()
    assert rows() == {"ada": ZERO, "bo": (4.0, "final")}


def test_one_hang_does_not_shorten_the_other_checks():
    checks = "import pytest\n@pytest.mark.parametrize('x', [99, 2])\ndef test_a(student, x): student.double(x)\n"
    code_course(checks=checks, settings="limits: {cpu_seconds: 0.6}")
    hand_in(ada=f"{BUSY}def double(x): busy(0.2 if x < 9 else 99)", bo=GOOD)
    grade()
    assert rows() == {"ada": (5.0, "final"), "bo": FULL}


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs to choose a core")
def test_threads_on_a_busy_machine():
    code_course(settings="limits: {wall_seconds: 0.4}")
    source = f"{BUSY}from concurrent.futures import ThreadPoolExecutor as Pool\n"
    source += GOOD.replace("return", "Pool().submit(busy, 0.2).result(); return")
    hand_in(**{f"s{n}": f"{source}# {n}" for n in range(6)})
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        grade("submissions --jobs 6")
    finally:
        os.sched_setaffinity(0, cores)
    assert [*rows().values()] == [FULL] * 6


def test_unseeded_generators_repeat():
    code_course()
    source = "import numpy as np\ndef double(x): return x * (2 if np.random.default_rng().random({})[-1] < 0.5 else 3)"
    hand_in(**{f"s{n}": source.format(n) for n in range(1, 13)})
    grade()
    first = rows()
    Path("out").rename("first")
    grade()
    assert (rows(), {*first.values()}) == (first, {FULL, ZERO})


def test_a_declared_encoding():
    source = "# -*- coding: %s -*-\ndef double(x):\n    return 'Привет'\n"
    code_course(source % "utf-8", "def test_a(student):\n    assert student.double(1) == 'Привет'\n")
    write({"ada/work.py": (source % "cp1251").encode("cp1251"), "bo/work.py": source % "utf-8"}, "submissions")
    grade()
    assert rows() == {"ada": FULL, "bo": FULL}


def test_work_that_was_not_read():
    code_course()
    work = {
        "ada": {"work.py": f"import math\n{STUB}", "work_final.py": GOOD},
        "bo": {"homework.pdf": "%PDF"},
        "cy": {"work.py": GOOD, "work_old.py": BAD},
        "di": {"work.py": BAD, "report.pdf": "%PDF"},
        "ed": {"work.py": f"import math\n{STUB}", "report.pdf": "%PDF"},
    }
    for student, files in work.items():
        write(files, f"submissions/{student}")
    for _ in range(2):
        grade()
        assert rows() == {"ada": HELD, "bo": HELD, "cy": FULL, "di": ZERO, "ed": HELD}
    Path("submissions/ed/report.pdf").unlink()
    grade()
    assert rows()["ed"] == ZERO


def test_wrong_units():
    quiz = """
        questions:
          - {id: time, type: number, ask: "A job takes 2 minutes. How many seconds?", answer: 120, unit: seconds}
          - {id: rest, type: short, ask: "Write the remainder of a by b", answer: "a mod b"}
    """
    quiz_course(quiz=quiz)
    sheets = {"ada": "time: 120 minutes\nrest: mod b\n", "bo": "time: 120 seconds\nrest: a mod b\n"}
    write({f"submissions/{student}/q.answers.yaml": sheet for student, sheet in sheets.items()})
    grade()
    assert rows() == {"ada": (None, "pending"), "bo": FULL}
