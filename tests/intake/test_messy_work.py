import pytest
from msgspec.structs import replace

from grader.course.load import load_course
from grader.intake.select_files import read_workspace
from tests.intake.support import (
    CLEAN,
    ESSAY,
    FLAT,
    HANDOUT,
    SCALE,
    SHEET,
    SOLUTIONS,
    TURN,
    WORK,
    make_course,
    notebook,
    read_all,
    under,
    zipped,
)
from tests.support import write_files


def renamed(old, new, content=None):
    return {name: text for name, text in FLAT.items() if name != old} | {new: content or FLAT[old]}


LAYOUTS = {
    "as handed out": WORK,
    "flat": FLAT,
    "enclosed": under("my stuff/", WORK),
    "enclosed twice": under("Desktop/Ada's/", FLAT),
    "named like a classmate": under("bob/", WORK),
    "a folder for each part": {
        "ex1/ex1_turn.py": TURN,
        "ex2/ex2_scale.py": SCALE,
        "written/essay.md": ESSAY,
        "basics/basics.answers.yaml": SHEET,
    },
    "beside pictures": under("rotations/", WORK) | {"pics/a.png": b"\x89PNG"},
    "macOS": under("hw/", WORK) | {"__MACOSX/hw/exercises/._ex1_turn.py": b"\0\5", "hw/.DS_Store": b"\0"},
    "git and checkpoints": WORK | {".git/ex1_turn.py": "old", "exercises/.ipynb_checkpoints/ex1_turn.py": "old"},
    "hidden venv": WORK | {".venv/lib/ex1_turn.py": "other"},
    "named venv": FLAT | {"myenv/pyvenv.cfg": "", "myenv/bin/ex1_turn.py": "other", "myenv/lib/a/__init__.py": ""},
    "a folder and its zip": under("rotations/", WORK) | {"rotations.zip": zipped(WORK)},
    "a backup": WORK | under("backup 2/", WORK) | under("old/", WORK),
    "own zip": {"work.zip": zipped(under("work/", WORK))},
    "zip beside its contents": WORK | {"ada.zip": zipped(WORK)},
    "in the handout": HANDOUT | WORK,
    "beside the handout": HANDOUT | FLAT,
    "beside a copy of the handout": WORK | under("turning-2030/", HANDOUT),
    "identical copies": FLAT | {"ex1_turn (1).py": TURN, "old/basics.answers.yaml": SHEET},
    "notebook and its export": FLAT | {"ex1_turn.ipynb": notebook("# a cell", TURN)},
    "empty file": FLAT | {"ex1_turn (2).py": "\n"},
    "BOM and CRLF": {name: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode() for name, text in FLAT.items()},
    "UTF-16": {name: text.replace("\n", "\r\n").encode("utf-16") for name, text in FLAT.items()},
}
NAMES = {
    "ex1_turn.py": [
        *("Ex1_Turn.py", "EX1_TURN.PY", "ex1_turn (1).py", "ex1_turn(12).py", "ex1_turn-2.py", "ex1_turn.py.txt"),
        *("ex1_turn.py.py", "ex1_turn copy 2.py", "ex1_turn - Copy.py", "Copy of ex1_turn.py", "ex1-turn.py"),
        *("ex1_turn (1)-3.py", "ex1_turn-1.py.txt", "ex1_turn.py (1).txt", "ex1 turn.py"),
        "ex1_turn-0b9f6a3e-1c2d-4e5f-8a7b-123456789012.py",
    ],
    "basics.answers.yaml": [
        *("Basics.Answers.YAML", "basics.answers.yml", "basics-1.answers.yaml", "basics.answers (1).yaml"),
        *("basics.answers-2.yaml", "basics.answers.yaml.txt", "basics_answers.yaml", "basics.answers.txt"),
    ],
    "essay.md": ["Essay.md", "essay (1).md", "essay-2.md", "essay.md.txt"],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_messy_work_reads_as_clean_work(hand_in, layout):
    assert hand_in(LAYOUTS[layout]) == CLEAN


@pytest.mark.parametrize(("old", "new"), [(old, new) for old, names in NAMES.items() for new in names])
def test_renamed_files_are_found(hand_in, old, new):
    assert hand_in(renamed(old, new)) == CLEAN


def test_a_windows_zip_may_use_backslashes(course, tmp_path):
    write_files(tmp_path, {"ada.ZIP": zipped({f"hw\\{path}".replace("/", "\\"): WORK[path] for path in WORK})})
    assert read_all(course, tmp_path / "ada.ZIP") == {"ada": CLEAN}


def test_a_number_is_a_copy_mark_only_where_it_names_nothing(tmp_path):
    files = {"exercises/course.yaml": "title: T\nquizzes: {week: {points: 1}, week-2: {points: 1}}"}
    course = load_course(write_files(tmp_path / "course", files | {"quizzes/week.yaml": "", "quizzes/week-2.yaml": ""}))
    write_files(tmp_path / "ada", {"week-2.answers.yaml": "q: 2", "week-3.answers.yaml": "q: 1"})
    assert read_all(course, tmp_path / "ada")["ada"].answers == {"week": "q: 1", "week-2": "q: 2"}


@pytest.mark.parametrize(
    ("item", "first", "second"),
    [
        ("ex1_turn", "ex1_turn.py", "ex1_turn (1).py"),
        ("ex1_turn", "ex1_turn.py", "old/ex1_turn.py"),
        ("basics", "basics.answers.yaml", "basics-1.answers.yaml"),
        ("why", "essay.md", "essay-2.md"),
    ],
)
def test_two_different_candidates_hold_that_item_alone(hand_in, item, first, second):
    submission = hand_in(FLAT | {second: "kept: a\n"})
    assert list(submission.held) == [item]
    assert first in submission.held[item] and second in submission.held[item]
    assert submission.code == CLEAN.code  # a held exercise can still be imported by the others
    assert submission.answers == {quiz: text for quiz, text in CLEAN.answers.items() if quiz != item}


@pytest.mark.parametrize("name", ["ex1.py", "ada_ex1_turn.py", "ex1_turn_final.py"])
def test_a_near_name_counts_when_nothing_else_is_there(hand_in, name):
    submission = hand_in(HANDOUT | renamed("ex1_turn.py", name))
    assert submission.code["ex1_turn"] == TURN
    assert name in submission.notes[0]


def test_a_near_name_never_displaces_the_right_one(hand_in):
    submission = hand_in(FLAT | {"ex1_turn_old.py": "def turn(x): ...\n"})
    assert (submission.code["ex1_turn"], submission.held) == (TURN, {})


def test_tests_and_helpers_are_not_taken_for_a_missing_exercise(hand_in):
    others = {"test_ex1_turn.py": TURN, "utils.py": TURN, "ex1_turn_plots.py": "def plot(): ...\n"}
    assert "ex1_turn" not in hand_in({"ex2_scale.py": f"import utils\n{SCALE}"} | others).code


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *(("ex1_turn.py", name) for name in ("homework.py", "ex1_turn.txt", "ex1_turn", "ex1_turn+%281%29.py")),
        *(("basics.answers.yaml", name) for name in ("answers.yaml", "basics.yaml", "ada_basics.answers.yaml")),
        ("essay.md", "ada essay.md"),
    ],
)
def test_misnamed_work_is_read_and_said(hand_in, old, new):
    submission = hand_in(
        under("handout/", HANDOUT | {"quizzes/basics.yaml": "questions:\n- id: a"}) | renamed(old, new)
    )
    assert replace(submission, notes=()) == CLEAN
    assert f"{new} was read as {old}" in submission.notes[0]


