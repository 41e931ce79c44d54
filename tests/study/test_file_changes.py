"""Noticing a save, however an editor makes it."""

import os
import sys
import threading
from contextlib import closing

import pytest
import watchfiles

from grader.files.walk import walk
from grader.study import file_changes
from tests.support import write_files


@pytest.fixture
def file(tmp_path):
    return write_files(tmp_path, {"work/a.py": "old"}) / "work" / "a.py"


@pytest.fixture
def files(file, tmp_path):
    return file_changes.FileSet(lambda: walk(tmp_path))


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


@pytest.fixture
def watcher():
    stop = threading.Event()
    patience = threading.Timer(30, stop.set)  # so that a missed save fails the test, and does not hang it
    patience.start()
    with closing(file_changes.Watcher(stop)) as watcher:
        yield watcher
    patience.cancel()


def notices(watcher, files, save):
    """Save once the watcher has begun to wait, has polled and has found nothing."""
    looks, changed = [], files.changed

    def counted():
        looks.append(found := changed())
        if len(looks) == 2:
            save()
        return found

    files.changed = counted
    try:
        return watcher.wait(files) == [files] and looks[:2] == [False, False]
    finally:
        del files.changed


def test_events_are_enough_even_in_a_new_folder(file, files, watcher, monkeypatch):
    monkeypatch.setattr(file_changes, "SLOW_POLL_SECONDS", 3600)
    assert notices(watcher, files, lambda: file.write_bytes(b"newer"))
    assert notices(watcher, files, lambda: write_files(file.parent, {"tools/b.py": "new"}))
    assert notices(watcher, files, lambda: write_files(file.parent, {"tools/b.py": "newer"}))
    assert watcher.events_arrive


@pytest.mark.skipif(sys.platform != "linux", reason="other systems may announce a write through another name")
def test_a_save_with_no_event_turns_to_polling(file, files, watcher, tmp_path_factory, monkeypatch):
    """Linux tells a folder nothing of a write through a hard link elsewhere, as with one from another machine."""
    other_side = tmp_path_factory.mktemp("elsewhere") / "a.py"
    other_side.hardlink_to(file)
    files.changed()
    assert notices(watcher, files, lambda: other_side.write_bytes(b"one"))
    assert not watcher.events_arrive
    monkeypatch.setattr(file_changes, "SLOW_POLL_SECONDS", 3600)
    assert notices(watcher, files, lambda: other_side.write_bytes(b"three"))


def test_where_the_system_refuses_to_watch_it_polls(file, files, watcher, monkeypatch):
    def refuse(*paths, **options):
        raise OSError("OS file watch limit reached")
        yield

    monkeypatch.setattr(watchfiles, "watch", refuse)
    monkeypatch.setattr(file_changes, "SLOW_POLL_SECONDS", 3600)
    assert notices(watcher, files, lambda: file.write_bytes(b"newer"))
