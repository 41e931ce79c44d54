"""Notice that files were saved.

The system's events, through watchfiles, say when to look. Each file's size, times and inode say what changed. They
are polled as well, because no event comes for a save made from the other side of a network, shared or container
folder, and a trial write from this side cannot show that. watchfiles' own polling is not used: it misses a second save
within the same second.
"""

import os
import stat
import threading
import time
from collections.abc import Callable, Collection, Generator, Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

QUIET_SECONDS = 0.004  # one tick of the clock that Linux stamps files with
REPLACE_SECONDS = 0.25  # how long an editor may leave a file missing or empty while it saves
SLOW_POLL_SECONDS = 0.25  # while events arrive
FAST_POLL_MS = 8  # once a save has come without one
EVENT_STEP_MS = 2  # watchfiles reports events once there has been no new one for this long
SECONDS_PER_FILE = 0.0001  # a pause after each look, so that a huge folder never takes much of a core


class FileState(NamedTuple):
    size: int
    modified: int
    changed: int
    inode: int
    is_folder: bool


class FileSet:
    """The files that `find` lists. It lists their folders too, and is asked again only after a change."""

    def __init__(self, find: Callable[[], Iterable[Path]]) -> None:
        self._find = find
        self._list()

    def __len__(self) -> int:
        return len(self._states)

    def changed(self) -> bool:
        """Whether a file has changed, come or gone since the last call. If so, it waits for the save to end."""
        if self._is_unchanged():
            return False
        before = self._files()
        deadline = time.monotonic() + REPLACE_SECONDS
        while True:
            self._list()
            time.sleep(QUIET_SECONDS)
            after = self._files()
            is_whole = all(path in after and after[path].size for path, state in before.items() if state.size)
            if (is_whole and self._is_unchanged()) or time.monotonic() > deadline:
                return after != before

    def _list(self) -> None:
        self._states = {path: _state(path) for path in map(str, self._find())}
        self.folders = frozenset(
            Path(path) if state.is_folder else Path(path).parent for path, state in self._states.items() if state
        )

    def _is_unchanged(self) -> bool:
        return all(_state(path) == state for path, state in self._states.items())

    def _files(self) -> dict[str, FileState]:
        return {path: state for path, state in self._states.items() if state and not state.is_folder}


class Watcher:
    """Waits for saves. Close it when done."""

    def __init__(self, stop: threading.Event) -> None:
        self._stop = stop
        self._folders: frozenset[Path] = frozenset()
        self._events = self._watch(())
        self.events_arrive = True  # whether one came for the latest save

    def close(self) -> None:
        self._events.close()

    def wait(self, *sets: FileSet) -> list[FileSet]:
        """Those that have changed, once any has. Empty when told to stop."""
        changed = [files for files in sets if files.changed()]  # while nobody was waiting
        next_poll = 0.0
        while not changed and not self._stop.is_set():
            self._follow(frozenset().union(*(files.folders for files in sets)))
            had_event = next(self._events)
            if not had_event and self.events_arrive and time.monotonic() < next_poll:
                continue
            if changed := [files for files in sets if files.changed()]:
                self.events_arrive = had_event
            else:
                self._stop.wait(SECONDS_PER_FILE * sum(map(len, sets)))
                next_poll = time.monotonic() + SLOW_POLL_SECONDS
        return changed

    def _follow(self, folders: frozenset[Path]) -> None:
        if folders != self._folders:
            self._events.close()
            self._folders, self._events = folders, self._watch(folders)

    def _watch(self, folders: Collection[Path]) -> Generator[bool, None, None]:
        """Without end: True at an event, and False after FAST_POLL_MS with none."""
        import watchfiles  # slow to import, so the first verdict does not wait for it

        # Each folder is named, since a recursive watch would go through .git and any virtual environment.
        changes = watchfiles.watch(
            *folders,
            recursive=False,
            watch_filter=None,
            step=EVENT_STEP_MS,
            debounce=FAST_POLL_MS,
            rust_timeout=FAST_POLL_MS,
            yield_on_timeout=True,
            force_polling=False,
        )
        # The system's limit on watches, a folder that has just gone, or a name that is not UTF-8.
        with suppress(OSError, RuntimeError, UnicodeError), closing(changes):
            yield from map(bool, changes)
        while True:
            self.events_arrive = False
            self._stop.wait(FAST_POLL_MS / 1000)
            yield False


def _state(path: str) -> FileState | None:
    try:
        found = os.stat(path)  # noqa: PTH116 (Path.stat is slower, and this runs all the time)
    except OSError:
        return None
    return FileState(found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino, stat.S_ISDIR(found.st_mode))