@pytest.mark.parametrize(
    ("item", "old", "new"),
    [("why", "essay.md", "essay.docx"), ("basics", "basics.answers.yaml", "basics.answers.yaml.rtf")],
)
def test_work_in_a_document_is_held_and_not_a_zero(hand_in, item, old, new):
    assert list(hand_in(renamed(old, new)).held) == [item]
    assert hand_in(FLAT | {new: "a print of it"}) == CLEAN


def test_a_sheet_is_never_taken_for_another_quizs(tmp_path):
    files = {"exercises/course.yaml": "title: T\nquizzes: {a: {points: 1}, b: {points: 1}}"}
    course = load_course(write_files(tmp_path / "c", files | {f"quizzes/{q}.yaml": "" for q in ("a", "b", "a_extra")}))
    write_files(tmp_path, {"ada/a_extra.answers.yaml": "q: 1", "bo/answers.yaml": "q: 1"})
    ada, bo = read_all(course, tmp_path / "ada", tmp_path / "bo").values()
    assert (ada.answers, ada.held, bo.answers, list(bo.held)) == ({}, {}, {}, ["a", "b"])


@pytest.mark.parametrize("name", ["ex1_turn.py", "ada.py"])
def test_a_lone_file_is_a_submission(course, tmp_path, name):
    write_files(tmp_path, {name: TURN, "ex2_scale.py": SCALE})
    assert read_all(course, tmp_path / name)[name[:-3]].code == {"ex1_turn": TURN}


