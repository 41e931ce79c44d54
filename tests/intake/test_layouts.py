"""No layout merges, splits or swaps students without a refusal or a hold."""

import random
import re

import pytest

from grader.intake.discovery import discover
from grader.model.errors import UserError
from tests.intake.support import CLEAN, FLAT, HANDOUT, ITEMS, SCALE, TURN, WORK, read_all, under, work_of, zipped
from tests.support import write_files

STUB = HANDOUT["exercises/ex1_turn.py"]
IDS = ["V00123", "V00456", "a", "b", "src", "hw", "test", "q1", "1001", "data", "李伟", "de la Cruz", "lab2-kim", "new"]
PLACES = ["hw1", "Abgaben", "submissions", "2030", "ada", "repos", "課題"]
PARTS = ["aufgabe1", "aufgabe2", "partie A", "第二", "code", "x"]


def work_by(number, rng):
    """Each file says whose it is."""
    files = {
        "ex1_turn.py": f"{TURN}owner = {number}\n",
        "ex2_scale.py": f"{SCALE}owner = {number}\n",
        "basics.answers.yaml": f"owner = {number}: 1\n",
    }
    names = rng.sample(sorted(files), rng.randint(1, 3))
    folders = rng.choice([[""] * 3, ["exercises/"] * 3, ["mein Projekt/"] * 3, rng.sample(PARTS, 3)])
    return {
        f"{folder.removesuffix('/')}/{name}".lstrip("/"): files[name]
        for folder, name in zip(folders, names, strict=False)
    }


def class_of(ids, rng, first=0):
    files = {}
    for number, student in enumerate(ids, first):
        form = rng.choice(["folder", "folder", "zip", "file"])
        if form == "file":
            files[f"{student}.py"] = f"{TURN}owner = {number}\n"
        else:
            own = work_by(number, rng)
            files |= {f"{student}.zip": zipped(own)} if form == "zip" else under(f"{student}/", own)
    return files


def owners(submission):
    texts = [*submission.code.values(), *submission.answers.values()]
    return {int(number) for text in texts for number in re.findall(r"owner = (\d+)", text)}


def found_or_refused(course, path):
    try:
        return read_all(course, path)
    except UserError as error:
        assert "--one" in str(error) and "--class" in str(error)
        return None


@pytest.mark.parametrize("seed", range(4))
def test_a_class_is_each_of_its_students_or_is_refused(course, tmp_path, seed):
    rng, accepted = random.Random(seed), 0
    for trial in range(40):
        ids = rng.sample(IDS, rng.randint(2, 6))
        files, name = under(rng.choice(["", "", "download/"]), class_of(ids, rng)), rng.choice(PLACES)
        files = {f"{name}.zip": zipped(files)} if rng.random() < 0.3 else under(f"{name}/", files)
        (path,) = write_files(tmp_path / str(trial), files).iterdir()
        found = found_or_refused(course, path)
        accepted += found is not None
        if found is not None and not any(work.held for work in found.values()):
            assert {student: owners(work) for student, work in found.items()} == {
                student: {number} for number, student in enumerate(ids)
            }, [*files]
    assert accepted >= 20


@pytest.mark.parametrize("seed", range(4))
def test_one_student_is_never_split(course, tmp_path, seed):
    rng = random.Random(seed)
    for trial in range(40):
        files = work_by(0, rng)
        files |= under(rng.choice(["backup/", "old/", "v2/"]), files) if rng.random() < 0.3 else {}
        files |= rng.choice([{}, {"Bilder/a.png": ""}, {"notes/todo.txt": "x"}, {"leer.zip": zipped({})}])
        path = write_files(tmp_path / str(trial) / "kim", files)
        assert list(found_or_refused(course, path) or ["kim"]) == ["kim"], [*files]
        assert list(read_all(course, path, layout="one")) == ["kim"]


@pytest.mark.parametrize("seed", range(4))
def test_sections_are_never_final_students(course, tmp_path, seed):
    rng = random.Random(seed)
    for trial in range(25):
        ids, files = rng.sample(IDS, 9), {}
        for number, student in enumerate(ids):
            section = rng.choice(["", "Mo/", "Di/"]) if number > 3 else ["Mo/", "Di/"][number % 2]
            files[f"{section}{student}/ex1_turn.py"] = rng.choice([STUB, TURN, f"{TURN}owner = {number}\n"])
        found = found_or_refused(course, write_files(tmp_path / str(trial) / rng.choice(PLACES), files))
        assert found is None or all("ex1_turn" in found[section].held for section in ("Mo", "Di")), [*files]


