"""The folder in which a check and the student's code may both read and write.

A confined worker can make only plain files and folders in it, so nothing there leads anywhere else.
"""

import os
import shutil
import stat
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import count, islice
from typing import Any

from grader.model.course import Limits

MOST_DEPTH = 30
_LONGEST_PATH = 1000
_CLOCK_STEP_NS = 50_000_000  # file times move in steps, so a change within one may not show

Signature = tuple[int, int, int] | None


def new_folder(parent: str, user: int | None) -> str:
    """With a name that cannot be guessed."""
    os.mkdir(path := os.path.join(parent, os.urandom(12).hex()), 0o700)
    if user is not None:
        os.chown(path, user, user)
    return path


def remove_all(top: str) -> None:
    """Without recursion, however deep it goes. Links are not followed."""
    pending, names = [top], count()
    while pending:
        folder, below = pending[-1], []
        with suppress(OSError):
            for entry in _entries(folder):
                if not entry.is_dir(follow_symlinks=False):
                    os.unlink(entry.path)
                elif len(entry.path) > _LONGEST_PATH:
                    os.chmod(entry.path, 0o700)
                    os.rename(entry.path, nearer := f"{top}-{next(names)}")
                    below.append(nearer)
                else:
                    below.append(entry.path)
        if below:
            pending += below
            continue
        try:
            os.rmdir(pending.pop())
        except OSError:
            return  # something is still writing there. The run's own folder is removed last


def _entries(folder: str) -> "list[os.DirEntry[str]]":
    try:
        return list(os.scandir(folder))
    except PermissionError:
        os.chmod(folder, 0o700)
        return list(os.scandir(folder))


def _is_in(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + os.sep)


def _signature(path: str) -> Signature:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _is_recent(signature: Signature) -> bool:
    return signature is not None and abs(time.time_ns() - signature[2]) < _CLOCK_STEP_NS


def _is_numbers(value: Any) -> bool:
    return value is None or all(type(one) in (int, float) for one in (value if type(value) is tuple else [value]))


