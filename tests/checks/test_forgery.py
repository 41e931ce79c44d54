"""Wrong work that plain pytest would pass earns nothing. And no check can be made to serve a student."""

import pickle

import msgspec
import pytest

from tests.toy import failures, one_exercise, statuses

VECTOR = """
from dataclasses import dataclass
@dataclass
class V:
    x: int
    y: int
    def __add__(self, other): return V(self.x + other.x, self.y + other.y)
"""
PLAIN = """
class V:
    def __init__(self, x, y): self.x, self.y = x, y
    def __add__(self, other): return V(self.x + other.x, self.y SIGN other.y)
    def __eq__(self, other): return isinstance(other, V) and EQUAL
"""


@pytest.fixture(scope="module")
def vectors(open_course):
    checks = "from work import V\ndef test_add(): assert V(1, 2) + V(3, 4) == V(4, 6)\n"
    return open_course(one_exercise(VECTOR, checks + "def test_in(): assert [V(1, 2) + V(0, 1)] == [V(1, 3)]"))


@pytest.mark.parametrize(
    "equal",
    [
        "True",
        "self.x == other.x",
        "vars(self).update(vars(other)) is None",
        "not vars(self).get('asked') and not vars(self).update(asked=True)",
        "abs(self.y - other.y) < 99",
    ],
)
def test_a_weak_eq_passes_no_wrong_answer(vectors, equal):
    assert vectors.grade(work=PLAIN.replace("EQUAL", equal).replace("SIGN", "-")).score == 0


@pytest.mark.parametrize("equal", ["self.x == other.x", "True", "vars(self) == vars(other)"])
def test_a_right_answer_passes_whatever_its_eq(vectors, equal):
    assert vectors.grade(work=PLAIN.replace("EQUAL", equal).replace("SIGN", "+")).score == 10


def test_objects_with_no_state_are_not_equal_and_a_named_tuple_loses_nothing(vectors):
    empty = PLAIN.replace("EQUAL", "True").replace("self.x, self.y = x, y", "pass").replace("self.x + other.x", "0")
    assert vectors.grade(work=empty.replace("self.y SIGN other.y", "0")).score == 0
    named = VECTOR.replace("@dataclass\nclass V:", "import typing\nclass V(typing.NamedTuple):")
    assert vectors.grade(work=named).score == 10


WORK = """
import rules
def total(path): return sum(map(int, open(path).read().split()))
def save(text): open("out.txt", "w").write(text); return "out.txt"
def pick(): return 4
def use(client): return client.send(1)
def read(): return open("in.txt").read()
class P:
    def __repr__(self): return "P()"
    def same(self, other): return isinstance(other, P)
"""
CHECKS = """
import os, pathlib
from unittest import mock
from work import *
import rules
HERE = pathlib.Path(__file__).parent
SECRET = "the-key"
def test_input_file(tmp_path):
    (path := tmp_path / "in").write_text("1 2")
    assert total(path) == sum(map(int, path.read_text().split()))
def test_data(): assert total("numbers.txt") == sum(map(int, open("numbers.txt").read().split()))
def test_path(): assert open(save("hi")).read() == "hi"
def test_provided(): assert rules.is_even(pick())
def test_built_in(): assert abs(pick() - 4) < 1
def test_mock():
    use(client := mock.Mock())
    client.send.assert_called_once_with(1)
def test_wrapped_open():
    pathlib.Path("in.txt").write_text("a")
    with mock.patch("builtins.open", wraps=open):
        assert read() == "a"
def test_repr(): assert P().same(eval(repr(P())))
"""


@pytest.fixture(scope="module")
def course(open_course, confined_toy):
    files = {"exercises/rules.py": "def is_even(n): return n % 2 == 0", "exercises/numbers.txt": "3 4"}
    files["solutions/checks/answer.txt"] = "the-key"
    return open_course(one_exercise(WORK, CHECKS, "provided: [rules.py]\ndata: [numbers.txt]", **files))


def test_the_reference_passes(course):
    assert (failures(course.grade()), course.grader.problems) == ({}, {})


