"""Check a learner's work again at each save, from a warm Grader. `check --watch` and `serve` both use it."""

import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from pathlib import Path

import click
from msgspec import Struct
from msgspec.structs import replace

from grader.course.load import MANIFEST, load_course
from grader.files.walk import walk
from grader.grading.grader import Grader
from grader.grading.scoring import score
from grader.intake import limits
from grader.model.course import Course
from grader.model.errors import GraderError
from grader.model.result import Result
from grader.model.submission import Submission
from grader.report.terminal.console import echo
from grader.report.terminal.student import show_progress
from grader.study.check import FAILING, read_work, save_page
from grader.study.file_changes import FileSet, Watcher

_WORK_SUFFIXES = (".py", ".ipynb", ".yaml", ".yml", ".md", ".txt", ".zip")

Selection = tuple[str, ...] | None  # None is every item


class Update(Struct, frozen=True):
    course: Course
    result: Result | None
    edited: tuple[str, ...] = ()  # the items whose own file changed
    errors: tuple[str, ...] = ()  # why there is no result, or why part of it is not graded
    checking: bool = False  # a save was noticed, and `result` is from before it


def updates(course: Course, folder: Path, item: str | None, stop: threading.Event) -> Generator[Update, None, None]:
    """One at the start, and one whenever the work or the course changes, until `stop` is set."""
    work_files = FileSet(partial(_work_files, course, folder))
    course_files = FileSet(partial(_course_files, course))
    only = (item,) if item else None
    with closing(Watcher(stop)) as watcher:
        while not stop.is_set():
            try:
                course = load_course(course.root)
                course_files = FileSet(partial(_course_files, course))  # course.yaml may name other files now
                with Grader(course, jobs=1, unconfined_ok=True) as grader:
                    grader.start()
                    checked = read_work(course, folder)
                    result = grader.grade(checked, only=only)
                    yield Update(course, result, errors=(*grader.problems,))
                    while watcher.wait(work_files, course_files) == [work_files]:
                        if (work := read_work(course, folder)) == checked:
                            continue
                        edited, checked = _edited(course, checked, work), work
                        for stage in _stages(result, edited, only):
                            yield Update(course, result, checking=True)
                            result = _regraded(grader, work, result, stage)
                            yield Update(course, result, edited, (*grader.problems,))
            except GraderError as error:
                yield Update(course, None, errors=(str(error),))
                watcher.wait(work_files, course_files)


def watch_in_terminal(course: Course, folder: Path, item: str | None, page: Path | None) -> None:
    echo("Checking…", dim=True)
    with suppress(KeyboardInterrupt), closing(updates(course, folder, item, threading.Event())) as changes:
        for update in changes:
            if update.checking:
                echo("Checking…", dim=True)
                continue
            click.clear()
            if update.result:
                show_progress(_in_focus(update.result, update.edited))
                if page:
                    save_page(page, update.result)
            for error in update.errors:
                echo(f"Error: {error}", "red")
            echo(f"\nChecked at {time.strftime('%H:%M:%S')}. Save a file to check again; Ctrl-C stops.", dim=True)


class LiveReport:
    """The latest Update, kept fresh by a thread for as long as the `with` block lasts."""

    def __init__(self, course: Course, folder: Path) -> None:
        self.course, self.folder = course, folder
        self._latest: tuple[int, Update | None] = (0, None)
        self._arrival = threading.Condition()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)

    def __enter__(self) -> "LiveReport":
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop.set()
        self._thread.join(timeout=2)  # it may be waiting on a hung check, whose worker ends with this process

    def after(self, version: int, seconds: float) -> tuple[int, Update | None]:
        """The latest version's number and Update, once it is later than `version` or the time is up."""
        with self._arrival:
            self._arrival.wait_for(lambda: self._latest[0] > version, seconds)
            return self._latest

    def _follow(self) -> None:
        try:
            for update in updates(self.course, self.folder, None, self._stop):
                self._publish(update)
        except Exception as error:  # an old report must not pass for a live one
            message = f"Checking stopped ({error!r}). Run `grader serve` again."
            self._publish(Update(self.course, None, errors=(message,)))
            raise

    def _publish(self, update: Update) -> None:
        with self._arrival:
            self.course, self._latest = update.course, (self._latest[0] + 1, update)
            self._arrival.notify_all()


def _work_files(course: Course, folder: Path) -> Iterator[Path]:
    of_course = set(_course_files(course))
    for path in islice(walk(folder, skip=of_course), 2 * limits.FILES):
        if path not in of_course and (path.suffix.lower() in _WORK_SUFFIXES or path.is_dir()):
            yield path


def _course_files(course: Course) -> Iterator[Path]:
    yield course.root / MANIFEST
    yield from (course.root / "exercises" / name for name in course.settings.data)
    yield from map(course.quiz, course.settings.quizzes)
    yield from walk(course.root / "exercises" / "checks")
    yield from walk(course.root / "solutions")


def _edited(course: Course, before: Submission, after: Submission) -> tuple[str, ...]:
    old, new = before.code | before.answers, after.code | after.answers
    return tuple(item for item in course.points if old.get(item) != new.get(item))


def _stages(result: Result, edited: tuple[str, ...], only: Selection) -> list[Selection]:
    """The verdict on what was saved does not wait for the exercises that import it."""
    has_dependants = any(name in edited for item in result.items if item.id not in edited for name in item.imports)
    return [edited, None] if has_dependants and not only else [only]


def _regraded(grader: Grader, work: Submission, before: Result, only: Selection) -> Result:
    grader.problems.clear()
    after = grader.run_checks(work, only=only, previous=before, touched_only=True)
    return score(replace(after, items=(*{item.id: item for item in (*before.items, *after.items)}.values(),)))


def _in_focus(result: Result, edited: tuple[str, ...]) -> Result:
    """Just what was saved while it still fails, and the whole course once it passes."""
    saved = (item for item in result.items if item.id in edited)
    failing = tuple(item for item in saved if any(check.status in FAILING for check in item.checks))
    return replace(result, items=failing or result.items)
