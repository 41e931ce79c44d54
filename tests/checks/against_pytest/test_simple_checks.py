"""Checks that are called without pytest, from a file that is collected only once."""

import ast
from textwrap import dedent

import pytest

from grader.checks.loading.check_imports import may_keep_state, repeatable_imports
from tests.oracle import Oracle
from tests.toy import one_exercise, statuses

WORK = """
def double(x):
    return 2 * x

def add(items, x):
    items.append(x)
"""
CHECKS = """
import unittest
import pytest
import work
from work import add, double

EVENTS = []
sizes = pytest.mark.parametrize("size", [1, 3], ids=["one", "three"])

@pytest.fixture
def items(size):
    return [0] * size

@pytest.fixture
def watched(items):
    yield items
    assert items[-1] == 7

@pytest.fixture
def outer():
    EVENTS.append("outer")
    yield
    assert EVENTS.pop() == "outer"

@pytest.fixture
def inner(outer):
    EVENTS.append("inner")
    yield double(2)
    EVENTS.pop()

@sizes
def test_one_value_for_each_fixture(items, watched):
    assert items is watched
    add(items, 7)

def test_order(inner):
    assert (EVENTS, inner) == (["outer", "inner"], 4)

def test_all_was_torn_down():
    assert not EVENTS

@pytest.mark.task(1)
def test_unknown_mark(default=5):
    assert work.double(default) == 10

class TestPlain:
    @pytest.mark.parametrize("x", [2, 3])
    def test_new_instance(self, x):
        assert not hasattr(self, "seen")
        self.seen = True
        assert double(x) == x + x

class Case(unittest.TestCase):
    def setUp(self):
        self.items = [double(1)]
        self.addCleanup(lambda: self.assertEqual(self.items[0], 2))

    def tearDown(self):
        self.assertEqual(len(self.items), 2)

    def test_torn_down(self):
        add(self.items, 1)

    def test_subtests(self):
        self.items.append(0)
        for x in (2, 3, 2):
            with self.subTest(x):
                self.assertEqual(double(x), x + x)

    def test_skipped_for_some(self):
        self.items.append(0)
        if double(3) != 6:
            self.skipTest("not yet")

class WithClassTeardown(unittest.TestCase):
    @classmethod
    def tearDownClass(cls):
        assert double(3) == 6

    def test_nothing(self):
        assert double(0) == 0

class WithClassCleanup(unittest.TestCase):
    def test_nothing(self):
        self.addClassCleanup(lambda: self.assertEqual(double(3), 6))

@pytest.fixture(scope="module")
def shared():
    EVENTS.append("shared")
    yield
    EVENTS.pop()
    assert double(3) == 6

def test_opens_a_shared_fixture(shared):
    pass

def test_finds_it_still_open():
    assert EVENTS == ["shared"]
"""
VARIANTS = {
    "wrong for three": ("2 * x", "2 * x + (x == 3)"),
    "wrong in a fixture": ("2 * x", "2 * x + (x == 2)"),
    "wrong in a cleanup": ("2 * x", "2 * x + (x == 1)"),
    "raises in set-up": ("2 * x", "2 * x + 0 // (x - 1) // (x - 2)"),
    "adds nothing": ("items.append(x)", "pass"),
}


@pytest.fixture(scope="module")
def oracle(tmp_path_factory):
    with Oracle(tmp_path_factory.mktemp("simple"), WORK, CHECKS, VARIANTS) as oracle:
        yield oracle


@pytest.mark.parametrize("name", ["right", *VARIANTS])
def test_the_verdicts_are_those_of_pytest(oracle, name):
    oracle.assert_agrees(name)


def repeatable(source):
    return len(repeatable_imports(ast.parse(dedent(source)), ["work"]))


def test_such_a_file_only_repeats_its_imports():
    assert repeatable(CHECKS) == 2


@pytest.mark.parametrize(
    "more",
    [
        "FOUR = double(2)",
        "ALIAS = double",
        "def test(f=double): pass",
        "def cases(): return [double(1)]\nCASES = cases()",
        "def name(x): return double(x)\n@pytest.mark.parametrize('x', [1], ids=name)\ndef test(x): pass",
        "def pytest_generate_tests(metafunc): double(1)",
        "class Case(unittest.TestCase):\n    def __init__(self, name): self.four = double(2)",
        "from helpers import run_now\n@run_now\ndef four(): return double(2)",
        "open('data.txt', 'w').close()",
        "os.environ['MODE'] = 'test'",
        "try:\n    from work import half\nexcept ImportError:\n    pass",
        "from exercises import work as again",
        "from work import *",
        "def double(x): pass",
    ],
)
def test_any_other_is_collected_again(more):
    assert not repeatable(f"from work import double\n{more}")


