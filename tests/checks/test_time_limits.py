"""A score depends on the work alone: not on the order of the checks, the machine's load, or chance."""

import sys
from itertools import permutations

import pytest

from tests.toy import failures, one_exercise

BUSY = """
import time
def f(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass
    return 1
"""


def timed_course(open_course, times, exercise_seconds):
    checks = f"@pytest.mark.parametrize('n', {times})\ndef test_it(student, n): assert student.f(n) == 1"
    limits = f"limits: {{cpu_seconds: 0.6, exercise_seconds: {exercise_seconds}}}"
    return open_course(one_exercise("def f(n): return 1", checks, limits))


@pytest.mark.parametrize("times", [*permutations((99, 0.35))])
@pytest.mark.parametrize(("exercise_seconds", "failed"), [(1.2, {99}), (0.4, {99, 0.35})])
def test_slow_checks_share_the_time_in_any_order(open_course, times, exercise_seconds, failed):
    result = timed_course(open_course, [*times, 0, 0.001], exercise_seconds).grade(work=BUSY)
    assert {*failures(result)} == {f"test_it[{seconds}]" for seconds in failed}


def test_slow_work_loses_nothing_unless_something_hangs(open_course):
    assert failures(timed_course(open_course, [0.2, 0.21, 0.22], 0.1).grade(work=BUSY)) == {}


@pytest.fixture(scope="module")
def looping(open_course):
    return open_course(one_exercise("def f(xs): return 1", "def test_it(student): assert student.f([1, 2, 3]) == 1"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize(
    "body",
    [
        "i = total = 0\n    while i < len(xs):\n        total += xs[i]",
        "out = []\n    while xs:\n        if xs[0] > 1:\n            xs.pop(0)\n        out.append(xs[0])",
        "while xs:\n        for x in xs:\n            if x > 3:\n                xs.remove(x)",
        "i = total = 0\n    while i < len(xs):\n        total += np.sqrt(xs[i])",
        "n = 1\n    while n != 0:\n        n = step(n)",
        "n, total = 7, 0\n    while n != 0:\n        total += n * n\n        n -= 2",
        "i = 0\n    while xs and len(xs) > i:\n        print(i)\n        i = i - 0.5",
        "n = -1\n    while n: n -= xs[0]",
        "x = np.zeros(2)\n    for _ in xs:\n        while x.sum() < 1:\n            x = np.sqrt(x)",
    ],
)
def test_a_loop_that_repeats_itself_is_stopped_at_once(looping, body):
    source = f"import numpy as np\ndef step(n): return n % 3 + 1\ndef f(xs):\n    {body}"
    assert "never ends" in failures(looping.grade(work=source))["test_it"]


@pytest.mark.parametrize(
    "body",
    [
        "end = time.process_time() + 0.2\n    while time.process_time() < end: pass",
        "n = 0\n    while n < 2_000_000: n += 1",
        "n = 3_000_001\n    while n != 1: n -= 2",
        "n = 1\n    while n > 0:\n        n += 1\n        if n > 2_000_000: break",
        "n = total = 1\n    while n > 0 and total < 10**12:\n        n += 1\n        total += n",
        "n, by = 1, 700_000\n    while n > 0:\n        n += by\n        by -= 1",
        "n, bound = 10**6, 0\n    while n > bound:\n        n += 1\n        bound += 2",
        "n, sink = 1, Sink()\n    while n > 0 and sink.is_open:\n        n += 1\n        sink += n",
        "while tick(): pass",
        pytest.param(
            "import signal\n    signal.signal(signal.SIGALRM, lambda *_: xs.clear())\n"
            "    signal.setitimer(signal.ITIMER_REAL, 0.3)\n    while xs: pass",
            marks=pytest.mark.skipif(sys.platform == "win32", reason="needs signals"),
        ),
        "steps = iter(range(3_000_000))\n    while next(steps, None) is not None: pass",
        "seen = alias = []\n    while len(alias) < 1_000_000: seen.append(0)",
        "for _ in range(600_000):\n        n = 0\n        while n < 2: n += 1",
        "while np.random.randint(300_000): pass",
        "counter = Counter()\n    while counter.more(): pass",
    ],
)
def test_a_long_loop_that_ends_is_left_alone(looping, body):
    top = """
import time, numpy as np
ticks = 0
def tick():
    global ticks
    ticks += 1
    return ticks < 1_000_000
class Sink:
    is_open = True
    def __iadd__(self, n):
        self.is_open = n < 1_000_000
        return self
class Counter:
    n = 0
    def more(self):
        Counter.n += 1
        return Counter.n < 500_000
"""
    assert failures(looping.grade(work=f"{top}def f(xs):\n    {body}\n    return 1")) == {}


def test_unseeded_generators_repeat_in_any_order_and_with_any_comment(open_course):
    work = """
        import numpy as np, os, random, uuid
        def f(): return [np.random.default_rng().random(), random.Random().random(), os.urandom(4), uuid.uuid4().int]
    """
    one = "def test_{}(student): assert not student.f(), (student.f(), np.random.default_rng().random())\n"
    orders = [
        open_course(one_exercise("def f(): return []", "".join(map(one.format, names)))) for names in ("ab", "ba")
    ]
    found = [failures(orders[0].grade(work=work)), failures(orders[1].grade(work=work.rstrip() + "  # hm"))]
    assert found[0] == found[1]
    assert found[0]["test_a"] != found[0]["test_b"]


def test_a_course_without_a_seed_has_numbers_that_follow_from_its_secrets(open_course):
    checks = "def test_it(student, rng): assert student.f(), rng.random()"
    found = [
        failures(open_course(one_exercise(f"def f(): return {n}", checks)).grade(work="f = int")) for n in (1, 1, 2)
    ]
    assert found[0] == found[1] != found[2]


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize(
    ("helper", "loop", "line"),
    [
        ("while n % 9999: n += 1", "while n: n = helper(n) + 1", 5),
        ("n = sum(range(n, 9999))", "for _ in range(10**12): helper(1)", 5),
        ("n = sum(range(n, 9999)) * 0 + 1", "while n: n = helper(n)", 5),
        ("while n: n = n % 10**9 + 1", "while n < 9: n = helper(n)", 2),
    ],
)
def test_a_hang_names_the_loop_that_goes_on(open_course, helper, loop, line):
    checks = "def test_it(student): assert student.f(1) == 1"
    course = open_course(one_exercise("def f(n): return 1", checks, "limits: {cpu_seconds: 0.4}"))
    work = f"def helper(n):\n    {helper}\n    return n\ndef f(n):\n    {loop}"
    assert f"It was at line {line} " in failures(course.grade(work=work))["test_it"]
