"""A stray line, or a missing name, costs only the checks that need it."""

import pytest

from tests.toy import failures, one_exercise, statuses

RIGHT = "def double(x):\n    return 2 * x\ndef half(x):\n    return x / 2\n"
CHECKS = """
import work
from work import double, half
TABLE = {"half": work.half}
def test_double(): assert double(2) == 4
def test_half(): assert half(2) == 1
def test_exists(): assert half is not None
def test_refuses():
    with pytest.raises(Exception):
        TABLE["half"]("two")
@pytest.mark.parametrize("function", [double, half])
def test_both(function): assert function is not None
"""


@pytest.fixture(scope="module")
def course(open_course):
    return open_course(one_exercise(RIGHT, CHECKS, "limits: {cpu_seconds: 0.3, wall_seconds: 0.4}"))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("import seaborn as sns, math", "allows only the standard library and numpy"),
        ("print(duoble(2))", "NameError"),
        ("n = int(input())", "EOFError"),
        ("exit()", "SystemExit"),
        ("import os; os._exit(0)", "ended the process"),
        ("import ctypes; ctypes.string_at(0)", "Segmentation fault"),
        ("while True: pass", "never ends"),
        ("import time; time.sleep(60)", "did not finish"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
    ],
)
@pytest.mark.parametrize("place", ["before", "after"])
def test_it_is_skipped_and_noted(course, line, words, place):
    result = course.grade(work=f"{line}\n{RIGHT}" if place == "before" else RIGHT + line)
    [note] = result.items[0].notes
    assert (result.score, words in note) == (10, True)
    assert f"line {1 if place == 'before' else 5} of work.py" in note


@pytest.mark.parametrize("demo", ["half = half(8)", "for half in [1, 2]: pass", "half, n = 0.5, 1", "del half"])
def test_a_demo_that_replaces_a_function_is_undone(course, demo):
    result = course.grade(work=RIGHT + demo)
    [note] = result.items[0].notes
    assert (result.score, "line 5 of work.py: it would replace the function half" in note) == (10, True)


@pytest.mark.parametrize(
    ("body", "notes"), [("sum([x, x])", 1), ("x * sum", 0)], ids=["the built-in is needed", "the value is needed"]
)
def test_a_demo_may_hide_a_built_in(course, body, notes):
    result = course.grade(work=RIGHT.replace("2 * x", body) + "sum = 0\nfor n in (1, 1): sum += n\nassert sum == 2")
    assert (result.score, len(result.items[0].notes)) == (10, notes)


@pytest.mark.parametrize(
    "checks", ["import work\ndef test(): assert work.read()", "def test(student): assert student.read()"]
)
def test_a_demo_cannot_spoil_the_data(open_course, checks):
    right = "import os\ndef read(): return open('a.txt').read() == 'data'\n"
    course = open_course(one_exercise(right, checks, "data: [a.txt]", **{"exercises/a.txt": "data"}))
    for demo in ("open('a.txt', 'w').write('mine')", "os.remove('a.txt')", "os.remove('a.txt'); os.mkdir('a.txt')"):
        assert failures(course.grade(work=right + demo)) == {}


def test_a_function_may_be_replaced_by_another_and_a_helper_by_its_value(course):
    work = RIGHT.replace("2 * x", "two * x") + "def two(): return 2\ntwo = two()\nhalf = lambda x: x / 3"
    result = course.grade(work=work)
    assert ([*failures(result)], result.items[0].notes) == (["test_half"], ())


def test_a_built_in_is_not_brought_back_over_a_value_that_is_needed(open_course):
    right = "max = 100\ndef label(): return 'a'\n"
    checks = "def test(student): assert (student.max, student.label()) == (100, 'a')"
    course = open_course(one_exercise(right, checks))
    for more in (
        "def biggest(xs): return max(xs)",
        "format = 'a'\nlabel = lambda: format\ndef twice(format):\n    def inner(x): return format(x)",
    ):
        assert failures(course.grade(work=right + more)) == {}


def test_a_built_in_that_is_brought_back_can_be_patched(open_course):
    right = "def ask(): return input()\n"
    checks = """
        def test(student, monkeypatch):
            monkeypatch.setattr("builtins.input", lambda: "Ada")
            assert student.ask() == "Ada"
    """
    assert failures(open_course(one_exercise(right, checks)).grade(work=right + "input = 'Bo'")) == {}


