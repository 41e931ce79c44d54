"""Diagnosis, follow-through, and telling the grader's faults from a student's."""

import msgspec
import pytest

from tests.toy import FIRST, TOY, failures, one_exercise, statuses, with_double

WORK = """
import numpy as np

def halve(x):
    return x / 2

def quarter(x):
    return halve(halve(x))

def any_positive(n):
    return np.ones(n)
"""

CHECKS = """
@pytest.mark.parametrize("size", [2, 3])
def test_quarter(student, rng, size):
    x = rng.normal(size=size) * 100
    expect(student.quarter(x.copy()), x / 4)

@pytest.mark.weight(2)
def test_halve(student, rng):
    '''Halves each entry.'''
    x = rng.normal(size=4) * 100
    given = x.copy()
    got = student.halve(given)
    draw.curves("Halves", got, x / 2)
    expect(got, x / 2)
    expect(given, x, "The argument")

def test_together(student):
    assert (student.halve(student.any_positive(3)) > 0).all(), "Not all positive."
"""

MISTAKES = '''
from grader import mistake

@mistake("halve")
def thirds(reference, x):
    """{function} takes a third."""
    return x / 3

@mistake("any_positive", shows=lambda reference, result, n: (result == 0).any())
def zeros(reference, n):
    """Zero is not positive."""
    return reference.any_positive(n) * 0
'''


@pytest.fixture(scope="module")
def course(open_both_ways):
    return open_both_ways(one_exercise(WORK, CHECKS, **{"solutions/mistakes/work.py": MISTAKES}))


def diagnose(course, *changes):
    source = WORK
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        source = source.replace(old, new)
    [item] = course.grade(work=source).items
    return item, [(found.function, found.mistake or found.fault) for found in item.diagnoses]


@pytest.mark.parametrize(
    ("body", "fault", "words"),
    [
        ("return x * (1 / 3)", "thirds", "halve takes a third."),
        ("x / 2", "missing_return", "`return`"),
        ("x /= 2; return x", "changed_argument", "`x`"),
        ("return (x / 2)[None]", "shape", "shape (1, 4)"),
        ("return -x / 2", "sign", "sign"),
        ("return x * 3.5", "factor", "7 times"),
        ("return (x / 2).astype(int)", "truncation", "integers"),
        ("return x * np.nan", "not_finite", "nan"),
        ("return x * 0.5j", "complex", "complex"),
        ("return x[9]", "exception", "IndexError at line 5 of work.py"),
        ("raise NotImplementedError", "not_attempted", "not written yet"),
        ("return x / 2 + 1", "", "halve"),
    ],
)
def test_the_root_is_named_and_the_rest_folds_under_it(course, body, fault, words):
    item, found = diagnose(course, "return x / 2", body)
    assert found == [("halve", fault)]
    assert words in item.diagnoses[0].hint
    assert {check.cause for check in item.checks if check.status != "passed"} == {0}
    assert not item.checks[2].follows


def test_a_caller_with_a_fault_of_its_own_is_named_too(course):
    item, found = diagnose(course, "x / 2", "x / 3", "halve(halve(x))", "-halve(halve(x))")
    assert found == [("halve", "thirds"), ("quarter", "sign")]
    assert [check.cause for check in item.checks] == [1, 1, 0, None]


def test_a_mistake_is_recognised_where_it_is_written_out_in_a_caller(course):
    item, found = diagnose(course, "halve(halve(x))", "x / 9")
    assert (found, item.diagnoses[0].hint) == ([("quarter", "thirds")], "quarter takes a third.")


def test_a_function_with_many_right_answers_is_blamed_only_when_wrong(course):
    assert diagnose(course, "np.ones(n)", "np.arange(1, n + 1)")[1] == []
    assert diagnose(course, "np.ones(n)", "np.arange(1, n + 1)", "x / 2", "-x / 2")[1] == [("halve", "sign")]
    assert diagnose(course, "np.ones(n)", "np.arange(n)")[1] == [("any_positive", "zeros")]


