"""Checking again at each save."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest

from grader.course.load import load_course
from grader.grading.grader import Grader
from grader.model.errors import CancelledError
from grader.model.submission import Submission
from grader.study import file_changes
from grader.study.watch import updates
from tests.study.learner import DOUBLE, ENDLESS, HALVE, TINY_COURSE, WRONG_DOUBLE
from tests.support import write_files


@pytest.fixture
def changes(workspace):
    stop = threading.Event()
    patience = threading.Timer(60, stop.set)  # so that a missed save fails the test, and does not hang it
    patience.start()
    with closing(updates(load_course(workspace), workspace, None, stop)) as found:
        verdicts = (update for update in found if not (update.checking or update.explained))
        assert scores(next(verdicts)) == [0, 0, 0]
        yield verdicts
    patience.cancel()


def scores(update):
    return [item.score for item in update.result.items]


def test_each_save_redoes_only_what_it_touches(workspace, changes):
    write_files(workspace, {"exercises/ex2_halve.py": HALVE})
    first = next(changes)
    assert (scores(first), first.edited) == ([0, 4, 0], ("ex2_halve",))
    write_files(workspace, {"exercises/.swap": DOUBLE})
    (workspace / "exercises/.swap").replace(workspace / "exercises/ex1_double.py")
    second = next(changes)
    assert (scores(second), second.edited) == ([4, 4, 0], ("ex1_double",))
    assert second.result.items[1] == first.result.items[1]
    write_files(workspace, {"exercises/essay.md": "## Answer\nTo have more.\n"})
    assert scores(next(changes)) == [4, 4, 2]


def test_a_module_of_the_learners_own_is_followed_from_before_it_exists(workspace, changes):
    for files, expected in [
        ({"exercises/ex1_double.py": "from tools import double\n"}, 0),
        ({"exercises/tools.py": DOUBLE}, 4),
        ({"exercises/tools.py": WRONG_DOUBLE}, 0),
    ]:
        write_files(workspace, files)
        assert scores(next(changes))[0] == expected


def test_a_deleted_exercise_is_not_answered_by_its_solution(workspace, changes):
    write_files(workspace, {"exercises/ex1_double.py": DOUBLE})
    assert scores(next(changes))[0] == 4
    (workspace / "exercises/ex1_double.py").unlink()
    assert scores(next(changes))[0] == 0


def test_the_courses_own_files_may_change_break_and_be_corrected(workspace, changes):
    write_files(workspace, {"exercises/ex1_double.py": WRONG_DOUBLE})
    assert scores(next(changes))[0] == 0
    write_files(workspace, {"solutions/ex1_double.py": WRONG_DOUBLE})
    assert scores(next(changes))[0] == 4
    write_files(workspace, {"exercises/course.yaml": "titel: Tiny\n"})
    broken = next(changes)
    assert broken.result is None and "unknown key 'titel'" in broken.errors[0]
    write_files(workspace, {"exercises/course.yaml": TINY_COURSE["exercises/course.yaml"].replace("4", "7")})
    assert scores(next(changes))[0] == 7


def test_the_saved_exercise_is_judged_before_those_that_import_it(workspace, changes):
    halve = "from ex1_double import double\n\ndef halve(x):\n    return x / double(1)\n"
    write_files(workspace, {"exercises/ex2_halve.py": halve})
    next(changes)
    write_files(workspace, {"exercises/ex1_double.py": WRONG_DOUBLE})
    first, second = next(changes), next(changes)
    assert first.result.items[0].checks[0].status == "failed"
    assert (scores(second), second.result.items[1].followed) == ([0, 4, 0], ("ex1_double",))
    write_files(workspace, {"exercises/ex1_double.py": DOUBLE})
    first, second = next(changes), next(changes)
    assert (scores(first), first.result.items[1].followed) == ([4, 4, 0], ("ex1_double",))
    assert (second.result.score, second.result.items[1].followed) == (8, ())


@pytest.mark.parametrize(
    ("saved", "expected"),
    [
        ({"exercises/ex1_double.py": DOUBLE}, [4, 0, 0]),
        ({"exercises/ex2_halve.py": HALVE}, [0, 4, 0]),
        ({"solutions/checks/test_ex1_double.py": "def test_is_there(student):\n    student.double\n"}, [4, 0, 0]),
    ],
)
def test_a_save_cancels_a_check_that_hangs(patient_course, workspace, changes, saved, expected):
    write_files(workspace, {"exercises/ex1_double.py": ENDLESS})
    threading.Timer(0.5, write_files, (workspace, saved)).start()
    verdict = next(changes)
    assert (scores(verdict), verdict.errors) == (expected, ())


def test_cancelling_keeps_the_grader_fit_for_more(patient_course, tiny_course):
    with Grader(load_course(tiny_course), unconfined_ok=True) as grader, ThreadPoolExecutor(1) as thread:
        grader.cancel()
        hanging = thread.submit(grader.grade, Submission(student="sam", code={"ex1_double": ENDLESS}))
        while not wait([hanging], 0.3).done:
            grader.cancel()
        assert isinstance(hanging.exception(), CancelledError)
        assert (grader.grade(Submission(student="sam", code={"ex1_double": DOUBLE})).score, grader.problems) == (4, {})


def truncate_then_write(file, text):
    with file.open("w", encoding="utf-8") as opened:
        time.sleep(0.05)
        opened.write(text)


def move_away_then_write(file, text):
    backup = file.rename(f"{file}~")
    time.sleep(0.05)
    file.write_text(text, encoding="utf-8")
    backup.unlink()


def rename_over(file, text):
    write_files(file.parent, {"saving.tmp": text})
    time.sleep(0.05)
    file.with_name("saving.tmp").replace(file)


def test_each_way_of_saving_gives_one_verdict(workspace, changes, monkeypatch):
    monkeypatch.setattr(file_changes, "REPLACE_SECONDS", 30)
    for save in (truncate_then_write, move_away_then_write, rename_over):
        for text, message in ((DOUBLE, ""), (WRONG_DOUBLE, "15")):
            editor = threading.Timer(0.05, save, (workspace / "exercises/ex1_double.py", text))
            editor.start()
            (check,) = next(changes).result.items[0].checks
            editor.join()
            assert (check.status, message in check.message) == ("failed" if message else "passed", True)
