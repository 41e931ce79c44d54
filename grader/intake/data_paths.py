"""The course's data, as a student's code names it and as they handed it in."""

import re
from collections.abc import Iterator
from contextlib import suppress

from grader.files.syntax import parsed
from grader.intake.definitions import without_remarks
from grader.intake.file_names import code_stem, files_named_in
from grader.intake.limits import UnreadableFileError
from grader.intake.listing import ListedFile
from grader.intake.spare_files import MOST_SEARCHED, SpareFiles


class DataPaths:
    """Only the course's `data` reaches a worker: not the student's own files, nor a path that is spelt otherwise."""

    def __init__(self, spare: SpareFiles) -> None:
        self.catalogue = catalogue = spare.catalogue
        self._names = {path: {_last(path)} for path in catalogue.course.settings.data}  # with those of its copies
        self._own: set[str] = set()
        files = [file for file in spare.files if not code_stem(file.node.name)]
        for file in [file for file in files if file.node.name in spare.named_in_code][:MOST_SEARCHED]:
            name = file.node.name
            if path := next((path for path in self._names if self._is_copy(file, path)), None):
                self._names[path].add(name)
            elif name in map(_last, self._names) or not (spare.is_handed_out(file) or name in catalogue.files_named):
                self._own.add(name)

    def respelt(self, code: str) -> tuple[str, list[str]]:
        """With the course's path for each file that it names in just one way, and a note on each."""
        notes = []
        for path, spellings in self._spellings(code):
            if len(spellings) == 1 and not _is_right(spelling := min(spellings), path) and parsed(code):
                code = code.replace(f'"{spelling}"', f'"{path}"').replace(f"'{spelling}'", f"'{path}'")
                notes.append(f"{spelling} was read as the course's file. Next time, name it just {path}.")
        return code, notes

    def doubts(self, code: str) -> Iterator[str]:
        for path, spellings in self._spellings(code):
            for spelling in sorted(one for one in spellings if not _is_right(one, path)):
                yield f"This names {spelling}, but the course's data is at {path} when code runs."
        named = files_named_in(without_remarks(code))
        for name in sorted(self._own.intersection(named)):
            yield f"This names {name}, which was handed in. Only the course's own data is there when code runs."
        asked_for = {name.lower(): name for name in self.catalogue.files_named}
        for name in named:  # Results.csv is results.csv on Windows and macOS
            if name not in self.catalogue.files_named and name.lower() in asked_for:
                yield f"This names {name}, which is another file than {asked_for[name.lower()]} here. Use that name."

    def _spellings(self, code: str) -> Iterator[tuple[str, set[str]]]:
        """Other paths that a reference has too are for other files, such as an output of the same name."""
        if not self._names:
            return
        statements, references = without_remarks(code), "\n".join(self.catalogue.references.values())
        for path, names in self._names.items():
            endings = "|".join(map(re.escape, sorted(names)))
            pattern = rf"""['"]((?:[^'"{{}}\n]+[/\\])?(?:{endings}))['"]"""
            course_has = {*re.findall(pattern, references)} - {path}
            yield path, {*re.findall(pattern, statements, re.IGNORECASE)} - course_has

    def _is_copy(self, file: ListedFile, path: str) -> bool:
        """But for its line ends, which Git and editors change."""
        with suppress(UnreadableFileError, OSError):
            given = (self.catalogue.course.root / "exercises" / path).read_bytes()
            return file.node.read(2 * len(given) + 2).splitlines() == given.splitlines()
        return False


def _last(path: str) -> str:
    return path.rpartition("/")[2]


def _is_right(spelling: str, path: str) -> bool:
    """The end of a path may be joined to its folder."""
    return spelling.removeprefix("./") == path or path.endswith(f"/{spelling}")