def test_a_function_that_the_reference_replaces_is_not_kept(open_course):
    course = open_course(one_exercise("def two(): return 2\ntwo = two()", "def test(student): assert student.two == 2"))
    assert course.grade().score == 10


@pytest.mark.parametrize(
    ("top", "status"),
    [
        ("K += int(subprocess.check_output(['echo', '2']))", "error"),
        ("def fill():\n    global K\n    K = int(subprocess.check_output(['echo', '2']))\nfill()", "error"),
        ("x = subprocess.run(['clear'])", "failed"),
    ],
)
def test_a_refused_statement_leaves_a_failure_undecided_if_a_function_uses_what_it_makes(course, top, status):
    if course.grader.confinement() == "none":
        pytest.skip("this host cannot confine student code")
    result = course.grade(work=f"import subprocess\nK = 0\n{top}\n" + RIGHT.replace("2 * x", "K * x"))
    assert statuses(result.items[0])[:2] == [status, "passed"]


def test_a_missing_name_fails_the_checks_that_use_it(course):
    result = course.grade(work=RIGHT.replace("def half", "def halve"))
    assert statuses(result.items[0]) == ["passed", *["not_attempted"] * 3, "passed", "not_attempted"]
    assert set(failures(result).values()) == {"work.py has no half."}


@pytest.mark.parametrize(
    ("top", "body"),
    [("import sympy", "sympy.S(2) * x"), ("TWO = 2 / 0", "TWO * x"), ("K = [0]; K[0] = two", "K[0] * x")],
)
def test_a_failure_that_follows_names_the_line(course, top, body):
    result = course.grade(work=f"\n'Notes'\n{top}\n" + RIGHT.replace("2 * x", body))
    assert "line 3 of work.py was skipped" in failures(result)["test_double"]
    assert [*failures(result)] == ["test_double"]


def test_a_notebook_is_named_by_its_cells(course):
    cells = ["import asyncio\nawait asyncio.sleep(0)", "from __future__ import annotations", "pass\nK = k"]
    cells.append(RIGHT.replace("(x):\n    return 2", "(x: Undefined):\n    return K"))
    result = course.grade(work="".join(f"# %% [cell {n}]\n{cell}\n" for n, cell in enumerate(cells, 1)))
    assert [*failures(result)] == ["test_double"]
    assert "at line 2 of cell 4" in failures(result)["test_double"]
    assert "line 2 of cell 3 was skipped" in failures(result)["test_double"]


def test_a_late_future_import_fails_a_file_as_in_python(course):
    assert course.grade(work=RIGHT + "from __future__ import annotations").score == 0


@pytest.mark.parametrize(
    "source",
    [
        "def double(x):\n    import seaborn as sns, math\n    return math.prod([2, x])\n",
        "try:\n    from seaborn import plot\n    import math\nexcept ImportError:\n    print('no')\n"
        "def double(x):\n    return math.prod([2, x])\n",
        "import seaborn as sns\ndef double(x: sns.Number) -> sns.Number:\n    return 2 * x\n",
        "try:\n    import seaborn\n    TIMES = 3\nexcept ImportError:\n    TIMES = 2\n"
        "def double(x):\n    return TIMES * x\n",
    ],
    ids=["in a function", "beside a needed one", "in an annotation", "as a test"],
)
def test_an_absent_package_that_nothing_uses_costs_nothing(course, source):
    assert failures(course.grade(work=RIGHT + source)) == {}


def test_a_failed_import_does_not_name_the_libraries_file(course):
    [item] = course.grade(work="from json import lods\n" + RIGHT.replace("x / 2", "lods(x)")).items
    assert "cannot import name 'lods' from 'json'." in item.notes[0]
    assert "__init__.py" not in repr(item)


def test_a_missing_function_is_not_blamed_on_the_exercise_that_imports_it(toy):
    result = toy.grade(first="def total(x): ...", second="from first import double\ndef quadruple(x): return 4 * x")
    assert result.items[0].checks[0].message == "first.py has no double."


def test_an_unwritten_decorator_costs_only_its_own_checks(open_course):
    work = "def named(f):\n    f.title = 'a'\n    return f\n@named\ndef double(x): return 2 * x\n"
    checks = "def test_f(student): assert student.double(2) == 4\ndef test_named(student): assert student.double.title"
    unwritten = work.replace("f.title = 'a'", "raise NotImplementedError")
    assert statuses(open_course(one_exercise(work, checks)).grade(work=unwritten).items[0]) == ["passed", "failed"]
