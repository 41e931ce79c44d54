"""A regrade equals a fresh run, whatever has changed."""

import random

import pytest
from msgspec.structs import replace

from grader.course.load import load_course
from grader.grading.grader import Grader
from grader.model.submission import Submission
from tests.support import write_files

CHECKS = """
    import json, os, pathlib
    from first import scale
    from limits import FACTOR
    ROOT = pathlib.Path(__file__).parents[2]
    def test_cases():
        for path in sorted((ROOT / "cases").glob("*.json")):
            x, y = json.loads(path.read_text())
            assert scale(x) == y
    def test_optional():
        assert not (ROOT.parent / "strict").exists() or scale(5) == 10
    def test_level():
        assert scale(int(os.environ.get("REGRADE_LEVEL", 0))) == 2 * int(os.environ.get("REGRADE_LEVEL", 0))
    def test_outside_module():
        assert scale(FACTOR) == 2 * FACTOR
"""
MANIFEST = """title: T
provided: [units.py]
data: [n.txt]
packages: [extra]
exercises:
  first: {points: 4%s}
  second: {points: 4}"""
SECOND = "import first, units, extra\ndef f(): return first.scale(units.ONE) + int(open('n.txt').read()) + extra.ZERO"

# Each file, and the texts that it may have. None removes it.
CHOICES = {
    "course/exercises/course.yaml": [
        MANIFEST % "",
        MANIFEST % ", forbid: [abs]",
        MANIFEST % ", weights: {test_level: 3}",
    ],
    "course/exercises/first.py": ["def scale(x): ...", ""],
    "course/exercises/second.py": [""],
    "course/exercises/units.py": ["ONE = 1", "ONE = 10"],
    "course/exercises/n.txt": ["0", "1"],
    "course/solutions/first.py": ["def scale(x): return 2 * x"],
    "course/solutions/second.py": ["def f(): return 2"],
    "course/solutions/checks/test_first.py": [CHECKS],
    "course/solutions/checks/test_second.py": [
        f"def test_it(student): assert student.f() {s}" for s in ("== 2", "> 1")
    ],
    "course/cases/a.json": ["[0, 0]", "[3, 6]"],
    "course/cases/b.json": [None, "[4, 8]"],
    "strict": [None, ""],
    "path/limits.py": ["FACTOR = 0", "FACTOR = 70"],
    "path/extra/__init__.py": ["ZERO = 0", "ZERO = 0 + 1"],
    "work/first.py": [
        "def scale(x): return 2 * abs(x) * (x < 2)",
        "def scale(x): return 2 * x",
        "def scale(x): return x",
    ],
}


def grade(folder, previous=None):
    work = Submission(student="sam", code={"first": (folder / "work/first.py").read_text(), "second": SECOND})
    with Grader(load_course(folder / "course"), unconfined_ok=True) as grader:
        reused = grader.reuse(work, previous)
        return reused or grader.run_checks(work, previous=previous), reused is not None


@pytest.mark.parametrize("seed", range(2))
def test_a_regrade_equals_a_fresh_run_after_any_edit(tmp_path, monkeypatch, seed):
    draw = random.Random(seed)
    write_files(tmp_path, {name: texts[0] for name, texts in CHOICES.items() if texts[0] is not None})
    monkeypatch.syspath_prepend(tmp_path / "path")
    result, _ = grade(tmp_path)
    assert grade(tmp_path, result) == (result, True)
    edits = [name for name, texts in CHOICES.items() if len(texts) > 1][seed::2] + ["environment"] * seed
    for name in draw.sample(edits, len(edits)):
        if name == "environment":
            monkeypatch.setenv("REGRADE_LEVEL", "7")
        else:
            write_files(tmp_path, {name: draw.choice(CHOICES[name][1:])})
        (result, was_reused), (fresh, _) = grade(tmp_path, result), grade(tmp_path)
        assert [replace(item, inputs={}) for item in result.items] == [replace(item, inputs={}) for item in fresh.items]
        assert not was_reused, name
