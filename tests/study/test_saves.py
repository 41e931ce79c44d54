"""Noticing a save, however an editor makes it."""

import os

import pytest

from grader.files.walk import walk
from grader.study import file_changes
from tests.support import write_files


@pytest.fixture
def file(tmp_path):
    return write_files(tmp_path, {"work/a.py": "old"}) / "work" / "a.py"


@pytest.fixture
def files(file, tmp_path):
    return file_changes.Files(lambda: walk(tmp_path))


def test_a_save_is_noticed_once(file, files):
    assert not files.changed()
    file.write_text("newer", encoding="utf-8")
    assert files.changed()
    assert not files.changed()


def test_a_file_renamed_into_place_with_the_same_size_and_date(file, files):
    spare = write_files(file.parent, {"a.tmp": "new"}) / "a.tmp"
    os.utime(spare, ns=(file.stat().st_atime_ns, file.stat().st_mtime_ns))
    spare.replace(file)
    assert files.changed()


@pytest.mark.parametrize("begin", [lambda file: file.unlink(), lambda file: file.write_bytes(b"")])
def test_it_waits_for_a_save_that_is_half_done(file, files, begin, monkeypatch):
    steps = [lambda: None, lambda: None, lambda: file.write_bytes(b"whole")]
    monkeypatch.setattr(file_changes, "REPLACE_SECONDS", 60)
    monkeypatch.setattr(file_changes.time, "sleep", lambda seconds: steps and steps.pop(0)())
    begin(file)
    assert files.changed()
    assert file.read_bytes() == b"whole"
    assert not files.changed()


def test_a_deleted_file_and_a_file_in_a_new_folder(file, files):
    file.unlink()
    assert files.changed()
    (file.parent / "tools").mkdir()
    assert not files.changed()
    write_files(file.parent, {"tools/b.py": "new"})
    assert files.changed()


def test_what_tools_leave_behind_is_no_change(file, files):
    write_files(file.parent, dict.fromkeys([".a.py.swp", "__pycache__/a.pyc", "env/pyvenv.cfg", "env/b.py"], "x"))
    assert not files.changed()