@pytest.mark.parametrize(
    "files",
    [
        {"aufgabe1/ex1_turn.py": TURN, "aufgabe2/ex2_scale.py": SCALE},
        {"src/ex1_turn.py": TURN, "backup/ex1_turn.py": STUB},
        {"hw/ex1_turn.py": TURN, "hw_old/ex1_turn.py": STUB},
        {"ada/ex1_turn.py": TURN, "bo/homework.pdf": "%PDF"},
        {"ada.py": TURN, "bo.py": STUB},
    ],
    ids=" ".join,
)
def test_two_readings_are_settled_by_the_instructor(course, packed, files):
    path = packed("autumn", files)
    assert found_or_refused(course, path) is None
    assert list(read_all(course, path, layout="one")) == ["autumn"]
    assert list(read_all(course, path, layout="class")) == sorted(re.split(r"/|\.py", name)[0] for name in files)


def test_lone_files_in_a_class_are_students(course, packed):
    found = read_all(course, packed("submissions", {"ada.py": TURN, "bo.py": STUB, "cy.py": "oops(", "list.csv": ""}))
    assert {student: ("ex1_turn" in work.code, bool(work.held)) for student, work in found.items()} == {
        "ada": (True, False),
        "bo": (False, False),
        "cy": (False, True),
    }


def test_lone_files_for_different_exercises_may_be_one_students(course, packed):
    files = {"ada_1.py": TURN, "ada_2.py": SCALE, "bo_1.py": TURN, "bo_2.py": SCALE}
    assert found_or_refused(course, packed("submissions", files)) is None


def test_one_students_files_spelled_out_by_the_shell_are_not_a_class(course, tmp_path):
    with pytest.raises(UserError, match="give their folder"):
        discover([*write_files(tmp_path, FLAT).iterdir()], course)


@pytest.mark.parametrize("twin", ["ada.zip", "ada (1).zip"])
def test_a_second_hand_in_under_one_name_is_one_student(course, packed, twin):
    files = under("ada/", WORK) | under("bo/", WORK) | {twin: zipped(FLAT), "bo.zip": zipped({"ex1_turn.py": TURN})}
    found = read_all(course, packed("submissions", files))
    assert (list(found), work_of(found["ada"]), set(found["bo"].held)) == (["ada", "bo"], CLEAN, ITEMS)


@pytest.mark.parametrize("own", [{}, {"ex1_turn.py": STUB}, {"ex1_turn.py": TURN}])
@pytest.mark.parametrize("theirs", [{"ada/ex1_turn.py": TURN}, {"Ada.zip": zipped(FLAT)}, {"old/di/ex1_turn.py": TURN}])
def test_a_classmates_folder_inside_a_students_is_held(course, packed, own, theirs):
    files = under("ada/ada/", WORK) | under("cy/", WORK) | under("bo/", own | theirs)
    found = read_all(course, packed("submissions", files), enrolled={"di"})
    assert (found["ada"].held, "another student" in found["bo"].held["ex1_turn"]) == ({}, True)


def test_a_known_students_folder_is_not_taken_for_a_class(course, tmp_path):
    path = write_files(tmp_path / "ada", under("x/", FLAT) | under("y/", FLAT))
    with pytest.raises(UserError, match="has the id of a student"):
        discover([path], course, earlier={"ada": str(tmp_path)})


def test_two_folders_may_be_one_students_copies(course, packed):
    path = packed("kim", under("laptop/", FLAT) | {"usb stick/ex1_turn.py": f"{TURN}# later"})
    assert found_or_refused(course, path) is None
    assert list(read_all(course, path, layout="one")) == ["kim"]
    for said in ({"layout": "class"}, {"enrolled": {"laptop"}}):
        assert list(read_all(course, path, **said)) == ["laptop", "usb stick"]


@pytest.mark.parametrize(("shared", "is_class"), [(12, False), (4, True)])
def test_so_may_a_few_whose_code_is_much_the_same(course, packed, shared, is_class):
    def code(name):
        return TURN + "".join(f"step{n} = {n if n < shared else repr(name)}\n" for n in range(13))

    path = packed("kim", {f"{name}/ex1_turn.py": code(name) for name in ("home", "lab", "mail")})
    assert (found_or_refused(course, path) is not None) == is_class


def test_a_section_whose_students_share_no_item_is_held(course, packed):
    files = {"late/cy/ex1_turn.py": TURN, "late/di.zip": zipped({"ex2_scale.py": SCALE})} | under("ada/", WORK)
    path = packed("submissions", files)
    found = read_all(course, path)
    assert (found["ada"].held, [*found["late"].held]) == ({}, ["ex1_turn", "ex2_scale"])
    for said in ({"layout": "class"}, {"enrolled": {"late"}}):
        assert not read_all(course, path, **said)["late"].held


@pytest.mark.parametrize("folders", [("aufgabe1", "aufgabe2"), ("ex1", "mine")])
def test_folders_that_classmates_or_the_course_name_are_parts_of_the_work(course, packed, folders):
    work = {f"{folders[0]}/ex1_turn.py": TURN, f"{folders[1]}/ex2_scale.py": SCALE}
    files = under("ada/", work) | under("bo/", work if "aufgabe1" in folders else WORK)
    assert not any(work.held for work in read_all(course, packed("submissions", files)).values())
