"""A course of two exercises with short limits, and a way to grade work in it."""

from textwrap import dedent

from grader.model.submission import Submission

FIRST = """
import numpy as np

def double(x):
    return np.asarray(x) * 2.0

def total(x):
    return float(np.sum(x))
"""

SECOND = """
from first import double

def quadruple(x):
    return double(double(x))
"""

TOY = {
    "exercises/course.yaml": """
        title: Toy
        exercises:
          first: {points: 4}
          second: {points: 2}
        limits: {cpu_seconds: 0.5, wall_seconds: 1, memory_mb: 128}
    """,
    "exercises/first.py": "".join(f"def {name}(x):\n    raise NotImplementedError\n" for name in ("double", "total")),
    "exercises/second.py": "def quadruple(x):\n    raise NotImplementedError\n",
    "solutions/first.py": FIRST + "# SECRET-REFERENCE\n",
    "solutions/second.py": SECOND,
    "solutions/checks/test_first.py": '''
        import numpy as np
        import pytest
        from grader import expect

        def test_double(student, reference, rng):
            """Doubles"""
            x = rng.normal(size=3)  # SECRET-CHECK
            expect(student.double(x), reference.double(x))

        def test_double_plainly(student):
            assert np.abs(student.double(np.array([1.0, 4.0])) - [2, 8]).max() < 1e-9  # SECRET-CHECK

        @pytest.mark.parametrize("size", [2, 5])
        def test_total(student, rng, size):
            """Adds up"""
            x = rng.normal(size=size)
            assert student.total(x) == pytest.approx(x.sum())
    ''',
    "solutions/checks/test_second.py": """
        import numpy as np
        import pytest

        @pytest.mark.parametrize("size", [2, 5])
        def test_quadruple(student, rng, size):
            x = rng.normal(size=size)
            np.testing.assert_allclose(student.quadruple(x), 4 * x)
    """,
}


def with_double(body):
    """The first exercise, with this as the body of `double`."""
    lines = "".join(f"    {line}\n" for line in dedent(body).strip().splitlines())
    return f"{FIRST}\nimport os, sys, time\n\ndef double(x):\n{lines}"


class OpenCourse:
    def __init__(self, grader):
        self.grader = grader
        self.root = grader.course.root

    def grade(self, **code):
        """Modules not given are the reference's, and None leaves one out."""
        return self.grader.grade(self.work(**code))

    def search(self, **code):
        work = self.work(**code)
        return self.grader.search(self.grader.grade(work), work.code)

    def work(self, **code):
        course = self.grader.course
        perfect = {name: course.reference(name).read_text().replace("SECRET", "") for name in course.settings.exercises}
        modules = {name: dedent(source) for name, source in (perfect | code).items() if source is not None}
        return Submission(student="sam", code=modules)


def statuses(item):
    return [check.status for check in item.checks]


def failures(result):
    return {check.id: check.message for item in result.items for check in item.checks if check.status != "passed"}


def one_exercise(reference, checks, settings="", **files):
    """The files of a course whose only exercise is `work`."""
    return {
        "exercises/course.yaml": f"title: One\nexercises:\n  work: {{points: 10}}\n{settings}\n",
        "exercises/work.py": "",
        "solutions/work.py": reference,
        "solutions/checks/test_work.py": "import numpy as np\nimport pytest\nfrom grader import draw, expect\n"
        + dedent(checks),
        **files,
    }
