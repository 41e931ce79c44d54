import re
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.intake.discovery import discover
from grader.intake.files import FileNode
from grader.intake.source import Source
from grader.intake.student_ids import IdRequest, assign_ids
from grader.model.errors import UserError
from tests.intake.support import CLEAN, FLAT, SOLUTIONS, TURN, WORK, read_all, under, work_of, zipped
from tests.support import write_files

CLASS = under("ada/", WORK) | under("bob/hw/", FLAT) | {"cy.zip": zipped(WORK)}
OTHER = {"ex1_turn.py": "mine = 1\n"}


@pytest.mark.parametrize("name", ["submissions", "autumn"])
@pytest.mark.parametrize("enclosing", ["", "autumn/", "download/hw2/"])
def test_a_class_is_found_however_it_is_enclosed(course, packed, name, enclosing):
    path = packed(name, under(enclosing, CLASS))
    if name == "submissions" and enclosing and path.is_dir():  # its one folder may be its one student
        with pytest.raises(UserError, match="could each be one student's work or a class"):
            discover([path], course)
        path /= enclosing
    found = read_all(course, path)
    assert list(found) == ["ada", "bob", "cy"]
    assert all(work_of(submission) == CLEAN for submission in found.values())


@pytest.mark.parametrize(
    "theirs",
    [
        under("mal/ada/", OTHER) | under("mal/bob/", OTHER),
        {"mal/quillada_4101_90022_ex1_turn.py": "x", "mal/Ada_7_assignsubmission_file/ex1_turn.py": "x"},
        {"mal.zip": zipped(under("../ada/", OTHER) | under("/bob/", OTHER))},
        {"mal.zip": b"not a zip"},
        {"mal/": ""},
        {"mal_4101_90022_work.zip": zipped(OTHER)},
        {"exercises.zip": zipped(OTHER)},
        under("exercises/", OTHER),
        under("solutions/", OTHER),
        {"mal.rar": b"Rar!"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_one_student_cannot_change_how_the_others_are_found(course, packed, theirs):
    found = read_all(course, packed("autumn", CLASS | theirs))
    assert len(found) == 4
    assert all(work_of(found[student]) == CLEAN for student in ("ada", "bob", "cy"))


def test_stray_files_belong_to_nobody(course, packed):
    found = discover([packed("autumn", CLASS | {"ex1_turn.py": TURN, "list.pdf": "", ".DS_Store": ""})], course)
    assert [source.student for source in found.sources] == ["ada", "bob", "cy"]
    assert "autumn" in found.notes[0] and "ex1_turn.py" in found.notes[0] and "list.pdf" in found.notes[0]


def test_empty_folders_and_unfinished_work_are_students(course, packed):
    found = read_all(course, packed("submissions", {"ada/ex1_turn.py": TURN, "bob/ex1_turn.py": "", "cy/": ""}))
    assert list(found) == ["ada", "bob", "cy"]
    assert (found["cy"].held, found["cy"].notes) == ({}, ("No files were handed in.",))


@pytest.mark.parametrize("names", [("ex1-01", "ex1-02"), ("ada", "homework"), ("submission_1", "submission_2")])
def test_students_may_be_called_anything(course, packed, names):
    assert (
        tuple(read_all(course, packed("submissions", under(f"{names[0]}/", FLAT) | under(f"{names[1]}/", OTHER))))
        == names
    )


@pytest.mark.parametrize(
    ("name", "student"), [("submissions", "ada"), ("hw2-submissions", "ada"), ("bo-section-b", "bo-section-b")]
)
def test_one_folder_is_a_student_only_inside_one_called_submissions(course, packed, name, student):
    assert list(read_all(course, packed(name, under("ada/", WORK)))) == [student]


def test_the_only_student_in_a_class_cannot_pose_as_others(course, tmp_path):
    write_files(tmp_path, under("submissions/mal/ada/", FLAT) | under("submissions/mal/bob/", OTHER))
    with pytest.raises(UserError, match="--class"):
        discover([tmp_path / "submissions"], course)
    found = read_all(course, tmp_path / "submissions", layout="class")
    assert (list(found), list(found["mal"].held)) == (["mal"], ["ex1_turn"])


def test_nor_can_one_among_a_folder_spelled_out_by_the_shell(course, tmp_path):
    write_files(tmp_path, CLASS | under("mal/ada/", OTHER) | under("mal/dee/", OTHER))
    assert list(read_all(course, *tmp_path.iterdir())) == ["ada", "bob", "cy", "mal"]


def test_cloned_repositories(course, tmp_path):
    for student in ("ada", "bob"):
        write_files(tmp_path / f"hw2-turning-{student}", WORK | SOLUTIONS | {".git/HEAD": "", "README.md": ""})
    found = read_all(course, tmp_path, layout="class")
    assert {student: found[student].code for student in found} == dict.fromkeys(
        ["hw2-turning-ada", "hw2-turning-bob"], CLEAN.code
    )


def test_the_output_folder_and_an_environment_are_not_students(course, tmp_path):
    write_files(tmp_path, CLASS | {"grades/index.html": "", "roster.csv": "", "venv/pyvenv.cfg": ""})
    found = discover([tmp_path], course, ignore=[tmp_path / "grades", tmp_path / "roster.csv"])
    assert ([source.student for source in found.sources], found.notes) == (["ada", "bob", "cy"], [])


def test_two_students_with_one_name_stay_apart_in_any_order(course, tmp_path):
    write_files(tmp_path, under("monday/", CLASS) | under("friday/Ada/", OTHER) | under("friday/dee/", WORK))
    write_files(tmp_path, under("friday/eve/", WORK))
    days = [tmp_path / "monday", tmp_path / "friday"]
    found = read_all(course, *days)
    assert found == read_all(course, *reversed(days), days[0])
    assert len({student.lower() for student in found}) == 6
    assert "monday/ada as ada-" in discover(days, course).notes[0]


def test_a_dot_is_named_for_its_folder(course, tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path / "ada", WORK))
    assert read_all(course, Path()) == {"ada": CLEAN}


def test_names_from_a_macos_zip_keep_their_accents(course, tmp_path):
    name = unicodedata.normalize("NFD", "zoë").encode()
    data = zipped(under("z" * len(name) + "/", FLAT) | under("ada/", FLAT)).replace(b"z" * len(name), name)
    assert list(read_all(course, write_files(tmp_path, {"submissions.zip": data}) / "submissions.zip")) == [
        "ada",
        "zoë",
    ]


def test_a_wrong_path_is_an_error(course, tmp_path):
    with pytest.raises(UserError, match="does not exist"):
        discover([tmp_path / "nowhere"], course)
    (tmp_path / "submissions").mkdir()
    with pytest.raises(UserError, match="is empty"):
        discover([tmp_path / "submissions"], course)
    with pytest.raises(UserError, match="is damaged"):
        discover([write_files(tmp_path, {"submissions.zip": zipped(CLASS)[:-30]}) / "submissions.zip"], course)


AWKWARD = [
    "ada",
    "Ada",
    "ada.",
    "ada ",
    "..",
    ".",
    "",
    "CON",
    "nul.txt",
    "a/b",
    "a\\b",
    "é",
    "e\u0301",
    "\udcff",
    "é" * 300,
]


@given(st.lists(st.sampled_from(AWKWARD) | st.text(max_size=5), max_size=12))
def test_ids_are_safe_distinct_and_stable(names):
    requests = [IdRequest(Source(student=name, root=FileNode(str(at), [])), f"{at}") for at, name in enumerate(names)]
    sources = assign_ids(requests, {})[0]
    assert sources == assign_ids(requests[::-1], {})[0]
    assert len({unicodedata.normalize("NFD", source.student).casefold() for source in sources}) == len(names)
    for student in (source.student for source in sources):
        assert 0 < len(student.encode()) < 200
        assert not re.search(r'[<>:"/\\|?*\x00-\x1f]|^[. ]|[. ]$|^(?i:con|nul)(\.|$)', student)
