"""Links, devices, damage and limits. Every target is a file that the test made."""

import os
import shutil
import stat
import struct
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.intake import limits
from grader.intake.select_files import read_workspace
from tests.intake.support import CLEAN, FLAT, ITEMS, SCALE, WORK, read_all, under, zipped
from tests.support import write_files

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and FIFOs")
MAKERS = {"symbolic link": os.symlink, "hard link": os.link, "pipe": lambda _, path: os.mkfifo(path)}


@pytest.fixture
def canary(tmp_path):
    return write_files(tmp_path / "secret", {"ex1_turn.py": "CANARY = 1\n", "a.zip": zipped({"ex1_turn.py": "CANARY"})})


def read_zip(course, folder, data):
    (submission,) = read_all(course, write_files(folder, {"ada.zip": data}) / "ada.zip").values()
    return submission


@posix_only
@pytest.mark.parametrize("kind", MAKERS)
@pytest.mark.parametrize("name", ["ex1_turn.py", "helper.py", "work.zip"])
def test_nothing_is_read_through_a_link_or_pipe(course, tmp_path, canary, kind, name):
    folder = write_files(tmp_path / "ada", {"ex2_scale.py": f"import helper\n{SCALE}"})
    MAKERS[kind](canary / ("a.zip" if name == "work.zip" else "ex1_turn.py"), folder / name)
    submission = read_all(course, folder)["ada"]
    assert "CANARY" not in repr(submission)
    assert any(name in note and kind in note for note in submission.notes)
    if name != "work.zip":
        assert list(submission.held) == ["ex1_turn" if name == "ex1_turn.py" else "ex2_scale"]


@posix_only
def test_linked_folders_are_not_followed(course, tmp_path, canary):
    folder = write_files(tmp_path / "class", under("ada/", WORK))
    (folder / "bob").symlink_to(folder / "ada")
    (folder / "cy").mkdir()
    (folder / "cy/exercises").symlink_to(canary)
    (folder / "ada/loop").symlink_to(folder / "ada")
    ada, bob, cy = read_all(course, folder, layout="class").values()
    assert (ada.code, ada.held) == (CLEAN.code, {})
    assert (bob.code, set(bob.held), cy.code, set(cy.held)) == ({}, ITEMS, {}, ITEMS)


@posix_only
def test_a_linked_folder_holds_what_was_not_found(course, tmp_path, canary):
    folder = write_files(tmp_path / "ada", {"basics.answers.yaml": "kept: b"})
    (folder / "exercises").symlink_to(canary)
    assert set(read_all(course, folder)["ada"].held) == ITEMS - {"basics"}


@posix_only
def test_a_class_copied_by_hard_links_is_read_but_not_one_students_own_link(course, tmp_path, canary):
    first = write_files(tmp_path / "first", under("ada/", WORK) | {"bob.zip": zipped(WORK), "mal/a.txt": ""})
    os.link(canary / "ex1_turn.py", first / "mal/ex1_turn.py")
    ada, bob, mal = read_all(course, shutil.copytree(first, tmp_path / "submissions", copy_function=os.link)).values()
    assert (ada, bob.code, mal.code) == (CLEAN, CLEAN.code, {})
    assert "hard link" in mal.held["ex1_turn"]
    assert read_all(course, first / "bob.zip")["bob"].code == CLEAN.code


@posix_only
def test_a_learners_own_hard_links_are_read(course, tmp_path):
    folder = write_files(tmp_path / "ada", WORK)
    os.link(folder / "exercises/ex1_turn.py", tmp_path / "backup.py")
    assert read_workspace(folder, course) == CLEAN


