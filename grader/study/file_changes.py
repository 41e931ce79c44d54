"""Notice that files were saved, by polling: it works alike on every system, shared folder and editor."""

import os
import stat
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

SETTLE_SECONDS = 0.004  # one tick of the clock that Linux stamps files with
REPLACE_SECONDS = 0.25  # how long an editor may leave a file missing or empty while it saves


class Stamp(NamedTuple):
    size: int
    modified: int
    changed: int
    inode: int
    is_folder: bool


class Files:
    """The files that `find` lists. It lists their folders too, and is asked again only when something stirs."""

    def __init__(self, find: Callable[[], Iterable[Path]]) -> None:
        self._find = find
        self._survey()

    def __len__(self) -> int:
        return len(self._stamps)

    def changed(self) -> bool:
        """Whether a file has changed, come or gone since the last call. If so, it waits for the save to end."""
        if self._is_still():
            return False
        before = self._files()
        deadline = time.monotonic() + REPLACE_SECONDS
        while True:
            self._survey()
            time.sleep(SETTLE_SECONDS)
            after = self._files()
            is_whole = all(path in after and after[path].size for path, stamp in before.items() if stamp.size)
            if (is_whole and self._is_still()) or time.monotonic() > deadline:
                return after != before

    def _survey(self) -> None:
        self._stamps = {path: _stamp(path) for path in map(str, self._find())}

    def _is_still(self) -> bool:
        return all(_stamp(path) == stamp for path, stamp in self._stamps.items())

    def _files(self) -> dict[str, Stamp]:
        return {path: stamp for path, stamp in self._stamps.items() if stamp and not stamp.is_folder}


def _stamp(path: str) -> Stamp | None:
    try:
        found = os.stat(path)  # noqa: PTH116 (Path.stat is slower, and this runs all the time)
    except OSError:
        return None
    return Stamp(found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino, stat.S_ISDIR(found.st_mode))
