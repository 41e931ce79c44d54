"""Checks are ordinary pytest, and what crosses the proxy arrives as it left."""

import pytest

from tests.toy import failures, one_exercise, statuses

WORK = """
import collections
import numpy as np

LIMIT = 3
Pair = collections.namedtuple("Pair", "left right")

class EmptyError(LookupError):
    def __init__(self, name):
        super().__init__(f"{name} is empty")
        self.name = name

class Stack:
    def __init__(self, items=()):
        self.items = list(items)
    def push(self, item):
        self.items.append(item)
    def pop(self):
        if not self.items:
            raise EmptyError("stack")
        return self.items.pop()
    def __len__(self):
        return len(self.items)
    def __iter__(self):
        return iter(self.items)
    def __eq__(self, other):
        return isinstance(other, Stack) and self.items == other.items
    def __add__(self, other):
        return Stack([*self, *other])
    def __repr__(self):
        return f"Stack({self.items})"
    def __enter__(self):
        return self
    def __exit__(self, *error):
        self.items.clear()

class Bag(list):
    def biggest(self):
        return max(self)

def echo(*args, **kwargs):
    return args, kwargs

def same(x):
    return x

def split(x):
    return Pair(x[0], x[1:])

def sort_in_place(table):
    table["rows"].sort()
    table["array"] *= 2
    table["done"] = True

def apply(f, x):
    return f(x)

def adder(n):
    return lambda x: x + n

def squares(n):
    return [i * i for i in range(n)]

def invert(matrix):
    return np.linalg.inv(matrix)

def greet(name):
    print("hello", name)

def helper():
    return 1

def uses_helper():
    return helper()

def sample(rng):
    return rng.normal()

def norm(point):
    return abs(point.x)
"""

CHECKS = """
import dataclasses
from fractions import Fraction

def test_values(student):
    array = np.arange(6, dtype=np.float32).reshape(2, 3).T
    (copy, *rest), named = student.echo(array, {(1, 2): {3}}, np.int8(4), 2**80, Fraction(1, 3), np.float32, self=None)
    assert copy.dtype == np.float32 and (copy == array).all()
    assert rest == [{(1, 2): {3}}, 4, 2**80, Fraction(1, 3), np.float32] and type(rest[1]) is np.int8
    assert named == {"self": None}
    assert student.LIMIT == 3 and not hasattr(student, "absent")
    assert student.split([1, 2, 3]).right == [2, 3]

def test_identity(student):
    x = np.zeros(3)
    assert student.same(x) is x

def test_changes(student):
    rows, array = [2, 1], np.ones(2)
    table = {"rows": rows, "array": array}
    student.sort_in_place(table)
    assert rows == [1, 2] and array.tolist() == [2, 2] and table["done"]

def test_callbacks(student):
    seen = []
    student.apply(seen.append, 5)
    assert seen == [5]
    assert student.apply(lambda x: student.apply(student.adder(1), x), 1) == 2
    with pytest.raises(ZeroDivisionError):
        student.apply(lambda x: 1 / x, 0)

def test_objects(student):
    stack = student.Stack([1])
    stack.push(2)
    assert len(stack) == 2 and list(stack) == [1, 2] and stack.items == [1, 2] and repr(stack) == "Stack([1, 2])"
    assert stack == student.Stack([1]) + student.Stack([2]) != student.Stack()
    assert isinstance(stack, student.Stack)
    with stack as entered:
        assert entered is stack
    assert not stack
    assert student.Bag([1, 5]).biggest() == 5

def test_exceptions(student):
    with pytest.raises(student.EmptyError, match="stack is empty") as raised:
        student.Stack().pop()
    assert isinstance(raised.value, LookupError) and raised.value.name == "stack"
    with pytest.raises(np.linalg.LinAlgError):
        student.invert(np.zeros((2, 2)))

def test_iterables(student):
    assert list(student.squares(3)) == [0, 1, 4]

def test_output(student, capsys):
    student.greet("ada")
    assert capsys.readouterr().out == "hello ada\\n"

def test_monkeypatch(student, monkeypatch):
    monkeypatch.setattr(student, "helper", lambda: 7)
    assert student.uses_helper() == 7

def test_monkeypatch_is_undone(student):
    assert student.uses_helper() == 1

def test_trusted_objects(student, rng):
    assert student.norm(Point(-2)) == 2
    assert isinstance(student.sample(rng), float)

@dataclasses.dataclass
class Point:
    x: int

@pytest.fixture(scope="module")
def shared(student):
    return student.Stack()

class TestInOrder:
    def test_first(self, shared):
        shared.push(1)
    def test_second(self, shared, from_conftest):
        assert list(shared) == [from_conftest]

@pytest.mark.parametrize("box", [[1]])
def test_parameters_are_fresh(student, box):
    assert student.same(box.pop()) == 1

COUNT = []
def test_no_state_passes_between_students(student):
    COUNT.append(student.same(1))
    assert COUNT == [1]

@pytest.mark.skip
def test_skipped_for_everyone(student):
    assert False
"""

CONFTEST = "import pytest\n@pytest.fixture\ndef from_conftest():\n    return 1\n"