@pytest.mark.parametrize(
    ("source", "keeps"),
    [
        ("SEEN = []\ndef test(): SEEN.append(1)", True),
        ("N = 0\ndef test():\n    global N\n    N += 1", True),
        ("def once(memo={}): return memo.setdefault(1, double(1))", True),
        ("class TestIt:\n    seen = []\n    def test(self): self.seen.append(1)", True),
        ("class TestIt:\n    n = 0\n    def test(self): TestIt.n += 1", True),
        ("class TestIt(Base):\n    seen = []", True),
        ("@cache\ndef four(): return double(2)", True),
        ("@patch('work.helper', Mock())\ndef test(): pass", True),
        ("@pytest.mark.parametrize('x', [zip('a', 'b')])\ndef test(x): pass", True),
        ("@patch('work.LOG', [])\ndef test(): pass", True),
        ("class TestIt:\n    n = 0\n    def test(self): setattr(TestIt, 'n', 1)", True),
        ("@patch('builtins.input', side_effect=['1'])\ndef test(mock): pass", False),
        ("def close(x, most=float('inf'), part=slice(None)): pass", False),
        ("CASES = [[1]]\n@pytest.mark.parametrize('x', CASES)\ndef test(x): pass", False),
        ("SIZES = 1, -2\nclass TestIt:\n    def test(self, n=1): self.sizes = SIZES", False),
    ],
)
def test_a_file_that_keeps_state_is_collected_again_for_a_second_run(source, keeps):
    assert may_keep_state(ast.parse(source)) == keeps


def test_the_reference_is_not_confirmed_with_what_the_student_left(open_course):
    checks = """
        from work import double
        MEMO = {}
        def test(): assert MEMO.setdefault(2, double(2)) == 4
    """
    files = one_exercise(WORK, "") | {"solutions/checks/test_work.py": checks}
    course = open_course(files)
    assert statuses(course.grade(work=WORK.replace("2 * x", "x")).items[0]) == ["failed"]


@pytest.mark.parametrize(
    "checks",
    [
        "class TestIt:\n    n = 0\n    def test(self, tmp_path, student):\n"
        "        self.n += student.double(1)\n        assert self.n == 2",
        "SEEN = []\ndef test(student):\n    SEEN.append(student.double(1))\n    assert sum(SEEN) == 2",
        "from helpers import ALL\ndef test(student):\n    ALL.append(student.double(1))\n    assert sum(ALL) == 2",
        "import work\n@pytest.mark.parametrize('xs', [(x for x in [1])])\n"
        "def test(xs): assert all(work.double(x) == 2 for x in xs)",
    ],
    ids=["an instance", "a list", "a helper", "a generator"],
)
def test_a_failure_that_is_repeated_in_a_new_worker_finds_nothing_left_over(open_course, checks):
    files = one_exercise(WORK, checks)
    files["exercises/course.yaml"] = "title: T\nexercises: {other: {points: 1}, work: {points: 1}}"
    files |= {"exercises/other.py": "", "solutions/other.py": "ONE = 1"}
    files["solutions/checks/test_other.py"] = "def test(student): assert student.ONE == 1"
    files["solutions/checks/helpers.py"] = "ALL = []"
    course = open_course(files)
    students = (WORK.replace("2 * x", "x"), WORK)
    assert [statuses(course.grade(work=work).items[1]) for work in students] == [["failed"], ["passed"]]


def test_a_file_of_checks_that_another_imports_gets_the_students_code(open_course):
    files = one_exercise(WORK, "from test_other import four\ndef test(): assert four() == 4")
    files["exercises/course.yaml"] = "title: T\nexercises: {other: {points: 1}, work: {points: 1}}"
    files |= {"exercises/other.py": "", "solutions/other.py": "ONE = 1"}
    files["solutions/checks/test_other.py"] = (
        "from work import double\nfrom other import ONE\ndef four(): return double(2)\ndef test(): assert ONE == 1"
    )
    course = open_course(files)
    work = course.work(work=WORK.replace("2 * x", "x"))
    assert statuses(course.grader.grade(work, only=["work"]).items[0]) == ["failed"]


def test_a_pass_that_is_confirmed_finds_nothing_left_over(open_course):
    checks = "SEEN = []\ndef test(student):\n    SEEN.append(student.least([2, 1]))\n    assert SEEN == [1]"
    course = open_course(one_exercise("def least(xs): return min(xs)", checks))
    assert statuses(course.grade(work="def least(xs):\n    xs.sort()\n    return xs[0]").items[0]) == ["passed"]
