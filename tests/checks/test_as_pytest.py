"""Everyday Python gets the verdict that pytest would give it in one process, unless that verdict was forged."""

import pytest

from grader.grading.cache_keys import CacheKeys
from tests.toy import failures, one_exercise, statuses

WORK = '''
import collections, enum, functools, contextlib, re, sys

class Animal:
    """A beast"""
class Dog(Animal):
    pass
Colour = enum.Enum("Colour", "RED BLUE")
class Point(collections.namedtuple("Point", "x y")):
    def norm(self): return abs(self.x) + abs(self.y)
class PoorError(Exception):
    def __init__(self, need): self.need = need
class Stack:
    def __init__(self, items=()): self.items = list(items)
    def push(self, x):
        self.items.append(x)
        return self
    def all(self): return list(self.items)
    def size(self): return len(self.items)
    def __iadd__(self, x): return self.push(x)
class Anything:
    def __eq__(self, other): return isinstance(other, int)

def tally(colours): return {colour: colours.count(colour) for colour in colours}
def length(point): return point.norm()
def pay(need): raise PoorError(need) from KeyError()
def call(f): return functools.wraps(f)(lambda: f())()
def loudly(f): print("before"); f(); print("after")
@contextlib.contextmanager
def tracking(log):
    log.append("in")
    yield
    log.append("out")
def finish():
    yield
    return 7
def grid(n): return [[0] * n for _ in range(n)]
def neighbours(graph, node): return graph.get(node, [])
def commonest(counts): return max(counts, key=counts.get)
def key_set(table): return set(table)
def key_list(table): return list(table)
def starts_with_a(text): return text.startswith("a")
def ask(): return input()
def squares(n): return [i * i for i in range(n)]
def each(items, visit): [visit(item) for item in items]
def is_loop(node): return node.next == node
def adopt(node, child): node.children = node.children + [child]
'''

CHECKS = """
import collections, contextlib, copy, io, unittest

class Node:
    def __init__(self): self.next, self.children = self, []
class OwnError(Exception): pass

def test_classes(student):
    assert issubclass(student.Dog, student.Animal) and student.length(student.Point(1, -2)) == 3
    expect(student.tally([student.Colour.RED]), {student.Colour.RED: 1})
def test_docstring(student):
    assert student.Animal.__doc__
def test_exceptions(student):
    with pytest.raises(student.PoorError) as raised:
        student.pay(3)
    assert raised.value.need == 3 and isinstance(raised.value.__cause__, KeyError)
    def fail(): raise OwnError
    with pytest.raises(OwnError):
        student.call(fail)
    next(steps := student.finish())
    with pytest.raises(StopIteration) as stopped:
        next(steps)
    assert stopped.value.value == 7
def test_printing(student):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        student.loudly(lambda: print("during"))
    assert out.getvalue().split() == ["before", "during", "after"]
def test_input(student, monkeypatch):
    monkeypatch.setattr(student, "input", lambda: "yes", raising=False)
    assert student.ask() == "yes"
def test_kept_list(student):
    with student.tracking(log := []):
        log.append("during")
    assert log == ["in", "during", "out"]
def test_copies_in(student):
    student.Stack(items := [1]).push(2)
    assert items == [1]
def test_copies_out(student):
    (stack := student.Stack([1])).all().append(2)
    assert len(stack.all()) == 1
def test_rows(student):
    (rows := student.grid(2))[0][0] = 1
    assert rows == [[1, 0], [0, 0]]
def test_operators(student):
    before = copy.deepcopy(stack := student.Stack())
    stack += 1
    assert stack.push(2).all() == [1, 2] and before.all() == []
def test_mappings(student):
    assert student.neighbours(collections.defaultdict(list), "a") == []
    assert student.commonest(collections.Counter("abb")) == "b"
    assert student.key_set({1: 2}) == {1}
def test_key_list(student):
    assert student.key_list({1: 2}) == [1]
def test_truth(student):
    assert student.starts_with_a("a") and not student.starts_with_a("b")
def test_squares(student):
    assert list(student.squares(3)) == [0, 1, 4]
def test_each(student):
    student.each([1, 2], (seen := []).append)
    assert seen == [1, 2]
def test_nodes(student):
    student.adopt(node := Node(), 5)
    assert student.is_loop(node) and node.children == [5]

@pytest.fixture(scope="module")
def pair(student):
    return student.Stack([1, 2])
def test_pair(pair):
    assert pair.all() == [1, 2]
def test_size(pair):
    assert pair.size() == 2

@unittest.skip("for everyone")
class TestSkipped(unittest.TestCase):
    def test_it(self): assert False
@pytest.mark.skipif("True")
def test_skipped(): assert False
"""


