from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from grader.intake.discovery import discover
from grader.intake.select_files import read
from grader.model.errors import UserError
from tests.intake.support import CLEAN, FLAT, HANDOUT, ITEMS, TURN, WORK, read_all, under, work_of, zipped
from tests.support import write_files


def canvas(person, files, first=9000):
    return {f"{person}_{first + at}_{name}": content for at, (name, content) in enumerate(files.items())}


def blackboard(username, stamp, files, name="", title="Lab_2"):
    stem = f"{title}_{username}_attempt_{stamp}"
    receipt = {f"{stem}.txt": f"Name: {name} ({username})\nAssignment: {title}\n"} if name else {}
    return under(f"{stem}_", files) | receipt


def test_canvas(course, packed):
    renamed = {name.replace(".", "-1.", 1): text for name, text in FLAT.items()}
    files = canvas("quillada_4101", renamed) | canvas("quillada_LATE_4102", {"hw-2.zip": zipped(WORK)})
    files |= canvas("müller_zoë_4103", FLAT) | canvas("team_2_4104", FLAT) | {"reedbo_4105_text.html": "<p>"}
    found = read_all(course, packed("submissions", files))
    assert [(student, work.name, work.flagged_late) for student, work in found.items()] == [
        ("4101", "quillada", False),
        ("4102", "quillada", True),
        ("4103", "müller_zoë", False),
        ("4104", "team_2", False),
        ("4105", "reedbo", False),
    ]
    assert [work_of(work) == CLEAN for work in found.values()] == [True] * 4 + [False]


def test_canvas_restores_a_helpers_name_for_a_class_of_one(course, packed):
    found = read_all(course, packed("download", canvas("quillada_4101", FLAT | {"my_utils-3.py": "a = 1\n"})))
    assert found["4101"].code == CLEAN.code | {"my_utils": "a = 1\n"}


def test_anonymous_canvas_ids_that_differ_only_in_case_stay_apart(course, packed):
    files = canvas("anon_Ab3dE", FLAT) | canvas("LATE_anon_ab3de", FLAT) | canvas("anon_Zz9", FLAT)
    found = read_all(course, packed("submissions", files))
    assert len({student.lower() for student in found}) == 3 and "Zz9" in found
    assert sum(work.flagged_late for work in found.values()) == 1


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_moodle(course, packed, joint):
    files = under(f"Ada Quill_7301_assignsubmission_file{joint}", FLAT)
    files |= {f"Ada Quill_7302_assignsubmission_file{joint}work.zip": zipped(WORK)}
    files |= {f"Ada Quill_7301_assignsubmission_onlinetext{joint}onlinetext.html": "<p>"}
    found = read_all(course, packed("ML101-Lab 2-55", files))
    assert {student: (work.name, work_of(work)) for student, work in found.items()} == dict.fromkeys(
        ["7301", "7302"], ("Ada Quill", CLEAN)
    )


def test_blackboard_reads_the_latest_attempt_apart_from_the_others(course, packed):
    files = blackboard("s_aquill", "2030-01-30-09-00-00", {"ex1_turn.py": "old", "gone.py": ""}, "Ada Quill")
    files |= blackboard("s_aquill", "2030-01-31-23-59-01", FLAT, "Ada Quill")
    files |= blackboard("s_breed", "2030-01-29-10-00-00", {"work.zip": zipped(WORK)})
    ada, bo = read_all(course, packed("gradebook_ML101_Lab_2", files)).values()
    assert (ada.student, ada.name, ada.code) == ("s_aquill", "Ada Quill", CLEAN.code)
    assert ada.submitted_at == datetime(2030, 1, 31, 23, 59, 1)
    assert (bo.student, work_of(bo)) == ("s_breed", CLEAN)


def test_a_blackboard_title_that_looks_like_canvas(course, packed):
    files = {}
    for username in ("ada", "bob"):
        files |= blackboard(username, "2030-01-31-09-00-00", FLAT, title="lab_2_3")
    assert list(read_all(course, packed("download", files))) == ["ada", "bob"]


POSES = [
    "quillada_4101_1_ex1_turn.py",
    "4101_1111_ex1_turn.py",
    "Ada Quill_4101_assignsubmission_file_ex1_turn.py",
    "Lab_2_4101_attempt_2031-01-01-00-00-00_ex1_turn.py",
    "4101_attempt_2031-01-01-00-00-00.txt",
]


@pytest.mark.parametrize(
    "prefix", ["mal_{}_9000_", "Mal_{}_assignsubmission_file_", "Lab_2_{}_attempt_2030-01-31-09-00-00_"]
)
def test_a_files_name_cannot_pose_as_a_classmates(course, packed, prefix):
    theirs = {f"{at}{name}": "mine = 1" for name in POSES for at in ("", "a", "b", "c")}
    found = read_all(course, packed("download", under(prefix.format(4101), FLAT) | under(prefix.format(666), theirs)))
    assert list(found) == ["4101", "666"]
    assert work_of(found["4101"]) == CLEAN
    assert found["666"].submitted_at == found["4101"].submitted_at


def test_dated_zips_are_not_a_canvas_download(course, packed):
    names = ["ada_2030_11_final", "bob_2030_12_final"]
    assert list(read_all(course, packed("submissions", {f"{name}.zip": zipped(WORK) for name in names}))) == names


def test_numbered_pictures_are_not_one_either(hand_in):
    assert hand_in(FLAT | {f"plot_{size}_1_a.png": "" for size in range(1, 20)}) == CLEAN


