import pytest

from grader.marks.apply import apply_marks
from grader.model.hand_in import HandIn, files_behind, version_of
from grader.model.marks import Marks
from tests.marks.results import check, item, marks_of, result

CODE = {"work": "from tools import half\n", "tools": "def half(x): ...\n", "scratch": "pass\n"}
VERSION = version_of(files_behind("work", CODE, ["work"]))
REASONS = "adjustments: [{reason: Long, points: -2}, {reason: Neat, points: 6}, {reason: Copied, points: -50}]\n"


def ada(code=CODE):
    return result(item("work", 10, check("a"), check("b", "failed")), work=HandIn(code=code))


def entry(notes, version=VERSION):
    return f"  - {{student: ada, item: work, version: '{version}', notes: [{notes}]}}\n"


@pytest.mark.parametrize(
    ("entries", "score", "pending"),
    [
        (entry("{line: 1, reason: Long}, {file: tools.py, line: 1, reason: Long}"), 3, 0),
        (entry("{reason: Neat}"), 11, 0),
        (entry("{reason: Copied}"), 0, 0),
        (entry("{reason: Long}", version=""), 3, 0),
        (entry("{reason: Lung}"), 0, 10),
        (entry("{reason: Long}") + entry("{reason: Neat}"), 0, 10),
        (entry("{reason: Long}", version="older"), 0, 10),
        (entry("{comment: Fine}", version="older"), 5, 0),
        (entry("{reason: Long}", version="older") + entry(""), 5, 0),
        (entry("{reason: Long}") + "overrides: {ada: {work: {score: 7, reason: Seen}}}", 7, 0),
    ],
)
def test_what_notes_do_to_a_score(tmp_path, entries, score, pending):
    marks = marks_of(tmp_path, f"{REASONS}code:\n{entries}")
    marked = apply_marks(ada(), marks, None)
    assert (marked.score, marked.pending) == (score, pending)
    assert apply_marks(marked, marks, None) == marked
    assert apply_marks(marked, Marks(), None) == apply_marks(ada(), Marks(), None)


@pytest.mark.parametrize(("module", "pending"), [("tools", 10), ("scratch", 0)])
def test_only_a_change_to_the_code_that_was_read_sends_it_back(tmp_path, module, pending):
    marks = marks_of(tmp_path, f"{REASONS}code:\n{entry('{reason: Long}')}")
    assert apply_marks(ada(CODE | {module: "x = 1\n"}), marks, None).pending == pending
