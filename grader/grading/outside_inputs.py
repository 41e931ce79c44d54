"""What can change a grade besides the course and the work: the installation, and files that checks read."""

import os
import sys
from collections.abc import Iterator
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

from grader.files.walk import walk
from grader.model.course import Course
from grader.sandbox.installed import PACKAGE_FOLDER_NAMES, package_folders


def installation(course: Course, checks_source: bytes) -> Iterator[str]:
    """Python, the installed packages, and each environment variable that the checks name."""
    yield sys.version
    for folder in (entry for entry in package_folders() if Path(entry).is_dir()):
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            # Installing changes a distribution's record. Using a package changes only its folder's date.
            if entry.is_file() or entry.name.endswith("-info"):
                yield f"{entry.name} {entry.stat().st_mtime_ns}"
    for package in course.settings.packages:
        spec = find_spec(package.partition(".")[0])
        for place in (spec.submodule_search_locations or [spec.origin or ""]) if spec else ():
            is_recorded = any(part in PACKAGE_FOLDER_NAMES for part in Path(place).parts)
            for file in () if is_recorded else filter(Path.is_file, [Path(place), *walk(Path(place))]):
                status = file.stat()
                yield f"{file} {status.st_size} {status.st_mtime_ns}"
    quoted = checks_source.replace(b"'", b'"')
    yield from (f"{name}={value}" for name, value in sorted(os.environ.items()) if os.fsencode(f'"{name}"') in quoted)


class FileStates:
    """Each is read once in a run."""

    def __init__(self, course: Course, seed: str) -> None:
        self._root, self._seed = course.root, seed
        self._states: dict[str, str] = {}

    def of(self, paths: frozenset[str]) -> dict[str, str]:
        """By its name, which is relative to the course if it can be. A path that ends in a separator was listed."""
        prefix = f"{self._root}{os.sep}"
        return {name: self._state(name) for name in sorted(path.removeprefix(prefix) or f".{os.sep}" for path in paths)}

    def are_current(self, states: dict[str, str]) -> bool:
        return all(self._state(name) == state for name, state in states.items())

    def _state(self, name: str) -> str:
        if name not in self._states:
            state, path = sha256(self._seed.encode()), self._root / name
            if path.is_file():
                with path.open("rb") as file:
                    while block := file.read(1 << 20):
                        state.update(block)
            elif path.is_dir() and name.endswith(os.sep):
                state.update(repr(sorted(entry.name for entry in path.iterdir())).encode())
            state.update(bytes([path.is_file(), path.is_dir()]))
            self._states[name] = state.hexdigest()[:16]
        return self._states[name]