class Scratch:
    def __init__(self, parent: str, user: int | None, data: Mapping[str, str], limits: Limits) -> None:
        """`data` gives, by its name in the folder, the path of each file that every check starts with."""
        self.path = new_folder(parent, user)
        self._spellings = {self.path, os.path.realpath(self.path)}
        self._user, self._limits = user, limits
        self._data = {os.path.join(self.path, os.path.normpath(name)): source for name, source in data.items()}
        self._data_bytes = sum(map(os.path.getsize, data.values()))
        self.inputs: dict[str, Signature] = {}  # the data, and the files that the check has written
        self.written: set[str] = set()  # by the check, since the last call
        self._kept: set[str] = set()
        self._recent: dict[str, bytes] = {}  # the content of each input that is too new for its time to tell
        self.reset()

    def locate(self, path: str) -> str | None:
        """Its usual spelling, if it is in this folder."""
        path = os.path.realpath(path)
        for spelling in self._spellings:
            if _is_in(path, spelling):
                return self.path + path.removeprefix(spelling)
        return None

    def without_name(self, text: str) -> str:
        """The folder's name is new each time, and a regrade must give the same words."""
        for spelling in sorted(self._spellings, key=len, reverse=True):
            text = text.replace(spelling + os.sep, "").replace(spelling, ".")
        return text

    def walk(self) -> "Iterator[tuple[os.DirEntry[str], int]]":
        """Each entry, with its depth."""
        pending = [(self.path, 1)]
        while pending:
            folder, depth = pending.pop()
            with suppress(OSError):  # the worker may be changing it
                for entry in _entries(folder):
                    yield entry, depth
                    if entry.is_dir(follow_symlinks=False):
                        pending.append((entry.path, depth + 1))

    def excess(self, deleted_bytes: float = 0) -> str:
        """Which limit is passed, as the rest of a sentence that starts with a function's name."""
        size, limits = deleted_bytes - self._data_bytes, self._limits
        for number, (entry, depth) in enumerate(self.walk(), 1 - len(self._data)):
            if depth > MOST_DEPTH or len(entry.path) > _LONGEST_PATH:
                return f"made folders nested more than {MOST_DEPTH} deep, or a path that is too long."
            if number > limits.scratch_files:
                return f"made more than {limits.scratch_files:,} files and folders."
            with suppress(OSError):
                status = entry.stat(follow_symlinks=False)
                size += status.st_size if stat.S_ISREG(status.st_mode) else 0
        return f"wrote more than {limits.scratch_mb} MB of files." if size > limits.scratch_mb << 20 else ""

    def hand_over(self) -> None:
        """Note what the check has written, and let the worker use it."""
        for path in self.written:
            if os.path.isfile(path):
                self.inputs[path] = signature = _signature(path)
                self._recent.pop(path, None)
                if _is_recent(signature):
                    with suppress(OSError):
                        self._recent[path] = self.read(path)
        self.written.clear()
        for entry, _ in self.walk() if self._user is not None else ():
            with suppress(OSError):
                os.chown(entry.path, self._user or 0, self._user or 0, follow_symlinks=False)

    def put(self, path: str, content: bytes) -> None:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.write(content)
        self.written.add(path)

    def is_input(self, path: str) -> bool:
        """Whether it is as the course or the check wrote it."""
        return path in self.written or (path in self.inputs and self._is_unchanged(path))

    def _is_unchanged(self, path: str) -> bool:
        if (signature := _signature(path)) != self.inputs[path]:
            return False
        if path in self._recent:
            is_recent = _is_recent(signature)
            with suppress(OSError):
                if self.read(path) != self._recent[path]:
                    return False
            if not is_recent:
                del self._recent[path]
        return True

    def stamp(self, change: str, path: str, values: list[Any], *, in_ns: bool) -> None:
        """`chmod` or `utime`, for a worker, which may do neither."""
        if not (inside := self.locate(path)) or inside == self.path or not all(map(_is_numbers, values)):
            raise PermissionError("not in the scratch folder")
        if inside in self.inputs:
            self.inputs[inside] = None
        if change == "chmod":
            os.chmod(inside, values[0] & 0o777 | 0o700 * os.path.isdir(inside) | 0o400)  # it must stay readable here
        elif in_ns:
            os.utime(inside, ns=values[-1])
        else:
            os.utime(inside, *values[:1])

    def read_inputs(self) -> dict[str, bytes]:
        return {path: self.read(path) for path in self.inputs}

    def read(self, path: str) -> bytes:
        with open(path, "rb") as file:
            return file.read()

    def restore_inputs(self, contents: Mapping[str, bytes]) -> None:
        for path in self.changed_inputs():
            with suppress(OSError, KeyError):
                self.put(path, contents[path])

    def changed_inputs(self) -> list[str]:
        """Since the last time that this was asked. From then on they are the student's files."""
        changed = [path for path in self.inputs if not self._is_unchanged(path)]
        for path in changed:
            del self.inputs[path]
        return changed

    def paths(self) -> set[str]:
        return {entry.path for entry, _ in islice(self.walk(), 2 * self._limits.scratch_files + len(self._data))}

    def keep(self, paths: set[str]) -> None:
        """These outlast each check, since an import or a shared fixture made them."""
        self._kept |= paths

    def reset(self, *, wholly: bool = False) -> None:
        """Leave only the data, as the course has it, and what is kept."""
        if wholly:
            self._kept.clear()
        self.changed_inputs()
        self.written.clear()
        staying = self._kept | (self.inputs.keys() & self._data.keys())
        self.inputs = {path: signature for path, signature in self.inputs.items() if path in staying}
        self._recent = {path: content for path, content in self._recent.items() if path in staying}
        pending = [self.path]
        while pending:
            for entry in _entries(pending.pop()):
                if not entry.is_dir(follow_symlinks=False):
                    if entry.path not in staying or (entry.path in self._data and entry.path not in self.inputs):
                        with suppress(OSError):  # Windows, while the worker has it open
                            os.unlink(entry.path)
                elif entry.path not in self._data and any(_is_in(path, entry.path) for path in staying):
                    pending.append(entry.path)
                else:
                    remove_all(entry.path)
        for path in self._data.keys() - self.inputs.keys():
            os.makedirs(os.path.dirname(path), exist_ok=True)
            shutil.copyfile(self._data[path], path)
            os.utime(path, ns=(earlier := time.time_ns() - 2 * _CLOCK_STEP_NS, earlier))  # so that any change shows
            self.written.add(path)
        if self.written:
            self.hand_over()

    def remove(self) -> None:
        remove_all(self.path)
