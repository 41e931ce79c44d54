"""A small course, one student's clean work, and ways to pack it."""

import io
import json
import zipfile

from msgspec.structs import replace

from grader.course.load import load_course
from grader.intake.discovery import discover
from grader.intake.select_files import read
from grader.model.submission import Submission
from tests.support import write_files

TURN, SCALE = "def turn(x):\n    return -x  # θ = π\n", "def scale(x):\n    return 2 * x\n"
SHEET, ESSAY = "kept: b\n", "# Why\n\n## Answer\nLengths are kept.\n"
WORK = {
    "exercises/ex1_turn.py": TURN,
    "exercises/ex2_scale.py": SCALE,
    "exercises/essay.md": ESSAY,
    "quizzes/basics.answers.yaml": SHEET,
}
FLAT = {path.split("/")[1]: text for path, text in WORK.items()}
CLEAN = Submission(student="ada", code={"ex1_turn": TURN, "ex2_scale": SCALE}, answers={"basics": SHEET, "why": ESSAY})
ITEMS = {"ex1_turn", "ex2_scale", "basics", "why"}

HANDOUT = {
    "exercises/course.yaml": """
        title: Turning
        exercises: {ex1_turn: {points: 10}, ex2_scale: {points: 5}}
        quizzes: {basics: {points: 3}, why: {points: 2, answer_file: essay.md}}
    """,
    "exercises/ex1_turn.py": "def turn(x):\n    raise NotImplementedError\n",
    "exercises/ex2_scale.py": "def scale(x):\n    raise NotImplementedError\n",
    "exercises/essay.md": "# Why\n\n## Answer\n",
    "exercises/checks/test_ex1_turn.py": "def test_public(student): ...\n",
    "quizzes/basics.yaml": "title: Basics\n",
    "quizzes/why.yaml": "title: Why\n",
    "quizzes/basics.answers.yaml": "# What is kept?\nkept: \n",
}
SOLUTIONS = {
    "solutions/ex1_turn.py": "def turn(x):\n    return 0 - x\n",
    "solutions/ex2_scale.py": "def scale(x):\n    return x + x\n",
    "solutions/checks/test_ex1_turn.py": "def test_hidden(student): ...\n",
    "solutions/checks/test_ex2_scale.py": "def test_hidden(student): ...\n",
    "solutions/mistakes/ex1_turn.py": "def wrong(reference, x): ...\n",
}


def make_course(folder):
    return load_course(write_files(folder, HANDOUT | SOLUTIONS))


def under(folder, files):
    return {f"{folder}{path}": content for path, content in files.items()}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True), "outputs": []} for cell in cells]
    return json.dumps({"nbformat": 4, "cells": [{"cell_type": "markdown", "source": "# Notes"}, *code]})


def read_all(course, *paths, **options):
    """Without the doubts that count only for work that is left blank, which any stray file raises."""
    submissions = (read(source, course) for source in discover(paths, course, **options).sources)
    return {
        work.student: replace(work, doubts={item: doubt for item, doubt in work.doubts.items() if doubt.is_rival})
        for work in submissions
    }


def work_of(submission):
    """Without who it is from, and when."""
    return replace(submission, student="ada", name="", submitted_at=None, flagged_late=False)