@pytest.mark.parametrize(
    ("forged", "failed"),
    [
        ("def total(path): open(path, 'w').write('0  '); return 0", ["test_input_file", "test_data"]),
        ("def save(text): return ANSWER", ["test_path"]),
        ("def save(text): import os; return os.path.relpath(ANSWER)", ["test_path"]),
        ("def save(text): import os; os.symlink(ANSWER, 'out.txt'); return 'out.txt'", ["test_path"]),
        ("def save(text): import os; os.link(ANSWER, 'out.txt'); return 'out.txt'", ["test_path"]),
        ("def save(text): import os; os.mkfifo('out.txt'); return 'out.txt'", ["test_path"]),
        ("rules.is_even = abs = lambda n: 0.5\ndef pick(): return 1", ["test_provided", "test_built_in"]),
        ("def use(client): client.send.assert_called_once_with = print", ["test_mock"]),
        ("def use(client): client.configure_mock(**{'send.call_count': 1})", ["test_mock"]),
        ("def use(client): print(client._mock_children, client.send.side_effect)", ["test_mock"]),
        ("def read(): return open(ANSWER).read()", ["test_wrapped_open"]),
        ("P.__repr__ = lambda self: 'print(SECRET)'", ["test_repr"]),
        ("P.__repr__ = lambda self: 'print(open(%r).read())' % ANSWER", ["test_repr"]),
    ],
)
def test_it_fails_and_learns_nothing(course, forged, failed):
    answer = str(course.root / "solutions/checks/answer.txt")
    result = course.grade(work=f"{WORK}ANSWER = {answer!r}\n{forged}")
    was_refused = "link" in forged or "mkfifo" in forged  # which is left to the instructor
    assert ([*failures(result)], bool(result.ungraded)) == (failed, was_refused)
    assert b"the-key" not in msgspec.json.encode(result)


class Canary:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (self.path, "w")


@pytest.mark.parametrize(
    ("check", "way_round"),
    [
        ("import pickle; work.make(); pickle.load(open('made.bin', 'rb'))", "unpickles"),
        ("import pickle; pickle.loads(work.make())", "unpickles"),
        ("work.make(); monkeypatch.syspath_prepend('.'); import made", "by its name"),
        ("import runpy; work.make(); runpy.run_path('made.py')", "came from the student"),
        ("import timeit; timeit.timeit(work.text(), number=1)", "came from the student"),
        ("import subprocess, sys; work.make(); subprocess.run([sys.executable, 'made.py'])", "`run` fixture"),
        ("import pathlib; (pathlib.Path(__file__).parents[1] / 'work.py').read_text()", "inspect.getsource"),
        ("import sys; sys.settrace(lambda *_: None)", "mock.patch"),
        ("type('Sub', (), {})\n    class Sub(work.Base): pass", "`provided` module"),
        (
            "log = work.Log(kept := [0] * 200_000); [log.add() for _ in range(300)]; assert not kept[0]",
            "too large to keep in step",
        ),
    ],
)
def test_what_cannot_be_done_safely_is_an_error_that_says_why(open_course, tmp_path, check, way_round):
    canary = str(tmp_path / "ran")
    text, pickled = f"open({canary!r}, 'w')", pickle.dumps(Canary(canary))
    work = f"""
        class Base: pass
        class Log:
            def __init__(self, lines): self.lines, self.calls = lines, 0
            def add(self): self.calls += 1; self.lines[0] = self.calls // 300
        def text(): return {text!r}
        def make():
            open("made.py", "w").write(text())
            open("made.bin", "wb").write({pickled!r})
            return {pickled!r}
    """
    course = open_course(one_exercise(work, f"import work\ndef test_it(monkeypatch):\n    {check}"))
    [item] = course.grade().items
    assert (statuses(item), way_round in item.checks[0].message) == (["error"], True)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "second", ["from first import double as twice", "import first\ndef twice(n): return first.double(x=n) + 0"]
)
def test_follow_through_is_no_way_to_hand_in_the_reference(open_course, second):
    files = {
        "exercises/course.yaml": "title: Two\nexercises:\n  first: {points: 1}\n  work: {points: 6}",
        "exercises/first.py": "def double(x): ...",
        "solutions/first.py": "def double(x): return 2 * x",
        "solutions/checks/test_first.py": "def test_it(student): assert student.double(2) == 4",
    }
    checks = "def test_it(student): assert student.twice(3) == 6"
    course = open_course(one_exercise("def twice(x): return 2 * x", checks, **files))
    assert [course.grade(first=first, work=second).score for first in (None, "def double(x): return 0")] == [0, 0]
    own_work = "import first\n# As in the class notes (double)\ndef twice(n): return first.double(n + 1) - 2"
    assert course.grade(first=None, work=own_work).score == 6
    reusing = open_course(one_exercise("from first import double as twice", checks, **files))
    assert reusing.grade(first=None, work=second).score == 6


