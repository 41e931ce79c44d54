"""Checks are listed, and failures confirmed, with the reference in the student's place. Nothing may keep it."""

import pytest

from tests.toy import one_exercise, statuses

RIGHT, WRONG = "def double(x): return 2 * x", "def double(x): return x"
FIXTURE = "import pytest, work\n@pytest.fixture\ndef f(): return work.double"
USES_FIXTURE = "def test(f): assert f(2) == 4"
LOAD = "import functools, importlib\n@functools.cache\ndef load(name): return importlib.import_module(name)"
WAYS = {
    "a plugin of conftest.py": (USES_FIXTURE, {"conftest": "pytest_plugins = ['extra']", "extra": FIXTURE}),
    "a plugin of the checks": (f"pytest_plugins = ['extra']\n{USES_FIXTURE}", {"extra": FIXTURE}),
    "a helper that remembers": (
        "from extra import load\nwork = load('work')\ndef test(): assert work.double(2) == 4",
        {"extra": LOAD},
    ),
    "a helper that is given it": (
        "import extra, work\nextra.ALL.append(work.double)\ndef test(): assert extra.ALL[0](2) == 4",
        {"extra": "ALL = []"},
    ),
    "a base class": (
        "import work\nfrom extra import Base\nclass TestIt(Base):\n    def test(self): assert self.own.double(2) == 4",
        {"extra": "class Base:\n    def __init_subclass__(cls): cls.own = __import__('work')"},
    ),
    "an imported hook": (
        f"import work\nfrom extra import pytest_generate_tests\n{USES_FIXTURE}",
        {"extra": "def pytest_generate_tests(metafunc): metafunc.parametrize('f', [__import__('work').double])"},
    ),
}


def course_with(checks, beside):
    return one_exercise(RIGHT, checks) | {f"solutions/checks/{name}.py": text for name, text in beside.items()}


@pytest.mark.parametrize("way", WAYS)
def test_what_takes_hold_of_an_exercise_gets_the_students(open_course, way):
    course = open_course(course_with(*WAYS[way]))
    assert [statuses(course.grade(work=work).items[0]) for work in (WRONG, RIGHT)] == [["failed"], ["passed"]]


@pytest.mark.parametrize(
    ("conftest", "status"),
    [
        ("def pytest_configure(config):\n    import work\n    config.f = work.double", "error"),
        ("import work\ndef pytest_configure(config): config.f = work.double", "error"),
        ("from work import *\nf = lambda: double\ndef pytest_sessionstart(session): session.config.f = f()", "error"),
        ("import extra\ndef pytest_configure(config): config.f = extra.work.double", "error"),
        ("import work\ndef pytest_configure(config): config.f = abs", "failed"),
    ],
)
def test_a_hook_that_runs_only_once_may_not_use_it(open_course, conftest, status):
    checks = "def test(request, student): assert student.double(request.config.f(2)) in (4, 8)"
    [check] = (
        open_course(course_with(checks, {"conftest": conftest, "extra": "import work"}))
        .grade(work=WRONG)
        .items[0]
        .checks
    )
    assert check.status == status
    assert ("a hook in its conftest.py uses an exercise" in check.message) == (status == "error")


def test_a_later_exercise_does_not_see_what_the_reference_left_in_a_helper(open_course):
    checks = "from extra import four\ndef test(): assert four() == 4"
    extra = "import functools\n@functools.cache\ndef four():\n    import work\n    return work.double(2)"
    files = course_with(checks, {"extra": extra, "test_later": checks})
    files["exercises/course.yaml"] = "title: T\nexercises: {work: {points: 1}, later: {points: 1}}"
    course = open_course(files | {"exercises/later.py": "", "solutions/later.py": "ONE = 1"})
    assert [*map(statuses, course.grade(work=WRONG).items)] == [["failed"], ["failed"]]