def test_a_failure_shows_its_title_figure_and_output_but_no_hidden_source(course):
    item, _ = diagnose(course, "return x / 2", "print('size', x.size); return x")
    check = item.checks[2]
    assert (check.title, check.output, check.max_score) == ("Halves each entry", "size 4\n", 4)
    assert [figure.title for figure in check.figures] == ["Halves"]
    assert item.checks[0].title == "Quarter (size=2)"
    assert b"expect(" not in msgspec.json.encode(item)


def test_inputs_repeat_for_the_same_code_and_change_with_any_file(toy):
    wrong = with_double("return x")
    assert toy.grade(first=wrong) == toy.grade(first=wrong)
    assert failures(toy.grade(first=wrong))["test_double"] != failures(toy.grade(first=wrong, notes="#"))["test_double"]


def test_a_bug_in_an_earlier_exercise_costs_points_once(toy):
    for first in (with_double("return x * 3"), None):
        second = toy.grade(first=first).items[1]
        assert (second.score, second.followed, second.diagnoses) == (2, ("first",), ())


def test_follow_through_does_not_excuse_an_exercises_own_bug(toy):
    own_bug = "from first import double\ndef quadruple(x):\n    return -double(double(x))"
    second = toy.grade(first=with_double("return x * 3"), second=own_bug).items[1]
    assert (second.score, [(found.function, found.fault) for found in second.diagnoses]) == (0, [("quadruple", "sign")])


def test_the_better_result_is_kept(toy):
    compensating = "from first import double\ndef quadruple(x):\n    return double(x)"
    second = toy.grade(first=with_double("return x * 4"), second=compensating).items[1]
    assert (second.score, second.followed) == (2, ())


def test_an_exercise_is_never_served_its_own_reference(toy):
    first = "def double(x):\n    import second\n    return second.quadruple(x) / 2\ndef total(x):\n    return 0"
    second = "import first\ndef quadruple(x):\n    raise ValueError"
    assert toy.grade(first=first, second=second).score == 0


def test_without_follow_through_the_earlier_fault_is_still_named(open_course):
    manifest = TOY["exercises/course.yaml"] + "    follow_through: false\n"
    second = open_course(TOY | {"exercises/course.yaml": manifest}).grade(first=with_double("return x * 3")).items[1]
    assert (second.score, second.diagnoses[0].function) == (0, "double")
    assert all(check.follows for check in second.checks)


def test_a_served_reference_opens_no_files_for_a_student(open_course):
    reads = FIRST.replace("return np.asarray", "return open(x).read() if isinstance(x, str) else np.asarray")
    toy = open_course(TOY | {"solutions/first.py": reads + "# SECRET"})
    second = f"import first\ndef quadruple(x):\n    print(first.double({str(toy.root / 'solutions/first.py')!r}))"
    result = toy.grade(first=with_double("return x"), second=second)
    assert "does not use files" in result.items[1].checks[0].message
    assert b"SECRET" not in msgspec.json.encode(result)


GOOD = "def test_good(student):\n    assert student.one() == 1\n"