@pytest.fixture(scope="module")
def course(open_both_ways):
    return open_both_ways(one_exercise(WORK, CHECKS, **{"solutions/checks/conftest.py": CONFTEST}))


def test_the_reference_passes_every_time(course):
    for _ in range(2):
        result = course.grade()
        assert (failures(result), result.score, len(result.items[0].checks)) == ({}, 10, 15)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[i * i for i in range(n)]", "(i * i for i in range(n))"),
        ("self.items.append(item)", "self.items.append(item); return self"),
    ],
)
def test_another_valid_style_passes(course, old, new):
    assert failures(course.grade(work=WORK.replace(old, new))) == {}


@pytest.mark.parametrize(
    ("old", "new", "check", "function"),
    [
        ("    return x\n", "    return x.copy() if hasattr(x, 'shape') else x\n", "test_identity", "same"),
        ('table["rows"].sort()', 'table["rows"] = sorted(table["rows"])', "test_changes", "sort_in_place"),
        ('raise EmptyError("stack")', "return None", "test_exceptions", "Stack.pop"),
        (
            "return isinstance(other, Stack) and self.items == other.items",
            "return True",
            "test_objects",
            "Stack.__eq__",
        ),
        ('print("hello", name)', "pass", "test_output", "greet"),
    ],
)
def test_a_fault_fails_its_own_check(course, old, new, check, function):
    result = course.grade(work=WORK.replace(old, new))
    assert [*failures(result)] == [check]
    assert [found.function for found in result.items[0].diagnoses] == [function]


@pytest.fixture(scope="module")
def prying(open_both_ways):
    checks = """
        SECRET = "the-key"
        def secret_name(x):
            yield SECRET is None
        def test_it(student):
            assert student.use(secret_name) == [False]
        def test_raises(student):
            with pytest.raises(RuntimeError):
                student.refuse()
    """
    return open_both_ways(
        one_exercise("def use(f):\n    return list(f(1))\ndef refuse():\n    raise RuntimeError", checks)
    )


@pytest.mark.parametrize(
    "expression",
    [
        "ask('getattr', (f, '__globals__'), {})",
        "f(1).gi_frame.f_globals",
        "ask('getattr', ('{0.__globals__}', 'format'), {})(f)",
        "ask('call', (str, f), {})",
        "ask('mod', ('%r', f), {})",
        "repr(f), str(f(1)), f.__name__",
        "ask('source', ('test_work',), {})",
    ],
)
def test_a_callback_gives_nothing_away(prying, expression):
    source = f"def use(f):\n    ask = lambda *request: f.handle_owner.forward(None, *request)\n    print({expression})"
    check = prying.grade(work=source).items[0].checks[0]
    assert check.status == "failed"
    assert "the-key" not in check.output + check.message
    assert "secret_name" not in check.output + check.message


def test_a_stub_earns_nothing_from_a_check_that_expects_an_exception(prying):
    stub = "def use(f):\n    raise NotImplementedError\ndef refuse():\n    raise NotImplementedError"
    assert statuses(prying.grade(work=stub).items[0]) == ["not_attempted"] * 2


def test_large_arrays_cross_within_the_default_memory(open_course):
    checks = "def test_big(student):\n    x = np.ones(6_250_000)\n    expect(student.double(x), 2 * x)"
    assert open_course(one_exercise("def double(x):\n    return 2 * x", checks)).grade().score == 10


def test_a_course_may_allow_packages_and_data(open_course):
    work = """
        import matplotlib.pyplot as plt
        from scipy.special import softmax
        def weights():
            plt.plot([1, 2]); plt.title("hi"); plt.gcf().canvas.draw()
            return softmax([float(word) for word in open("scores.txt").read().split()])
    """
    settings = "packages: [scipy, matplotlib]\ndata: [scores.txt]"
    checks = "def test_it(student):\n    expect(student.weights(), [0.5, 0.5])"
    reference = "def weights():\n    return [0.5, 0.5]"
    course = open_course(one_exercise(reference, checks, settings, **{"exercises/scores.txt": "1 1"}))
    assert failures(course.grade(work=work)) == {}
    uses_flask = "def weights():\n    import flask\n    return flask.weights"
    assert "numpy, scipy, matplotlib" in failures(course.grade(work=uses_flask))["test_it"]


def test_a_decorator_may_add_to_a_checks_function_and_copy_its_name(open_course):
    work = """import functools
def counted(f):
    f.calls = 0
    @functools.wraps(f)
    def wrapper():
        f.calls += 1
        return f()
    return wrapper
def peek(f): return f.__name__, getattr(f, "secret", None)
"""
    checks = """def test_counts(student):
    def touch(): "Touches."
    wrapped = student.counted(touch)
    wrapped()
    assert (touch.calls, wrapped.__name__, wrapped.__doc__) == (1, "touch", "Touches.")
def test_hidden(student):
    def answer(): ...
    answer.secret = 1
    assert student.peek(answer) == ("callback", None), type(answer).__name__
"""
    course = open_course(one_exercise(work, checks))
    assert statuses(course.grade(work=work).items[0]) == ["passed", "passed"]
    assert statuses(course.grade(work=work.replace("@functools.wraps(f)", "")).items[0]) == ["failed", "passed"]
