"""A learner deletes or renames what was handed out."""

import shutil

import pytest

from grader.authoring.release import release_course
from grader.course.load import load_course
from grader.grading.grader import Grader
from grader.model.course import KEPT_STUBS
from grader.study.own_work import read_work
from grader.study.workspace import start_workspace, welcome
from tests.study.learner import DOUBLE, TINY_COURSE
from tests.support import run_grader, write_files

FIRST = "exercises/ex1_double.py"
HALVE_BY_DOUBLE = "from ex1_double import double\n\ndef halve(x):\n    return x / double(1)\n"


@pytest.fixture
def handout(tiny_course):
    release_course(load_course(tiny_course), tiny_course.with_name("handout"), None)
    return tiny_course.with_name("handout")


@pytest.fixture
def old_workspace(workspace):
    """As 0.1.0 made them."""
    shutil.rmtree(workspace / KEPT_STUBS)
    return workspace


def checked(folder):
    course = load_course(folder)
    with Grader(course, unconfined_ok=True) as grader:
        result = grader.grade(read_work(course, folder))
    assert not grader.problems
    return result


@pytest.mark.parametrize("kind", ["workspace", "old_workspace"])
def test_a_renamed_function_or_a_deleted_file_costs_nothing_later(kind, request):
    folder = request.getfixturevalue(kind)
    write_files(folder, {FIRST: DOUBLE.replace("double", "twice"), "exercises/ex2_halve.py": HALVE_BY_DOUBLE})
    first, second, _ = checked(folder).items
    assert (first.score, second.score, second.followed) == (0, 4, ("ex1_double",))
    (folder / FIRST).unlink()
    result = checked(folder)
    assert [item.score for item in result.items] == [0, 4, 0]
    assert f"{FIRST} is missing" in result.notes[0] and "grader start ." in result.notes[0]


def test_with_every_file_deleted_the_solutions_are_not_taken_for_the_work(workspace):
    for name in (FIRST, "exercises/ex2_halve.py", "exercises/essay.md"):
        (workspace / name).unlink()
    result = checked(workspace)
    assert (result.score, len(result.notes)) == (0, 3)


@pytest.mark.parametrize("kind", ["workspace", "handout"])
def test_a_renamed_file_is_read_and_starting_again_says_that_it_no_longer_is(kind, request):
    folder = request.getfixturevalue(kind)
    (write_files(folder, {FIRST: DOUBLE}) / FIRST).rename(folder / "exercises/mine.py")
    result = checked(folder)
    assert result.items[0].all_passed and "mine.py was read as ex1_double.py" in result.notes[0]
    assert "no longer read" in welcome(folder, start_workspace(folder, None))
    assert (folder / FIRST).read_text(encoding="utf-8") == TINY_COURSE[FIRST]


def test_in_a_handout_the_advice_for_a_deleted_file_works(handout):
    (handout / FIRST).unlink()
    assert "`grader start .` restores it" in " ".join(run_grader("check", cwd=handout).stdout.split())
    assert run_grader("start", ".", cwd=handout).stdout.startswith("Restored")
    assert checked(handout).notes == ()
    (handout / FIRST).unlink()
    shutil.rmtree(handout / ".grader")
    assert "copy it from the handout again" in checked(handout).notes[0]


def test_a_workspace_made_from_a_handout_that_was_worked_in_has_fresh_stubs(handout):
    write_files(handout, {FIRST: DOUBLE, "exercises/essay.md": "## Answer\nMine.\n"})
    start_workspace(folder := handout.with_name("fresh"), handout)
    for name in (FIRST, "exercises/essay.md"):
        assert (folder / name).read_text(encoding="utf-8") == TINY_COURSE[name]


def test_starting_again_gives_an_old_workspace_the_stubs_and_not_its_own_work(old_workspace):
    write_files(old_workspace, {FIRST: DOUBLE})
    assert start_workspace(old_workspace, None).written == ()
    assert load_course(old_workspace).stub("ex1_double").read_text(encoding="utf-8") == TINY_COURSE[FIRST]
    assert (old_workspace / FIRST).read_text(encoding="utf-8") == DOUBLE


def test_the_kept_stubs_are_not_read_as_work_that_is_handed_in(handout, tiny_course):
    write_files(handout, {FIRST: DOUBLE, KEPT_STUBS / "ex1_double.py": "# from an earlier edition\ndouble = None\n"})
    archive = shutil.make_archive(handout.with_name("sam"), "zip", handout)
    for work in (handout, archive):
        graded = run_grader("grade", work, "--course", tiny_course, "--unconfined", cwd=handout.parent)
        assert "4 / 10" in graded.stdout, graded.stdout + graded.stderr
