"""The example, the trace and the repair. Each example is pasted and run, and each repair is graded."""

import contextlib
import io
import re
from textwrap import dedent

import msgspec
import pytest

from grader.report.html import student_page
from tests.toy import one_exercise

REFERENCE = """
import numpy as np

def position(x, ladder):
    return sum(step < x for step in ladder)  # SECRET

def evens(numbers):
    return [n for n in numbers if n % 2 == 0]

def centred(rows):
    return rows - rows.mean(axis=1, keepdims=True)

def a_factor(n):
    return 7919

def greet(name):
    print(f"Hello, {name}!")

class Tally:
    def __init__(self):
        self.seen = []
    def add(self, word):
        self.seen.append(word)
    def count(self, word):
        return self.seen.count(word)
"""
CHECKS = """
    @pytest.mark.parametrize("x, ladder, want", [
        (25, [10, 20, 30, 40, 50, 60], 2), (40, [10, 20, 30, 40, 50, 60], 3), (5, [10, 20], 0), (70, [10, 20, 30], 3)
    ])
    def test_position(student, x, ladder, want):
        assert student.position(x, ladder) == want

    @pytest.mark.parametrize("numbers, want", [([3, 8, 5, 6, 4, 1], [8, 6, 4]), ([], []), ([7], [])])
    def test_evens(student, numbers, want):
        assert student.evens(numbers) == want

    @pytest.mark.parametrize("shape", [(2, 2), (5, 8)])
    def test_centred(student, reference, rng, shape):
        rows = rng.normal(size=shape)
        expect(student.centred(rows), reference.centred(rows))

    def test_any_factor(student):
        found = student.a_factor(7919 * 4)
        assert 1 < found < 7919 * 4 and 7919 * 4 % found == 0

    def test_greets(student, capsys):
        student.greet("Ada")
        assert capsys.readouterr().out == "Hello, Ada!\\n"

    def test_tally(student):
        tally = student.Tally()
        for word in "a b c b d".split():
            tally.add(word)
        assert tally.count("a") == 1
        assert tally.count("b") == 2
"""


@pytest.fixture(scope="module")
def course(open_course):
    return open_course(one_exercise(REFERENCE, CHECKS, "limits: {cpu_seconds: 1}"))


def with_slip(code):
    return REFERENCE.replace("  # SECRET", "") + "\n" + dedent(code).lstrip("\n")


def diagnosed(course, code):
    (found,) = course.search(work=with_slip(code)).items[0].diagnoses
    assert not course.grader.problems
    return found


def pasted(source, example):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(f"{source}\n{example}", {})
    return printed.getvalue().strip()


def is_proved(course, found):
    return course.grade(work=found.repair.source).items[0].all_passed


def lines_of(code, found):
    return [with_slip(code).split("\n")[change.line - 1].strip() for change in found.repair.changes]


def test_the_example_is_small_but_like_what_the_checks_pass(course):
    code = """
        def position(x, ladder):
            for index, step in enumerate(ladder):
                if x < step:
                    return index
            return len(ladder)
    """
    found = diagnosed(course, code)
    x, ladder = eval(re.search(r"position(\(.*\))\)", found.example)[1])
    assert (len(ladder), x in ladder, sorted(ladder)) == (2, True, ladder)  # no check has a shorter or unsorted one
    yours, expected = pasted(with_slip(code), found.example), pasted(REFERENCE, found.example)
    assert found.example.endswith(f"# Yours:    {yours}\n# Expected: {expected}\n") and yours != expected
    assert (found.trace[0].values, found.trace[-1].values) == (f"x = {x}, ladder = {ladder}", f"returns {yours}")
    assert (lines_of(code, found), found.repair.changes[0].kind) == (["if x < step:"], "comparison")
    assert is_proved(course, found)


@pytest.mark.parametrize(
    ("code", "lines"),
    [
        (  # the first slip hides the second
            "def evens(numbers):\n    kept = []\n    for n in numbers:\n        if m % 2 == 0:\n"
            "            kept += n\n    return kept\n",
            ["if m % 2 == 0:", "kept += n"],
        ),
        (
            "def evens(numbers):\n    kept, at = [], 0\n    while at < len(numbers):\n"
            "        if numbers[at] % 2 == 0:\n"
            "            kept.append(numbers[at])\n            at += 1\n    return kept\n",
            ["at += 1"],
        ),
        ("def evens(numbers):\n    return tuple(n for n in numbers if n % 2 == 0)\n", None),
        ("def centred(rows):\n    return rows - rows.mean(axis=1)\n", ["return rows - rows.mean(axis=1)"]),
        ("STEP = 3\ndef evens(numbers):\n    return [n for n in numbers if n % STEP == 0]\n", ["STEP = 3"]),
        ("def greet(name):\n    print('Hello, ' + nmae + '!')\n", ["print('Hello, ' + nmae + '!')"]),
    ],
    ids=["two slips", "a hang", "a tuple", "an array", "a constant", "printing"],
)
def test_a_repair_passes_the_checks(course, code, lines):
    found = diagnosed(course, code)
    assert is_proved(course, found)
    assert lines is None or lines_of(code, found) == lines
    assert found.repair.line == found.repair.changes[0].line and found.example