def test_a_link_in_a_zip_is_not_taken_for_code(course, tmp_path):
    link = zipfile.ZipInfo("ex1_turn.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    submission = read_zip(course, tmp_path, zipped({link: "../solutions/ex1_turn.py", "ex2_scale.py": SCALE}))
    assert (list(submission.code), list(submission.held)) == (["ex2_scale"], ["ex1_turn"])


def patched(data, offset, layout, value):
    """With one field changed in every entry of the zip's index."""
    head, *entries = data.split(b"PK\x01\x02")
    field = struct.pack(layout, value)
    return b"PK\x01\x02".join([head, *(e[: offset - 4] + field + e[offset - 4 + len(field) :] for e in entries)])


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth > 1 else WORK)


REFUSALS = {
    "damaged, or is not a zip": lambda: zipped(WORK)[:-30],
    "encrypted": lambda: patched(zipped({"ex1_turn.py": "x"}), 8, "<H", 1),
    "deflate": lambda: zipped(WORK, zipfile.ZIP_BZIP2),
    "500 MB when unpacked": lambda: patched(zipped(WORK), 24, "<I", 4_000_000_000),
    "damaged in its zip": lambda: patched(zipped(dict.fromkeys(FLAT, "#" * 5000000)), 24, "<I", 10),
    "is damaged in": lambda: patched(zipped(WORK), 20, "<I", 100_000_000),
    "5,000 files": lambda: zipped(WORK | {f"exercises/{at}.txt": "" for at in range(limits.FILES)}),
    "too many files": lambda: zipped(WORK | {f".git/{at}{'x' * 60_000}": "" for at in range(150)}),
    "folders nested": lambda: zipped(WORK | {"a/" * 20_000 + "b": ""}),
    "zips nested": lambda: nested(limits.ZIP_DEPTH + 1),
    "50 zips": lambda: zipped(WORK | {f"exercises/{at}.zip": zipped({}) for at in range(limits.ZIPS)}),
    "10 MB of code": lambda: zipped(FLAT | {f"m{at}.py": "#" * limits.FILE_BYTES for at in range(11)}),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_refused_submission_is_held_whole_and_says_why(course, tmp_path, cause):
    submission = read_zip(course, tmp_path, REFUSALS[cause]())
    assert (submission.code, submission.answers, set(submission.held)) == ({}, {}, ITEMS)
    assert all(cause in reason for reason in submission.held.values())
    assert cause in submission.notes[0]


def test_zips_may_nest_up_to_the_limit(course, tmp_path):
    assert read_zip(course, tmp_path, nested(limits.ZIP_DEPTH)) == CLEAN


def test_a_large_environment_does_not_count(hand_in):
    assert hand_in(WORK | {f".venv/lib/{at}.py": "" for at in range(limits.FILES + 1)}) == CLEAN


def test_one_huge_file_holds_only_its_item(hand_in):
    submission = hand_in(FLAT | {"ex1_turn.py": "#" * (limits.FILE_BYTES + 1), "data.npy": b"0" * 2_000_000})
    assert list(submission.held) == ["ex1_turn"] and "1 MB" in submission.held["ex1_turn"]


def test_a_closed_archive_holds_only_what_was_not_found(hand_in):
    submission = hand_in({"ex2_scale.py": SCALE, "rest.7z": b"7z"})
    assert set(submission.held) == ITEMS - {"ex2_scale"}


def test_names_are_shown_as_text(course, tmp_path):
    (note,) = read_zip(course, tmp_path, zipped({"a\x1b[2J\n::error::b.csv": ""})).notes
    assert "a\\x1b[2J\\n::error::b.csv" in note


WHOLE = zipped(WORK | {"more.zip": zipped(FLAT)}, zipfile.ZIP_STORED)


@given(st.dictionaries(st.integers(0, len(WHOLE) - 1), st.integers(0, 255), min_size=1, max_size=8))
def test_a_damaged_zip_never_raises_or_gives_altered_code(course, tmp_path_factory, changes):
    data = bytes(changes.get(at, byte) for at, byte in enumerate(WHOLE))
    folder = write_files(tmp_path_factory.getbasetemp(), {"damaged.zip": data})
    for submission in read_all(course, folder / "damaged.zip", layout="one").values():
        assert {*submission.code.values()} <= {*CLEAN.code.values(), ""}
