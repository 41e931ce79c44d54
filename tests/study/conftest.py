import importlib
import sys
from types import SimpleNamespace

import pytest

from grader.study.workspace import start_workspace
from tests.study.learner import TINY_COURSE
from tests.support import ROOT, write_files


@pytest.fixture
def rope(monkeypatch):
    """Every function of the reference, which is also importable as the learner's own would be."""
    monkeypatch.syspath_prepend(ROOT / "solutions")
    names = [path.stem for path in sorted((ROOT / "solutions").glob("ex*.py"))]
    yield SimpleNamespace(**{k: v for name in names for k, v in vars(importlib.import_module(name)).items()})
    for name in names:
        del sys.modules[name]


@pytest.fixture
def tiny_course(tmp_path):
    return write_files(tmp_path / "course", TINY_COURSE).resolve()


@pytest.fixture
def workspace(tiny_course):
    start_workspace(tiny_course.with_name("mine"), tiny_course)
    return tiny_course.with_name("mine")


@pytest.fixture
def rope_workspace(tmp_path):
    start_workspace(tmp_path / "my-rope", ROOT)
    return (tmp_path / "my-rope").resolve()
