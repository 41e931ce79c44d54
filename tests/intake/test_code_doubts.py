"""An ordinary bug in tidy work is final, whatever the course's own files have in them."""

import pytest

from grader.course.load import load_course
from grader.intake.code_doubts import modules_used
from grader.intake.discovery import discover
from grader.intake.notebooks import read_notebook, read_python
from grader.intake.other_machines import machine_doubts
from grader.intake.select_files import read
from tests.intake.support import HANDOUT, SOLUTIONS, notebook
from tests.support import write_files

STUB, BUG = "def turn(x):\n    raise NotImplementedError\n", "def turn(x):\n    return x\n"
GRID = "def cells(n):\n    return [*range(n)]\n"
OVERLOADS = "@overload\ndef size(x: int): ...\n@overload\ndef size(x: str): ...\ndef size(x):\n    return 1\n"
BOX = "class Box:\n    def get_x(self):\n        return 1\n"
METHOD = "class Box:\n    def turn(self):\n        {}\n"
MAIN = "def main():\n    lines = []\n    raise NotImplementedError\nif __name__ == '__main__':\n    print(main())\n"


@pytest.fixture
def graded(tmp_path):
    def graded(stub, code, files=(), provided=("grid.py",)):
        settings = f"title: T\nexercises: {{work: {{points: 1}}}}\nprovided: {[*provided]}\ndata: [sales.csv]\n"
        given = {"course.yaml": settings, "work.py": stub, "sales.csv": "a\n", **dict.fromkeys(provided, GRID)}
        course = {f"exercises/{name}": text for name, text in given.items()}
        course["solutions/work.py"] = stub.replace("raise NotImplementedError", "pass")
        course["solutions/checks/test_work.py"] = "def test_it(student): ...\n"
        course = load_course(write_files(tmp_path / "course", course))
        folder = write_files(tmp_path / "ada", {"work.py": code, **dict(files)})
        return read(discover([folder], course).sources[0], course)

    return graded


ORDINARY = {
    "overloads in the stub": (OVERLOADS + STUB, OVERLOADS + BUG),
    "a method named like a given one": (STUB + BOX, f"{BUG}{BOX}    def set_x(self, x):\n        self.x = x\n"),
    "a method named as a function is": (STUB + METHOD.format("pass"), STUB + METHOD.format("return 1")),
    "a path in a docstring": (STUB, f'"""Reads "../data/sales.csv"."""\n{BUG}'),
    "a path in a comment": (STUB, f'# open("C:/sales.csv")\n{BUG}'),
    "a formula in a docstring": (STUB, f"'''\ntime = distance / speed\n'''\nimport time\n{BUG}"),
    "a default that the course sets": (f"getcontext().prec = 9\n{STUB}", f"getcontext().prec = 9  # given\n{BUG}"),
    "a default in a docstring": (STUB, f'"""See set_default_dtype."""\n{BUG}'),
    "cells in the stub": ("# %%\nraise NotImplementedError\n", "# %%\nprint(1)\n"),
    "a print in the stub": (MAIN, f"{BUG}\n{MAIN}"),
    "an input that is not kept": ("raise NotImplementedError\n", 'input("Enter your name: ")\nprint(name)\n'),
}


@pytest.mark.parametrize("case", ORDINARY)
def test_ordinary_work_is_in_no_doubt(graded, case):
    work = graded(*ORDINARY[case])
    assert (work.doubts, work.held) == ({}, {})


@pytest.mark.parametrize(
    ("copy", "is_held"),
    [
        ("def cells(n):\n    total = [*range(n)]\n    return total\n", False),  # as it was first handed out
        (f"{GRID}total = 3\n", True),
        (f"{GRID}def total(): ...\n", True),
        ("def cells(n, total=0): ...\n", True),
        (f"{GRID}class Box:\n    def __init__(self):\n        self.total = 0\n", True),
    ],
)
def test_only_what_a_copy_of_a_provided_module_offers_counts(graded, copy, is_held):
    work = graded(STUB, "from grid import *\ndef turn(x):\n    return total\n", {"grid.py": copy})
    assert any(doubt.is_rival for doubt in work.doubts.values()) == is_held


def test_a_drawn_number_in_the_handouts_quiz_is_no_remark(tmp_path):
    quiz = "title: Basics\nquestions:\n  - id: kept\n    type: short\n    ask: Is x <= {n} kept\n    answer: a\n"
    course = load_course(write_files(tmp_path / "course", HANDOUT | SOLUTIONS | {"quizzes/basics.yaml": quiz}))
    handed_out = quiz.replace("{n}", "7").replace("    answer: a\n", "")
    folder = write_files(tmp_path / "ada", HANDOUT | {"quizzes/basics.yaml": handed_out})
    work = read(discover([folder], course).sources[0], course)
    assert (work.doubts, work.held) == ({}, {})


def test_a_class_in_a_provided_package_is_not_taken_for_its_module(graded):
    code = f"from shop import Cart\n{BUG}"
    assert graded(STUB, code, provided=("shop/__init__.py", "shop/cart.py")).code["work"] == code


@pytest.mark.parametrize(
    ("init", "line", "respelt"),
    [("class Grid: ...\n", "from mine import Grid", None), ("", "from mine import grid", "import grid as grid")],
)
def test_nor_is_one_in_the_students_package(graded, init, line, respelt):
    work = graded(STUB, f"{line}\n{BUG}", {"mine/__init__.py": init})
    assert work.code["work"] == f"{respelt or line}\n{BUG}"


@pytest.mark.parametrize(
    "code",
    ['"""\n>>> turn(1)\n-1\n"""\ndef turn(x)\n    return x\n', "done = !done\n"],
)
def test_an_ordinary_fault_is_not_put_down_to_the_machine(code):
    assert not [*machine_doubts("work.py", code, "", None)]


def test_an_exported_magic_keeps_its_strings():
    code = r"""text = "a\n" + 'b'"""
    assert read_python(f"get_ipython().run_line_magic('time', {code!r})") == code


def test_long_lines_and_chains_are_read(graded):
    """Each of these would take many minutes if its time grew as the square of its size."""
    size = 300_000
    assert read_python(code := f"# magic\n{' ' * size}x") == code
    assert not read_notebook(notebook(f"%%writefile {'a/' * size} x")).written
    assert not graded(STUB, f"{BUG}from a import {' ' * size}x\nlist = 1\n {'type(' * (size // 5)}").held
    chain = {f"m{at}": f"import m{at + 1}" for at in range(20_000)}
    assert modules_used("work", "import m0", chain, chain) == chain.keys()