def test_a_copy_of_the_solutions_earns_nothing_and_holds_nothing(hand_in):
    submission = hand_in(HANDOUT | SOLUTIONS | {"exercises/ex1_turn.py": TURN})
    assert submission.code == {"ex1_turn": TURN, "ex2_scale": HANDOUT["exercises/ex2_scale.py"]}
    assert not submission.held
    assert "solutions/" in submission.notes[0]


def test_references_copied_without_their_checks_are_not_graded_either(hand_in):
    submission = hand_in({"ex1_turn.py": TURN, "solutions/ex2_scale.py": SOLUTIONS["solutions/ex2_scale.py"]})
    assert submission.code == {"ex1_turn": TURN}


def test_a_student_may_keep_their_own_work_in_solutions(hand_in):
    assert hand_in(HANDOUT | under("solutions/", FLAT)) == CLEAN


@pytest.mark.parametrize("folder", ["solutions", "exercises"])
def test_the_courses_own_folders_are_submissions(tmp_path, folder):
    course = make_course(
        write_files(tmp_path, under("solutions/samples/a/", FLAT) | under("solutions/samples/b/", FLAT))
    )
    (submission,) = read_all(course, course.root / folder).values()
    assert submission.code == {name: (HANDOUT | SOLUTIONS)[f"{folder}/{name}.py"] for name in CLEAN.code}
    assert (submission.student, submission.held, submission.notes) == (folder, {}, ())


def test_own_modules_and_packages_come_along(hand_in):
    own = {"my_utils-1.py": "a = 1\n", "tools/__init__.py": "", "tools/deep/maths.py": "b = 2\n", "drafts/x.py": "c"}
    assert hand_in(HANDOUT | WORK | under("exercises/", own)).code == CLEAN.code | {
        "my_utils": "a = 1\n",
        "tools.__init__": "",
        "tools.deep.__init__": "",
        "tools.deep.maths": "b = 2\n",
    }


def test_modules_further_out_come_only_if_named(hand_in):
    files = {
        "exercises/ex1_turn.py": "import one\n",
        "one.py": "from lib import two\n",
        "lib/two.py": "",
        "setup.py": "",
    }
    assert set(hand_in(files).code) == {"ex1_turn", "one", "lib.__init__", "lib.two"}


def test_a_helper_in_doubt_holds_the_exercises_that_import_it(hand_in):
    submission = hand_in(FLAT | {"ex1_turn.py": "from util import turn\n", "util-1.py": "a = 1", "util-2.py": "a = 2"})
    assert list(submission.held) == ["ex1_turn"]
    assert "util-1.py" in submission.held["ex1_turn"] and "util-2.py" in submission.held["ex1_turn"]


def test_the_helper_that_python_imported_wins_over_its_copies(hand_in):
    assert hand_in(FLAT | {"util.py": "a = 1", "util (1).py": "a = 2"}).code["util"] == "a = 1"


def test_files_that_cannot_be_work_are_named(hand_in):
    submission = hand_in({"results.npy": "1,2"})
    assert (submission.code, submission.held) == ({}, {})
    assert "results.npy" in submission.notes[0]


def test_in_a_handout_the_file_being_edited_is_not_taken_for_a_stub(tmp_path):
    folder = write_files(tmp_path / "ada", HANDOUT | WORK | {"exercises/ex1_turn copy.py": "old = 1\n"})
    write_files(folder, {"drafts/ex1.py": "def turn(x): ...\n"})
    course = load_course(folder)
    assert read_workspace(folder, course) == replace(CLEAN, in_place=True)
    write_files(folder, {"exercises/ex1_turn.py": "new = 1\n"})
    assert read_workspace(folder, course).code["ex1_turn"] == "new = 1\n"
