"""Check a learner's work again at each save, from a warm Grader. `check --watch` and `serve` both use it."""

import threading
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import click
from msgspec import Struct
from msgspec.structs import replace

from grader.course.load import load_course
from grader.grading.grader import Grader
from grader.grading.scoring import score
from grader.model.course import Course
from grader.model.errors import CancelledError, GraderError
from grader.model.result import Result
from grader.model.submission import Submission
from grader.report.findings import needs_work
from grader.report.terminal.console import echo
from grader.report.terminal.student import show_progress
from grader.study.check import save_page
from grader.study.file_changes import Watcher
from grader.study.saves import Saves

_CANCEL_SECONDS = 0.01

Selection = tuple[str, ...] | None  # None is every item


class Update(Struct, frozen=True):
    course: Course
    result: Result | None
    edited: tuple[str, ...] = ()  # the items whose own file changed
    errors: tuple[str, ...] = ()  # why there is no result, or why part of it is not graded
    checking: bool = False  # a check has begun, and any `result` is from before it
    code: dict[str, str] = {}  # that `result` is about
    explained: bool = False  # the verdict is the last one's, and now has its examples and repairs


def updates(course: Course, folder: Path, item: str | None, stop: threading.Event) -> Generator[Update, None, None]:
    """One as each check begins and one as it ends, until `stop` is set. A check that a save overtakes has no end."""
    only = (item,) if item else None
    with closing(Watcher(stop)) as watcher:
        while not stop.is_set():
            saves = Saves(course, folder, watcher, stop)
            try:
                course = load_course(course.root)
                saves.follow(course)
                with Grader(course, jobs=1, unconfined_ok=True) as grader:
                    grader.start()
                    yield from _at_each_save(grader, saves, only)
            except GraderError as error:
                yield Update(course, None, errors=(str(error),))
                saves.wait_for_any()


def _at_each_save(grader: Grader, saves: Saves, only: Selection) -> Iterator[Update]:
    course = grader.course
    result: Result | None = None
    earlier: Submission | None = None
    was_cancelled = False
    checked: dict[str, str] = {}
    while work := saves.next_work():
        edited, earlier = _edited(course, earlier, work) if earlier else (), work
        # The verdict on what was saved waits neither for the exercises that import it, nor for one that hung.
        is_staged = result and edited and not only and (was_cancelled or _has_dependants(result, edited))
        try:
            for stage in (edited, None) if is_staged else (only,):
                yield Update(course, result, checking=True, code=checked)
                result = _unless_overtaken(partial(_regraded, grader, work, result, stage), grader, saves)
                yield Update(course, result, edited, (*grader.problems,), code=(checked := work.code))
            was_cancelled = False
        except CancelledError:
            was_cancelled = True
            continue
        if result and any(item.awaits_search for item in result.items):
            with suppress(CancelledError):
                result = _unless_overtaken(partial(grader.search, result, checked), grader, saves)
                yield Update(course, result, edited, (*grader.problems,), code=checked, explained=True)


def _unless_overtaken(check: Callable[[], Result], grader: Grader, saves: Saves) -> Result:
    """Raises CancelledError if there is a save meanwhile."""
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(check)
        try:
            while not wait([running], saves.seconds_between_looks).done:
                if saves.is_out_of_date():
                    raise CancelledError
        finally:
            while not running.done():  # again and again, since its process may not have started yet
                grader.cancel()
                wait([running], _CANCEL_SECONDS)
    return running.result()


def watch_in_terminal(course: Course, folder: Path, item: str | None, page: Path | None) -> None:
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
        self._thread.join(timeout=2)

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


def _edited(course: Course, before: Submission, after: Submission) -> tuple[str, ...]:
    old, new = before.code | before.answers, after.code | after.answers
    return tuple(item for item in course.points if old.get(item) != new.get(item))


def _has_dependants(result: Result, edited: tuple[str, ...]) -> bool:
    return any(name in edited for item in result.items if item.id not in edited for name in item.imports)


def _regraded(grader: Grader, work: Submission, before: Result | None, only: Selection) -> Result:
    grader.problems.clear()
    after = grader.run_checks(work, only=only, previous=before, touched_only=True)
    items = {item.id: item for item in (*(before.items if before else ()), *after.items)}
    return score(replace(after, items=(*items.values(),)))


def _in_focus(result: Result, edited: tuple[str, ...]) -> Result:
    """Just what was saved while it still fails, and the whole course once it passes."""
    failing = tuple(item for item in result.items if item.id in edited and needs_work(item))
    return replace(result, items=failing or result.items)