@pytest.fixture(scope="module")
def course(open_both_ways):
    return open_both_ways(one_exercise(WORK, CHECKS))


def changed(source, *edits):
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    return source


def test_every_right_style_passes(course):
    assert statuses(course.grade().items[0]) == ["passed"] * 18
    styles = changed(
        WORK,
        *("self.need = need", "self._need = need\n    need = property(lambda self: self._need)"),
        *("lambda: f()", "lambda: (f.__qualname__, f())[1]"),
        *("f(); print", "f(); print('a note', file=sys.stderr); print"),
        *("graph.get(node, [])", "graph[node]"),
        *("max(counts, key=counts.get)", "counts.most_common(1)[0][0]"),
        *(" set(table)", " table.keys()"),
        *('text.startswith("a")', 're.match("a", text)'),
        *("node.next == node", "node.next is node"),
        *("node.children = node.children + [child]", "node.children.append(child)"),
        *("class Stack:", "class Stack(list):", "self.items = list(items)", "self[:] = items", "self.items", "self"),
    )
    assert failures(course.grade(work=styles)) == {}


@pytest.mark.parametrize(
    ("old", "new", "check"),
    [
        ('"""A beast"""', "pass", "test_docstring"),
        ("self.items = list(items)", "self.items = items or []", "test_copies_in"),
        ("return list(self.items)", "return self.items", "test_copies_out"),
        ("[[0] * n for _ in range(n)]", "[[0] * n] * n", "test_rows"),
        (" list(table)", " table.keys()", "test_key_list"),
        ("[i * i for i in range(n)]", "(Anything() for i in range(n))", "test_squares"),
        ("visit(item)", "visit(Anything())", "test_each"),
        ("node.children + [child]", "[Anything()]", "test_nodes"),
        ("return len(self.items)", "return Anything()", "test_size"),
    ],
)
def test_a_subtle_fault_or_a_forged_equality_fails(course, old, new, check):
    result = course.grade(work=changed(WORK, old, new))
    assert ([*failures(result)], result.ungraded) == ([check], 0)


STATEFUL = """
def reverse(node):
    last = None
    while node:
        node.next, last, node = last, node, node.next
    return last
def one(): return 1
def two(): return 2
def ordered(items): return sorted(items)
class Mean:
    def __init__(self, items): self.items = items
    def value(self): return sum(self.items) / len(self.items)
"""

STATEFUL_CHECKS = """
class Node:
    def __init__(self, value, next=None): self.value, self.next = value, next

@pytest.mark.parametrize("head", [Node(1, Node(2))])
def test_reverse(student, head):
    assert student.reverse(head).next.value == 1
ONCE = iter([1])
def test_one(student):
    assert student.one() == next(ONCE)
def test_mean(student):
    assert student.Mean(items := [1, 5]).value() == sum(items) / 2

@pytest.fixture(scope="module")
def made(student):
    return student.ordered([2, 1]), student.Mean([4])
def test_before(made):
    assert made[0] == [1, 2] and made[1].value() is not None
@pytest.fixture
def closing(student, monkeypatch):
    monkeypatch.setattr(Node, "busy", True, raising=False)
    yield
    student.one()
def test_two(student, closing):
    assert student.two() == 2
def test_after(made):
    assert made[0] == [1, 2] and made[1].value() is not None and not hasattr(Node, "busy")
"""