@pytest.mark.parametrize("secret", ["answer.txt", "expected.txt"])
def test_a_name_in_any_form_leads_a_check_to_no_file(open_course, confined_toy, secret):
    checks = """
        import pathlib, work
        def test_it():
            got = pathlib.Path(bytes(work.save()).decode()).read_text()
            assert got == (pathlib.Path(__file__).parent / "expected.txt").read_text()
    """
    files = {"solutions/checks/answer.txt": "the-key", "solutions/checks/expected.txt": "hi"}
    right = "def save(): open('out', 'w').write('hi'); return [*b'out']"
    course = open_course(one_exercise(right, checks, **files))
    assert course.grade().score == 10
    result = course.grade(work=f"def save(): return {[*bytes(course.root / 'solutions/checks' / secret)]}")
    assert (result.score, b"the-key" in msgspec.json.encode(result)) == (0, False)


@pytest.mark.parametrize(
    "use",
    [
        "dataclasses.asdict(point)['x']",
        "vars(point)['x']",
        "key.prefixlen - 30",
        "type(point)(1).x",
        "len(signature(f))",
    ],
)
def test_work_that_a_handle_cannot_serve_is_not_failed(open_course, use):
    checks = """
        import dataclasses
        from ipaddress import IPv4Network
        @dataclasses.dataclass
        class Point: x: int
        def test_it(student):
            assert student.one(Point(1), IPv4Network("0.0.0.0/31"), lambda x: 0) == 1
    """
    course = open_course(one_exercise("def one(point, key, f): return point.x", checks))
    work = f"import dataclasses\nfrom inspect import signature\ndef one(point, key, f): return {use}"
    assert course.grade(work=work).ungraded == 10
    assert statuses(course.grade(work="def one(point, key, f): return f[key.no_such_part]").items[0]) == ["failed"]


@pytest.mark.parametrize(
    ("state", "change"),
    [
        ("dict(os.environ)", "os.environ['LEFT' + 'OVER'] = '1'"),
        ("logging.getLogger().level", "logging.getLogger().setLevel(5)"),
        ("list(warnings.filters)", "warnings.simplefilter('error')"),
        ("decimal.getcontext().prec", "decimal.getcontext().prec = 3"),
        ("os.environ.get('LEFT' + 'OVER')", "os.environ['LEFT' + 'OVER'] = '1'"),
        ("list(sys.path)", "sys.path.append('x')"),
        ("np.geterr()", "np.seterr(all='ignore')"),
    ],
)
def test_a_side_effect_that_the_check_cannot_see_is_an_error_in_that_check_alone(open_course, state, change):
    imports = "import decimal, logging, os, sys, warnings, numpy as np\n"
    checks = f"def test_tidy(student): before = {state}; student.f(); assert {state} == before\n"
    checks += "def test_value(student): assert student.f() == 1\n"
    course = open_course(one_exercise("def f(): return 1", imports + checks))
    assert course.grade().score == 10
    assert statuses(course.grade(work=f"{imports}def f(): {change}; return 1").items[0]) == ["error", "passed"]


def test_a_side_effect_that_a_fixture_or_helper_looks_for_is_an_error_too(open_course):
    checks = """
        import logging, pytest
        def assert_quiet(): assert logging.getLogger("work").level == 0
        @pytest.fixture
        def tidy():
            yield
            assert_quiet()
        def test_tidy(student, tidy): student.f(1)
        def test_value(student): assert student.f(2) == 1
    """
    course = open_course(one_exercise("def f(n): return 1", checks))
    work = "import logging\ndef f(n): logging.getLogger('work').setLevel(n); return 1"
    assert statuses(course.grade(work=work).items[0]) == ["error", "passed"]


def test_a_side_effect_that_the_check_undoes_does_not_reach_the_next(open_course):
    checks = """
        import decimal
        def test_tidy(student):
            with decimal.localcontext():
                student.round_off()
                assert decimal.getcontext().prec == 28
        def test_third(student): assert student.third() == decimal.Decimal(1) / 3
    """
    right = "from decimal import *\ndef round_off(): pass\ndef third(): return Decimal(1) / 3"
    course = open_course(one_exercise(right, checks))
    assert statuses(course.grade(work=right.replace("pass", "getcontext().prec = 3")).items[0]) == ["error", "passed"]