def test_an_arrays_example_runs_and_has_the_smallest_shape_that_is_checked(course):
    code = "def centred(rows):\n    return rows - rows.mean(axis=0)\n"
    example = diagnosed(course, code).example
    assert len(re.findall(r"\d\.\d", example.partition("#")[0])) == 4
    assert pasted(with_slip(code), example) != pasted(REFERENCE, example)


def test_an_objects_example_keeps_only_the_calls_that_matter(course):
    code = """
        class Tally:
            def __init__(self):
                self.seen = []
            def add(self, word):
                if word not in self.seen:
                    self.seen.append(word)
            def count(self, word):
                return self.seen.count(word)
    """
    found = diagnosed(course, code)
    assert found.example.startswith("tally = Tally()\ntally.add('b')\ntally.add('b')\nprint(tally.count('b'))\n")
    assert any("self.seen = ['b']" in row.values for row in found.trace)


def test_a_fault_that_needs_an_earlier_call_shows_it(course):
    code = "def evens(numbers, kept=[]):\n    kept += [n for n in numbers if n % 2 == 0]\n    return kept[:]\n"
    example = diagnosed(course, code).example
    assert example.count("evens(") == 2
    assert pasted(with_slip(code), example) != pasted(REFERENCE, example)


def test_where_many_answers_are_right_the_references_is_not_shown(course):
    found = diagnosed(course, "def a_factor(n):\n    return n\n")
    assert "a_factor(31676)" in found.example and "7919" not in found.example


def test_code_that_needs_rewriting_gets_no_repair(course):
    found = diagnosed(course, "def evens(numbers):\n    return sorted(set(numbers))\n")
    assert (found.repair, found.searched, bool(found.example)) == (None, True, True)


def test_a_repair_must_keep_the_courses_bans(open_course):
    files = one_exercise(
        "def size(xs):\n    return sum(1 for _ in xs)\n",
        "def test_size(student):\n    assert student.size([5, 7, 9]) == 3\n",
    )
    wrong = "def size(xs):\n    return xs\n"
    assert "len(xs)" in open_course(files).search(work=wrong).items[0].diagnoses[0].repair.source
    files["exercises/course.yaml"] = "title: One\nexercises:\n  work: {points: 10, forbid: [len]}\n"
    assert open_course(files).search(work=wrong).items[0].diagnoses[0].repair is None


def test_a_script_gets_an_example_and_a_repair(open_course):
    checks = "def test_sum(run):\n    assert run(stdin='2\\n5\\n').stdout == '7\\n'\n"
    script = open_course(one_exercise("print(int(input()) + int(input()))\n", checks))
    (found,) = script.search(work="a = int(input())\nb = int(input())\nprint(a - b)\n").items[0].diagnoses
    assert "io.StringIO('2\\n5\\n')" in found.example
    assert (found.repair.line, script.grade(work=found.repair.source).items[0].all_passed) == (3, True)


def test_the_search_repeats_and_changes_only_diagnoses(course):
    work = with_slip(
        "def evens(numbers):\n    return [n for n in numbers if n % 2]\n"
        "def position(x, ladder):\n    return -sum(s < x for s in ladder)\n"
    )
    graded, searched = course.grade(work=work), course.search(work=work)
    assert searched == course.search(work=work)
    assert msgspec.structs.replace(searched.items[0], diagnoses=graded.items[0].diagnoses) == graded.items[0]
    first, second = searched.items[0].diagnoses
    assert not is_proved(course, first) and is_proved(course, second)
    page = student_page(searched)
    assert f"A small change at line {first.repair.line} of work.py fixes this" in page
    assert "SECRET" not in page and not any(
        line in page for line in {*second.repair.source.split("\n")} - {*work.split("\n")}
    )


def test_code_that_misbehaves_alike_shares_a_group(course):
    odd = diagnosed(course, "def evens(numbers):\n    return [n for n in numbers if n % 2]\n")
    also_odd = diagnosed(course, "def evens(xs):\n    return list(filter(lambda x: x & 1, xs))\n")
    backwards = diagnosed(course, "def evens(numbers):\n    return [n for n in numbers[::-1] if n % 2 == 0]\n")
    assert odd.groups == also_odd.groups != backwards.groups
    drawn = [diagnosed(course, f"def centred({x}):\n    return {x} * 1\n").groups for x in "ab"]
    assert drawn[0] == drawn[1]  # although each student's checks draw other numbers


def test_a_breakpoint_is_named(course):
    code = "def evens(numbers):\n    breakpoint()\n    return [n for n in numbers if n % 2 == 0]\n"
    line = with_slip(code).split("\n").index("    breakpoint()") + 1
    assert f"at the breakpoint() on line {line} of work.py" in diagnosed(course, code).hint