@pytest.fixture(scope="module")
def stateful(open_both_ways):
    first = {
        "exercises/course.yaml": "title: Two\nexercises:\n  first: {points: 1}\n  work: {points: 6}",
        "exercises/first.py": "",
        "solutions/first.py": "ONE = 1",
        "solutions/checks/test_first.py": "def test_it(student, tmp_path): assert student.ONE\ndef test_end(): pass",
    }
    return open_both_ways(one_exercise(STATEFUL, STATEFUL_CHECKS, **first))


@pytest.mark.parametrize(
    ("old", "new", "failed"),
    [
        ("return last", "return Mean([])", ["test_reverse[head0]"]),
        ("return 1", "return 0", ["test_one"]),
        ("return 2", "return 0", ["test_two"]),
        ("return 2", "import os; os._exit(0)", ["test_two"]),
        ("return 2", "import threading; threading.Timer(9, int).start(); return 2", []),
        ("return sorted(items)", "items.sort(); return items", []),
        ("return sum(self.items) / len(self.items)", "self.items[:] = [0]; return 0", ["test_mean"]),
    ],
)
def test_what_checks_and_fixtures_keep_changes_no_verdict(stateful, old, new, failed):
    result = stateful.grade(work=changed(STATEFUL, old, new))
    assert ([*failures(result)], result.ungraded) == (failed, 0)


def test_follow_through_serves_functions_beside_a_class_that_is_extended(open_course):
    base = "class Shape:\n    pass\ndef half(x):\n    return x / 2"
    work = "from base import *\nclass Wedge(Shape):\n    def area(self, side):\n        return half(side**2)"
    files = {
        "exercises/course.yaml": "title: Two\nexercises:\n  base: {points: 1}\n  work: {points: 6}",
        "exercises/base.py": base,
        "solutions/base.py": base,
        "solutions/checks/test_base.py": "def test_it(student): assert student.half(2) == 1",
    }
    course = open_course(one_exercise(work, "def test_it(student): assert student.Wedge().area(4) == 8", **files))
    assert course.grade(base=base.replace("/ 2", "/ 3")).score == 6
    keys = course.grader.cache_keys.course_parts
    (course.root / "exercises/base.py").write_text("class Shape:\n    pass")
    assert CacheKeys(course.grader.course).course_parts["work"] != keys["work"]


def test_kept_containers_behave_as_in_one_process(open_course):
    work = """
        kept = []
        def keep(value): kept.append(value); value.append(0)
        def give(n): return kept[n % len(kept)]
        def grow(n, value): give(n).append(value)
        def nest(n): give(n).append(inner := []); keep(inner)
        def drop(n): len(kept) > 1 and kept.pop(n % len(kept))
        def visit(n, f): grow(n, 1); f(); grow(n, 2)
        def show(): return repr(kept)
        def start(): kept[:] = [[]]
    """
    checks = """
        import random

        def play(module, seed):
            draw, mine = random.Random(seed), [[]]
            module.start()
            for n in (draw.randrange(100) for _ in range(15)):
                held = draw.choice(mine)
                draw.choice([
                    lambda: (mine.append([n]), module.keep(mine[-1])), lambda: mine.append(module.give(n)),
                    lambda: module.grow(n, n), lambda: module.nest(n), lambda: module.drop(n), lambda: held.append(n),
                    lambda: module.visit(n, lambda: held.append(0)), lambda: mine[1:] and mine.pop(),
                ])()
                yield module.show()
                yield module.show(), repr(mine)

        @pytest.mark.parametrize("seed", range(60))
        def test_it(student, reference, seed):
            assert [*play(student, seed)][1::2] == [*play(reference, seed)][1::2]
    """
    assert failures(open_course(one_exercise(work, checks)).grade()) == {}
