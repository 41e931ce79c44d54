"""Which saves matter: those that change a learner's work, or the course that checks it."""

import threading
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from grader.course.load import MANIFEST
from grader.files.walk import walk
from grader.intake import limits
from grader.model.course import Course
from grader.model.submission import Submission
from grader.study.file_changes import SECONDS_PER_FILE, FileSet, Watcher
from grader.study.own_work import read_work

_WORK_SUFFIXES = (".py", ".ipynb", ".yaml", ".yml", ".md", ".txt", ".zip")
_LOOK_SECONDS = 0.05


class Saves:
    """Each version of the work in `folder`, for as long as the course stays as it is."""

    def __init__(self, course: Course, folder: Path, watcher: Watcher, stop: threading.Event) -> None:
        self._course, self._folder, self._watcher, self._stop = course, folder, watcher, stop
        self._work_files = FileSet(partial(_work_files, course, folder))
        self._course_files = FileSet(partial(_course_files, course))
        self._given: Submission | None = None
        self._latest: Submission | None = None
        self._course_changed = False

    def follow(self, course: Course) -> None:
        """Begin with the course as it has just been read, whose course.yaml may name other files now."""
        self._course, self._course_files = course, FileSet(partial(_course_files, course))

    def next_work(self) -> Submission | None:
        """The work, once it differs from what was last given. None when the course changes, or when told to stop."""
        self._latest = self._latest or read_work(self._course, self._folder)
        while self._latest == self._given and not self._has_ended:
            self._note(self.wait_for_any())
        self._given = self._latest
        return None if self._has_ended else self._given

    def is_out_of_date(self) -> bool:
        """Whether `next_work` would return at once."""
        self._note([files for files in (self._work_files, self._course_files) if files.changed()])
        return self._has_ended or self._latest != self._given

    def wait_for_any(self) -> list[FileSet]:
        return self._watcher.wait(self._work_files, self._course_files)

    @property
    def seconds_between_looks(self) -> float:
        return _LOOK_SECONDS + SECONDS_PER_FILE * len(self._work_files)

    @property
    def _has_ended(self) -> bool:
        return self._course_changed or self._stop.is_set()

    def _note(self, changed: list[FileSet]) -> None:
        if self._course_files in changed:
            self._course_changed = True
        elif changed:
            self._latest = read_work(self._course, self._folder)


def _work_files(course: Course, folder: Path) -> Iterator[Path]:
    of_course = set(_course_files(course))
    for path in islice(walk(folder, skip=of_course), 2 * limits.FILES):
        if path not in of_course and (path.suffix.lower() in _WORK_SUFFIXES or path.is_dir()):
            yield path


def _course_files(course: Course) -> Iterator[Path]:
    yield course.root / MANIFEST
    yield from (course.root / "exercises" / name for name in (*course.settings.data, *course.settings.provided))
    yield from map(course.quiz, course.settings.quizzes)
    yield from walk(course.root / "exercises" / "checks")
    yield from walk(course.root / "solutions")