def test_a_list_is_called_a_list_and_repeated_output_is_folded(course):
    code = "def evens(numbers):\n    for _ in range(50):\n        print('here')\n    return numbers\n"
    (item,) = course.grade(work=with_slip(code)).items
    check = next(check for check in item.checks if check.status == "failed")
    assert check.message.startswith("The result of evens is [3, 8, 5, 6, 4, 1]; expected [8, 6, 4].")
    assert item.diagnoses[0].hint == "evens returns a list of 6 where a list of 3 is expected."
    assert check.output == "here\n[that line, 49 more times]\n"


SHAPES = """
def grade(score):
    return "pass" if score >= 50 else "fail"

def clip_all(values, top):
    values[:] = [min(value, top) for value in values]

def evens(count):
    yield from range(0, 2 * count, 2)

def is_leap(year):
    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
"""
SHAPE_CHECKS = """
    def test_grades(student):
        assert [student.grade(score) for score in (50, 10, 90)] == ["pass", "fail", "pass"]

    def test_clips(student):
        values = [14, 3, 9, 27]
        student.clip_all(values, 10)
        assert values == [10, 3, 9, 10]

    @pytest.mark.parametrize("count", [4, 1])
    def test_evens(student, count):
        assert list(student.evens(count)) == [0, 2, 4, 6][:count]

    @pytest.mark.parametrize("year, want", [(2000, True), (1900, False), (2024, True), (2023, False)])
    def test_leap(student, year, want):
        assert student.is_leap(year) == want
"""


@pytest.fixture(scope="module")
def shapes(open_course):
    course = open_course(one_exercise(SHAPES, SHAPE_CHECKS))
    return lambda code: course.search(work=SHAPES + code).items[0].diagnoses[0]


@pytest.mark.parametrize(
    ("code", "example"),
    [
        ("def grade(s):\n    return 'pass' if s > 50 else 'fail'\n", "print(grade(50))\n# Yours:    'fail'"),
        ("def evens(n):\n    yield from range(2, 2 * n + 1, 2)\n", "print(list(evens(1)))\n# Yours:    [2]"),
        (
            "def clip_all(vs, top):\n    for v in vs:\n        v = min(v, top)\n",
            "values = [14, 3, 9, 27]\nclip_all(values, 10)\nprint(values)\n# Yours:    [14, 3, 9, 27]",
        ),
    ],
    ids=["one of several calls", "a generator", "in place"],
)
def test_the_example_shows_what_is_wrong(shapes, code, example):
    assert shapes(code).example.startswith(example)


def test_changes_in_place_that_differ_are_different_groups(shapes):
    bodies = ("pass", "values[0] = top")
    assert len({shapes(f"def clip_all(values, top):\n    {body}\n").groups for body in bodies}) == 2


def test_an_edit_that_only_fits_the_checks_is_no_repair(shapes):
    assert shapes("def is_leap(year):\n    return year % 4 == 0\n").repair is None


def test_a_bare_except_does_not_stop_the_search(course):
    code = """
        def evens(numbers):
            kept, at = [], 0
            while at < len(numbers):
                try:
                    kept += [numbers[at]] * (numbers[at] % 2 == 1)
                    at += 1
                except:
                    pass
            return kept
    """
    assert is_proved(course, diagnosed(course, code))


def test_a_value_that_is_hard_to_describe_is_still_graded(course):
    (item,) = course.grade(work=with_slip("def evens(numbers):\n    return {numbers.copy: 1}\n")).items
    assert {check.status for check in item.checks} == {"passed", "failed"}
    assert all("The last call: evens(" in check.message for check in item.checks if check.status == "failed")


ACCOUNT = """
class Account:
    def __init__(self, balance):
        self.balance = balance
    def deposit(self, amount):
        self.balance += amount
        return self.balance
"""
ACCOUNT_CHECKS = """
    @pytest.mark.parametrize("start, amount", [(10, 5), (70, 3), (31, 40)])
    def test_deposit(student, start, amount):
        assert student.Account(start).deposit(amount) == start + amount
"""


@pytest.mark.parametrize(
    ("right", "wrong", "function"),
    [("= balance", "= 0", "Account.__init__"), ("+= amount", "*= amount", "Account.deposit")],
)
def test_the_headline_names_the_method_that_the_repair_is_in(open_course, right, wrong, function):
    course = open_course(one_exercise(ACCOUNT, ACCOUNT_CHECKS))
    (found,) = course.search(work=ACCOUNT.replace(right, wrong)).items[0].diagnoses
    assert found.repair and found.function == function and found.hint.startswith(f"{function} ")


def test_inputs_on_which_the_reference_is_slow_are_passed_over(open_course):
    source = "def least_factor(n):\n    k = {}\n    while n % k:\n        k += 1\n    return k\n"
    checks = "@pytest.mark.parametrize('n, k', [(4, 2), (9, 3), (2**70, 2)])\n"
    checks += "def test_it(student, n, k):\n    assert student.least_factor(n) == k\n"
    course = open_course(one_exercise(source.format(2), checks))
    assert course.search(work=source.format(1)).items[0].diagnoses[0].repair.line == 2
