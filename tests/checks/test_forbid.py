"""A ban costs the functions that break it, and no others."""

import pytest

from tests.support import run_grader, write_files
from tests.toy import failures, one_exercise

RIGHT = "def low(xs):\n    return min(xs)\ndef high(xs):\n    return max(xs)\n"
CHECKS = (
    "from work import high, low\ndef test_low(): assert low([2, 1]) == 1\ndef test_high(): assert high([1, 2]) == 2"
)
MANIFEST = "title: T\nexercises:\n  work: {points: 2, forbid: [sorted, list.sort, numpy.linalg, while, heapq]}\n"


@pytest.fixture(scope="module")
def course(open_course):
    return open_course(one_exercise(RIGHT, CHECKS) | {"exercises/course.yaml": MANIFEST})


def with_low(top, body):
    return f"{top}\n{RIGHT}".replace("return min(xs)", body)


@pytest.mark.parametrize(
    ("top", "body", "ban"),
    [
        ("", "return sorted(xs)[0]", "sorted"),
        ("order = sorted", "return order(xs)[0]", "sorted"),
        ("from builtins import sorted as order", "return order(xs)[0]", "sorted"),
        ("import builtins as b", "return getattr(b, 'sorted')(xs)[0]", "sorted"),
        ("order = lambda xs: sorted(xs)", "return order(xs)[0]", "sorted"),
        ("def first(xs, by=sorted): return by(xs)[0]", "return first(xs)", "sorted"),
        ("", "return [*map(sorted, [xs])][0][0]", "sorted"),
        ("from tools import first", "return first(xs)", "sorted"),
        ("from tools import norm", "return norm(xs, -1e9) and 1", "numpy.linalg"),
        ("", "ys = xs[:]; ys.sort(); return ys[0]", "list.sort"),
        ("", "list.sort(ys := xs[:]); return ys[0]", "list.sort"),
        ("import numpy as np; la = np.linalg", "return la.norm(xs, -np.inf)", "numpy.linalg"),
        ("from numpy import inf, linalg as la", "return la.norm(xs, -inf)", "numpy.linalg"),
        ("from numpy.linalg import *", "return norm(xs, -float('inf'))", "numpy.linalg"),
        ("", "return __import__('heapq').nsmallest(1, xs)[0]", "heapq"),
        ("", "while True: return min(xs)", "while"),
        ("from heapq import merge\ndef merge(xs, f=merge): return f(xs)", "return min(merge(xs))", "heapq"),
        ("def first(xs): return min(xs)\nfirst = (lambda f, by: f)(first, sorted)", "return first(xs)", "sorted"),
        ("def first(xs): return sorted(xs)[0]", "try: return first(xs)\n    except BaseException: return 1", "sorted"),
    ],
)
def test_a_breach_costs_its_function_and_names_the_line(course, top, body, ban):
    tools = "from numpy.linalg import norm\ndef first(xs): return sorted(xs)[0]"
    result = course.grade(work=with_low(top, body), tools=tools)
    assert (result.score, [*failures(result)]) == (1, ["test_low"])
    assert f"uses `{ban}` at line " in failures(result)["test_low"]


@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("# sorted(xs) while xs.sort()", "'sorted'; return min(xs)"),
        ("", "sorted = [min(xs)]; return sorted[0]"),
        ("", "return [sorted for sorted in xs if sorted == min(xs)][0]"),
        ("def sorted(xs): return [min(xs)]", "return sorted(xs)[0]"),
        ("from heapq import merge\ndef merge(xs): return min(list(xs))\nprint(merge([1]))", "return merge(xs)"),
        ("from heapq import merge as low", "return min(xs)"),
        ("class Pile:\n    def sort(self): return 1", "return Pile().sort()"),
        ("import numpy as np, heapq", "ys = np.array(xs); ys.sort(); return ys[0]"),
        ("from numpy import *\nfrom builtins import min, max", "return min(xs)"),
        ("def unused(xs): return sorted(xs)\nprint(unused([1]), sorted([2]))", "return min(xs)"),
        ("if __name__ == '__main__':\n    while True: pass", "return min(xs)"),
    ],
)
def test_what_only_looks_like_a_breach_costs_nothing(course, top, body):
    assert failures(course.grade(work=with_low(top, body))) == {}


def test_a_forbidden_function_is_not_itself_the_answer(course):
    for answer in ("low = sorted", "from builtins import sorted as low"):
        assert "uses `sorted` at line 2" in failures(course.grade(work=f"high = max\n{answer}"))["test_low"]


def test_a_reference_that_breaks_a_ban_costs_nobody(open_course):
    breaking = with_low("", "return sorted(xs)[0]")
    result = open_course(one_exercise(breaking, CHECKS) | {"exercises/course.yaml": MANIFEST}).grade()
    assert (result.score, result.ungraded) == (1, 1)


def test_the_handout_applies_the_ban_and_a_misspelt_one_is_refused(tmp_path):
    files = {"exercises/course.yaml": MANIFEST, "exercises/checks/test_work.py": CHECKS}
    write_files(tmp_path / "course", one_exercise(RIGHT, CHECKS) | files)
    assert run_grader("release", "handout", "--course", "course", cwd=tmp_path).returncode == 0
    for body, code in (("return min(xs)", 0), ("return sorted(xs)[0]", 1)):
        write_files(tmp_path, {"handout/exercises/work.py": with_low("", body)})
        done = run_grader("check", "work", cwd=tmp_path / "handout")
        assert (done.returncode, "`sorted` at line 2" in done.stdout) == (code, bool(code))
    write_files(tmp_path, {"course/exercises/course.yaml": MANIFEST.replace("numpy.", "np.")})
    done = run_grader("verify", cwd=tmp_path / "course")
    assert (done.returncode, "'np.linalg' cannot be forbidden" in done.stderr) == (2, True)
