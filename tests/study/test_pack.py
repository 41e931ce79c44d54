"""`grader pack`, in a handout."""

import json
import zipfile

import pytest

from grader.authoring.release import release_course
from grader.course.load import load_course
from grader.intake.select_files import read_workspace
from grader.study.pack import read_hand_in
from tests.authoring.courses import stockroom
from tests.classroom.quiz_class import run
from tests.support import write_files

ESSAY = "title: Essay\nquestions: [{id: view, type: written, ask: Your view, answer: Any}]"


@pytest.fixture
def handout(tmp_path, monkeypatch):
    monkeypatch.setattr("grader.authoring.release.wheel", bytes)
    listed = ("exercises/course.yaml", "", "  essay: {points: 1, answer_file: essay.md}\n")
    files = [
        ("quizzes/essay.yaml", "", ESSAY),
        ("exercises/essay.md", "", "# Essay\n\n## Answer\n\nSay what you think.\n"),
    ]
    release_course(load_course(stockroom(tmp_path, listed, *files)), tmp_path / "handout", None)
    monkeypatch.chdir(tmp_path / "handout")
    return tmp_path / "handout"


def test_the_zip_has_the_work_and_the_modules_that_it_imports(handout):
    work = {
        "exercises/retry.py": "# coding: latin-1\nfrom tools.waits import wait  # not scratch\nretry = 'é'\n".encode(
            "latin-1"
        ),
        "exercises/tools/waits.py": "import shared\n",
        "shared.py": "wait = 1\n",
        "exercises/scratch.py": "def retry(action): ...\n",
        "exercises/essay.md": "# Essay\n\n## Answer\n\nI think so.\n",
        "quizzes/errors.answers.yaml": "caught: b\n",
    }
    write_files(handout, work)
    said = run("pack")
    packed = read_hand_in(load_course(handout.with_name("course")), handout / "hand-in.zip")
    assert (
        packed.code.keys() == {"stock", "retry", "shared", "tools.__init__", "tools.waits"}
        and "'é'" in packed.code["retry"]
    )
    assert (packed.answers.keys(), packed.held, packed.doubts) == ({"errors", "essay"}, {}, {})
    for line in (
        "✓ exercises/retry.py",
        "✓ exercises/essay.md",
        "stock.py: Not started.",
        "Not answered: why.",
        "imports it: scratch.py",
    ):
        assert line in said


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("exercises/retry.py", None, "retry.py: Missing."),
        ("exercises/retry.py", "def retry(:\n", "Python cannot read line 1"),
        ("exercises/retry.py", "def try_again(action): ...\n", "It has no retry."),
        ("exercises/retry.py", "x = 1\ndef retry(action):\n    raise NotImplementedError\n", "Not written yet: retry."),
        ("exercises/retry.py", "import helpers\ndef retry(action): ...\n", "It imports helpers, which is neither"),
        ("quizzes/errors.answers.yaml", "caught: z\n", "For 'caught', 'z'"),
        ("exercises/retry.py", "def retry(action):\n    'Later.'\n    pass\n", "Not written yet: retry."),
    ],
)
def test_what_would_cost_points_is_named(handout, name, text, said):
    run("pack")  # which must not stand in for a file that has gone since
    (handout / name).unlink()
    write_files(handout, {name: text} if text else {})
    output = run("pack")
    assert said in output and "essay.md: Blank." in output
    assert ("retry" in read_workspace(handout, load_course(handout)).code) == bool(text)


def test_a_notebook_beside_its_untouched_stub_is_packed(handout):
    notebook = {"nbformat": 4, "cells": [{"cell_type": "code", "source": "def retry(action):\n    return action()"}]}
    write_files(handout, {"exercises/retry.ipynb": json.dumps(notebook)})
    assert "✓ exercises/retry.py" in run("pack")
    assert "return action()" in read_hand_in(load_course(handout), handout / "hand-in.zip").code["retry"]


def test_no_other_file_is_written_over(handout):
    with zipfile.ZipFile(handout / "mine.zip", "w") as archive:
        archive.writestr("notes", "precious")
    for name in ("mine.zip", "exercises/stock.py"):
        before = (handout / name).read_bytes()
        assert "is not a zip that `grader pack` made" in run(f"pack --output {name}", code=2)
        assert (handout / name).read_bytes() == before