@pytest.mark.parametrize(
    "bad",
    [
        "undefined_SECRET",
        "assert student.one() == 2",
        "student.misspelt()",
        "student.one('too many')",
        "pytest.skip('SECRET')",
        "import weakref\n    weakref.ref(student.one)",
        "while True: pass",
    ],
)
def test_a_check_that_the_reference_fails_is_the_graders_fault(open_both_ways, bad):
    work = "def one():\n    return 1"
    course = open_both_ways(
        one_exercise(work, f"{GOOD}def test_bad(student):\n    {bad}", "limits: {wall_seconds: 0.2}")
    )
    result = course.grade()
    assert statuses(result.items[0]) == ["passed", "error"]
    assert (result.score, result.ungraded, result.final) == (5, 5, False)
    assert b"SECRET" not in msgspec.json.encode(result)
    assert "test_bad" in "".join(course.grader.problems)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("solutions/work.py", "raise ValueError"),
        ("solutions/checks/test_work.py", "def broken(:"),
        ("solutions/checks/test_work.py", "import absent"),
        ("solutions/checks/test_work.py", "def check_misnamed(): pass"),
        ("solutions/checks/test_work.py", "def test_it(no_such_fixture): pass"),
        ("solutions/checks/test_work.py", "import os\ndef test_it(): os._exit(0)"),
        ("solutions/checks/conftest.py", "1 / 0"),
    ],
)
def test_a_course_that_cannot_run_gives_nobody_a_zero(open_course, file, text):
    course = open_course(one_exercise("def one():\n    return 1", GOOD) | {file: text})
    result = course.grade(work="def one():\n    return 1")
    assert (result.score, result.ungraded) == (0, 10)
    assert course.grader.problems


@pytest.mark.parametrize(
    "checks",
    [
        "from work import one\ndef test_it(): assert one() == 1",
        "import exercises.work\ndef test_it(): assert exercises.work.one() == 1",
        "def test_it():\n    import work\n    assert work.one() == 1",
        "import importlib\ndef test_it(): assert importlib.import_module('work').one() == 1",
    ],
)
def test_a_check_that_imports_the_exercise_never_tests_the_reference(open_course, checks):
    course = open_course(one_exercise("def one():\n    return 1", checks))
    results = [course.grade(work=f"def one():\n    return {n}") for n in (1, 2)]
    assert [(result.score, result.ungraded) for result in results] == [(10, 0), (0, 0)]


def test_a_check_may_import_a_reference_by_its_own_name(open_course):
    checks = "from solutions.work import one\ndef test_it(student): assert student.one() == one()"
    course = open_course(one_exercise("def one():\n    return 1", checks))
    assert [course.grade(work=f"def one():\n    return {n}").score for n in (1, 2)] == [10, 0]


@pytest.mark.parametrize("decorator", ["functools.wraps(check)(wrapper)", "lambda student: check(student)"])
def test_an_async_check_under_a_decorator_passes_nobody(open_both_ways, decorator):
    checks = f"""
        import functools
        def logged(check):
            def wrapper(*args, **kwargs):
                return check(*args, **kwargs)
            return {decorator}
        @logged
        async def test_it(student):
            assert student.one() == 1
    """
    result = open_both_ways(one_exercise("def one():\n    return 1", checks)).grade(work="def one():\n    return 2")
    assert (result.score, result.ungraded) == (0, 10)


def test_a_check_that_is_unsound_for_some_seeds_never_costs_points(open_course):
    checks = "def test_flaky(student, rng):\n    assert student.one() > rng.uniform(0, 2)"
    course = open_course(one_exercise("def one():\n    return 1", checks))
    assert course.grade(work="def one():\n    return -1").score == 0
    seen = {course.grade(work=f"def one():\n    return 1  # {n}").items[0].checks[0].status for n in range(12)}
    assert seen == {"passed", "error"}


def test_a_mistake_is_recognised_through_a_callback_that_keeps_state(open_course):
    work = """
        def retry(action, tries):
            for _ in range(tries - 1):
                try:
                    return action()
                except OSError:
                    pass
            return action()

        def each(items, visit):
            for item in items:
                visit(item)
    """
    checks = """
        def test_retry(student):
            drops = [OSError(), OSError()]
            def action():
                if drops:
                    raise drops.pop()
                return "through"
            assert student.retry(action, 3) == "through"

        def test_each(student):
            seen = []
            student.each([1, 2, 3], seen.append)
            assert seen == [1, 2, 3]
    """
    mistakes = '''
        from grader import mistake

        @mistake("retry")
        def one_too_few(reference, action, tries):
            """Count again."""
            return reference.retry(action, tries - 1)

        @mistake("each")
        def skips_the_first(reference, items, visit):
            """Start at the start."""
            reference.each(items[1:], visit)

        @mistake("each")
        def backwards(reference, items, visit):
            """Go forwards."""
            reference.each(items[::-1], visit)
    '''
    course = open_course(one_exercise(work, checks, **{"solutions/mistakes/work.py": mistakes}))
    [item] = course.grade(work=work.replace("tries - 1", "tries - 2").replace("in items", "in reversed(items)")).items
    assert [found.mistake for found in item.diagnoses] == ["one_too_few", "backwards"]


