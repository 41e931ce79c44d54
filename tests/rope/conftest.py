import importlib
import sys
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from grader.course.load import load_course
from grader.grading.grader import Grader
from grader.grading.samples import reference_submission
from tests.support import ROOT


@pytest.fixture(scope="package")
def course():
    return load_course(ROOT)


@pytest.fixture(scope="package")
def grader(course):
    with Grader(course, jobs=1, unconfined_ok=True) as grader:
        yield grader


@pytest.fixture(scope="package")
def grade_item(course, grader):
    """Grade one item of a perfect submission that has had some modules replaced."""
    perfect = reference_submission(course)

    def grade(item, code):
        result = grader.grade(replace(perfect, code=perfect.code | code), only={item})
        return next(graded for graded in result.items if graded.id == item)

    return grade


@pytest.fixture
def rope(monkeypatch):
    """Every function of the reference, which is also importable as the learner's own would be."""
    monkeypatch.syspath_prepend(ROOT / "solutions")
    names = [path.stem for path in sorted((ROOT / "solutions").glob("ex*.py"))]
    yield SimpleNamespace(**{k: v for name in names for k, v in vars(importlib.import_module(name)).items()})
    for name in names:
        del sys.modules[name]