def test_a_download_spelled_out_by_the_shell_with_a_folder_added(course, tmp_path):
    write_files(tmp_path, canvas("a_1", FLAT) | canvas("b_2", FLAT) | under("emailed/", FLAT))
    assert list(read_all(course, *tmp_path.iterdir())) == list(read_all(course, tmp_path)) == ["1", "2", "emailed"]


def test_a_large_download_is_read_from_many_threads(course, tmp_path):
    files = {f"s_{at}_{at}_ex1_turn.py": f"{TURN}# {at}" for at in range(1, 2001)}
    sources = discover([write_files(tmp_path, {"all.zip": zipped(files)}) / "all.zip"], course).sources
    with ThreadPoolExecutor(8) as pool:
        texts = {work.student: work.code["ex1_turn"] for work in pool.map(lambda one: read(one, course), sources)}
    assert texts == {str(at): f"{TURN}# {at}" for at in range(1, 2001)}


@pytest.mark.parametrize("names", [("cs_101_2030_ada", "cs_101_2030_bob"), ("hw_1_4101_ada", "hw_1_4102_bob")])
def test_numbered_repositories_are_not_one_canvas_student(course, packed, names):
    assert (
        tuple(read_all(course, packed("submissions", under(f"{names[0]}/", WORK) | under(f"{names[1]}/", WORK))))
        == names
    )


def test_a_student_called_anon_is_still_late(course, packed):
    found = read_all(course, packed("submissions", canvas("anon_LATE_4101", FLAT)))
    assert found["4101"].flagged_late


@pytest.mark.parametrize("entry", ["reedbo_7_link.html", "Bo Reed_7_assignsubmission_onlinetext/onlinetext.html"])
def test_an_entry_typed_into_the_lms_is_held(course, packed, entry):
    assert set(read_all(course, packed("submissions", {entry: "<a>"}))["7"].held) == ITEMS


def test_what_only_an_earlier_attempt_has_is_held(course, packed):
    files = blackboard("ada", "2030-01-30-09-00-00", {"work.zip": zipped(WORK)}, "Ada Quill")
    files |= blackboard("ada", "2030-01-31-09-00-00", {"ex1_turn.py": "new"}, "Ada Quill")
    ada = read_all(course, packed("gradebook", files))["ada"]
    assert (ada.code, set(ada.held)) == ({"ex1_turn": "new"}, ITEMS - {"ex1_turn"})


WORK_ALONE = {"ex1_turn.py": TURN}
NUMBERED = {"4242_ex1_turn.py": TURN}  # as students who are told to put their number first


@pytest.mark.parametrize(
    ("files", "people"),
    [
        (canvas("team_101_103", WORK_ALONE) | canvas("team_102_104", WORK_ALONE, 9100), ["103", "104"]),
        (canvas("team_101_103", FLAT) | canvas("lab_7_104", FLAT, 9100), ["103", "104"]),
        (canvas("team_101_103", WORK_ALONE) | canvas("red_104", WORK_ALONE, 9100), ["103", "104"]),
        (canvas("team_101_LATE_103", WORK_ALONE) | {"team_102_104_text.html": "<p>"}, ["103", "104"]),
        (canvas("quillada_103", NUMBERED | FLAT) | canvas("reedbo_104", NUMBERED, 9100), ["103", "104"]),
    ],
)
def test_a_number_in_a_groups_name_or_a_files_is_not_the_canvas_id(course, packed, files, people):
    assert list(read_all(course, packed("submissions", files))) == people


def test_where_nothing_says_which_number_is_the_id_a_roster_must(course, packed):
    path = packed("submissions", canvas("quillada_103", NUMBERED) | canvas("blue_7_104", WORK_ALONE, 9100))
    with pytest.raises(UserError, match=r"could be from Canvas user .* --roster"):
        discover([path], course)
    assert list(read_all(course, path, enrolled={"103", "104"})) == ["103", "104"]


def test_a_stub_in_the_latest_attempt_does_not_hide_earlier_work(course, packed):
    files = blackboard("ada", "2030-01-30-09-00-00", {"mine.py": TURN}, "Ada Quill")
    files |= blackboard("ada", "2030-01-31-09-00-00", {"ex1_turn.py": HANDOUT["exercises/ex1_turn.py"]}, "Ada Quill")
    assert list(read_all(course, packed("gradebook", files))["ada"].held) == ["ex1_turn"]


@pytest.mark.parametrize(
    ("heading", "nothing"),
    [("Submission Field:", "There is no student submission text data for this assignment."), ("Texto:", "No hay.")],
)
def test_text_typed_into_blackboard_holds_what_is_missing(course, packed, heading, nothing):
    files = {}
    for who in ("ada", "bo", "cy", "di"):
        stem = f"Lab_{who}_attempt_2030-01-31-09-00-00"
        typed = "kept: b" if who == "ada" else nothing
        listed = f"Files:\n\tOriginal filename: ex1_turn.py\n\tFilename: {stem}_ex1_turn.py\n"
        receipt = f"Name: X ({who})\nAssignment: Lab\n\n{heading}\n{typed}\n\n{listed}".replace("\n", "\r\n")
        files |= {f"{stem}.txt": receipt, f"{stem}_ex1_turn.py": FLAT["ex1_turn.py"]}
    found = read_all(course, packed("download", files))
    assert "typed into Blackboard" in found["ada"].held["basics"]
    assert [who for who, work in found.items() if work.held] == ["ada"]