def test_a_mistake_may_be_in_a_property_a_class_method_or_a_generator(open_course):
    work = """
        class Box:
            size = property(lambda self: 4)
            named = classmethod(lambda cls, n: cls.__name__ * n)
        def upto(n):
            yield from range(n)
    """
    checks = """
        def test_size(student): assert student.Box().size == 4
        def test_named(student): assert student.Box.named(1) == "Box"
        def test_upto(student): assert list(student.upto(2)) == [0, 1]
    """
    mistakes = '''
        from grader import mistake

        @mistake("Box.size")
        def short(reference, self):
            """One short."""
            return self.size - 1

        @mistake("Box.named")
        def doubled(reference, cls, n):
            """Once will do."""
            return cls.named(2 * n)

        @mistake("upto")
        def from_one(reference, n):
            """Start at zero."""
            for step in reference.upto(n):
                yield step + 1
    '''
    course = open_course(one_exercise(work, checks, **{"solutions/mistakes/work.py": mistakes}))
    slips = {"short": (": 4", ": 3"), "doubled": ("* n", "* n * 2"), "from_one": ("range(n)", "range(1, n + 1)")}
    for name, slip in slips.items():
        assert [found.mistake for found in course.grade(work=work.replace(*slip)).items[0].diagnoses] == [name]
    [item] = course.grade(work=work.replace("range(n)", "[7]")).items
    assert item.diagnoses[0].function == "upto"
    assert "The last call: upto(2) returned <generator>" in item.checks[2].message


@pytest.mark.parametrize("mark", ["", "@pytest.mark.filterwarnings('default')"])
def test_the_last_call_is_the_one_before_the_failure(open_course, mark):
    checks = f"""import unittest, pytest, work
{mark}
class Case(unittest.TestCase):
    def tearDown(self): work.double(7)
    def test_each(self):
        for x in (0, 3, 0):
            with self.subTest(x): self.assertEqual(work.double(x), 2 * x)
"""
    course = open_course(one_exercise("def double(x): return 2 * x", checks))
    [check] = course.grade(work="def double(x): return x").items[0].checks
    assert "The last call: double(3) returned 3" in check.message


def test_an_attribute_that_the_check_writes_in_is_not_blamed(open_course):
    work = "class Board:\n    def __init__(self): self.grid = [0, 0]\n    def full(self): return all(self.grid)\n"
    checks = "def test(student):\n    b = student.Board()\n    b.grid[0] = 1\n    assert not b.full()\n"
    checks += "    b.grid[1] = 1\n    assert b.full()\n"
    [item] = open_course(one_exercise(work, checks)).grade(work=work.replace("all(self.grid)", "False")).items
    assert "grid" not in item.diagnoses[0].hint


def test_a_title_keeps_the_letters_of_its_parameter(open_course):
    checks = "import pytest\n@pytest.mark.parametrize('word', ['οδός'])\ndef test_same(student, word): assert student.X"
    assert open_course(one_exercise("X = 1", checks)).grade(work="X = 1").items[0].checks[0].title == "Same (word=οδός)"


def test_a_message_shows_a_value_as_it_was_when_the_check_failed(open_course):
    checks = "def test_a(student): assert student.add('a') == {}\ndef test_b(student): student.add('later')"
    course = open_course(one_exercise("def add(key): return {}", checks))
    [item] = course.grade(work="SEEN = {}\ndef add(key):\n    SEEN[key] = 1\n    return SEEN").items
    assert item.checks[0].status == "failed" and "later" not in item.checks[0].message
