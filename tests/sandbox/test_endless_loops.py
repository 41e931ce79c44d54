"""The proof that a loop is endless, with a look at the loop's very first turn."""

import ast
import sys
from types import SimpleNamespace

import pytest

from grader.sandbox.importer import remember_source
from grader.sandbox.worker.endless import LoopProver

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")

FILE = f"{__name__.replace('.', '/')}.py"  # to which the programs' classes seem to belong


@pytest.fixture(autouse=True)
def no_other_threads(monkeypatch):
    """The prover gives up beside any thread, and other tests leave some."""
    monkeypatch.setattr("grader.sandbox.worker.endless._thread", SimpleNamespace(_count=lambda: 0))


class Proved(BaseException):
    pass


def is_proved_endless(source):
    def report(frame):
        raise Proved

    def look_once(frame, event, _):
        if frame.f_code.co_filename != "work.py":
            return None
        if frame.f_lineno != first_line:
            return look_once
        sys.settrace(None)
        LoopProver(lambda: {"work.py", FILE}, report).watch(frame)
        return frame.f_trace

    first_line = next(node.lineno for node in ast.walk(ast.parse(source)) if isinstance(node, ast.While))
    remember_source("work.py", source)
    before = sys.gettrace()
    sys.settrace(look_once)
    try:
        exec(compile(source, "work.py", "exec"), {"__name__": __name__})
    except Proved:
        return True
    finally:
        sys.settrace(before)
    return False


ENDING = {
    "a list of its own class": "class Stack(list): pass\nitems = Stack(range(9))\nwhile items:\n    items.pop()",
    "a dict of its own class": "class Bag(dict): pass\nbag = Bag(n=9)\nwhile bag['n']:\n    bag['n'] -= 1",
    "a set that pops in turn": "todo = set(range(6))\nwhile todo.pop() != 5:\n    todo |= {0, 1, 2, 3, 4}",
    "such a set in a function": (
        "s = set(range(6))\ndef turn():\n    s.add(job := s.pop())\n    return job\nwhile turn() != 5:\n    pass"
    ),
    "a private name": "class C:\n    def f(self, __i):\n        while __i < 9:\n            __i += 1\nC().f(0)",
    "a counter that a function reads": "n = 1\ndef big(): return n > 9\nwhile n > 0:\n    n += 1\n    if big(): break",
    "a tally under another name": "a = b = []\nwhile len(b) < 9:\n    a.append(1)",
    "a counter that turns back": "n, step = 1, 4\nwhile n > 0:\n    n += step\n    step -= 1",
}
ENDLESS = {
    "nothing changes": "i, total = 0, 0\nwhile i < 9:\n    total += i",
    "past its bound": "n = 5\nwhile n != 0:\n    n -= 2",
    "with a set": "seen = set()\nwhile len(seen) < 2:\n    seen.add(1)",
    "with a stack": "stack = [1]\nwhile stack:\n    stack.append(stack.pop())",
    "with classes": "class A: pass\nclass B(A): pass\nb = B()\nb.next = b\nwhile b:\n    b = b.next",
}


@pytest.mark.parametrize("name", ENDING)
def test_a_loop_that_ends_is_left_alone(name):
    assert not is_proved_endless(ENDING[name])


@pytest.mark.parametrize("name", ENDLESS)
def test_an_endless_one_is_stopped(name):
    assert is_proved_endless(ENDLESS[name])
