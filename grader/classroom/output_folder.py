"""The one writer of an output folder: apply the marks to each result, save it, then write the class's pages."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader import __version__
from grader.files import atomic, versioned
from grader.files.atomic import PARTIAL_SUFFIX
from grader.files.results import (
    earlier_classroom,
    history_file,
    marks_path,
    read_classroom,
    read_history,
    read_results,
    read_students_result,
    report_file,
    result_file,
    stored_students,
    student_folder,
    write_classroom,
    write_result,
)
from grader.files.versioned import NewerFormatError
from grader.grading.cache_keys import digest
from grader.marks.attempts import counted, mark_attempts
from grader.marks.file import load_marks
from grader.marks.validate import MarksValidator
from grader.model.classroom import CLASS_FORMAT, Classroom, Person
from grader.model.errors import FileError
from grader.model.result import FORMAT, AttemptHistory, Check, Result, unscored_item
from grader.report.class_page.summary import ClassSummary
from grader.report.early import early_view
from grader.report.html import student_page
from grader.report.run_tally import RunTally


class StoredResults(NamedTuple):
    """What an output folder has of one student."""

    shown: Result | None = None  # result.json
    history: AttemptHistory | None = None

    @property
    def attempts(self) -> tuple[Result, ...]:
        if self.history:
            return self.history.results
        return (self.shown,) if self.shown and not self.shown.early else ()


class OutputFolder:
    """`grade` and `merge` call `begin_run`, `add` and `end_run`. `review` and `export` call `refresh`.

    The caller holds `files.results.locked(out)`.
    """

    def __init__(self, out: Path, classroom: Classroom) -> None:
        marks_file, earlier = marks_path(out, classroom), earlier_classroom(out)
        if earlier and earlier.marked and not marks_path(out, earlier).exists() and not marks_file.exists():
            cause = "is missing, but the results carry its marks. Put it back, or name its new place with --marks."
            raise FileError(marks_file, None, f"{cause} To drop them all, leave an empty file there.")
        self.out = out
        self._recorded = earlier  # what class.json says now
        self._classroom = replace(classroom, format=CLASS_FORMAT, marked=marks_file.exists())
        self._marks = load_marks(marks_file, classroom.late)
        self._stored = stored_students(out)
        self._with_history = {path.stem for path in out.glob("attempts/*.json")}
        self._stale = {*classroom.stale}
        self._absent = {*earlier.marked_absent} if earlier else set()  # their results come from the marks file alone
        self._digests: dict[str, str] = {}  # of each student's code
        self._example: Result | None = None  # any that is up to date
        self.summary = ClassSummary(classroom)
        self.validator = MarksValidator(self._marks, classroom.late)
        self.tally = RunTally()

    @classmethod
    def refresh(cls, out: Path) -> "OutputFolder":
        """Bring every result, report and the class page up to date with the marks file, without grading anything."""
        folder = cls(out, read_classroom(out))
        folder._stale |= {student for student in folder._stored if not result_file(out, student).exists()}
        shown = (result for result in read_results(out) if result.student not in folder._absent)
        folder._finish(StoredResults(result, folder._history(result.student)) for result in shown)
        return folder

    @classmethod
    def begin_run(cls, out: Path, classroom: Classroom) -> "OutputFolder":
        folder = cls(out, classroom)
        # Recorded before any work, so that a run which is cut short leaves no old result passing for a new one.
        earlier = folder._recorded
        is_same_course = earlier is not None and earlier.digest == classroom.digest
        outdated = folder._stored & {*earlier.stale} if earlier and is_same_course else folder._stored
        folder._stale = {*classroom.students, *outdated}
        if earlier:
            folder._classroom = replace(folder._classroom, similar=earlier.similar, compared=earlier.compared)
        _remove_partial_files(out)
        folder._write_class_file()
        return folder

    def stored(self, student: str) -> StoredResults:
        return StoredResults(self._shown(student), self._history(student))

    def _history(self, student: str) -> AttemptHistory | None:
        return read_history(self.out, student) if student in self._with_history and student in self._stored else None

    def _shown(self, student: str) -> Result | None:
        if student not in self._stored:
            return None
        try:
            return read_students_result(self.out, student)
        except NewerFormatError:
            raise
        except FileError:
            return None  # missing or damaged, so it is graded again

    def add(self, attempts: Sequence[Result], stored: StoredResults) -> None:
        """One student's results from this run, which need not be scored. Only these count in the tally."""
        self._example = result = attempts[-1]
        self.tally.add(self._publish(attempts, stored, self._classroom.digest), stored.shown)
        self.tally.is_regrade |= result.student in self._stored
        self._stale.discard(result.student)
        self._absent.discard(result.student)

    def end_run(self) -> None:
        """Students that an earlier run graded stay in the class."""
        self._finish(self._kept(sorted(self._stored - self.tally.best_possible.keys() - self._absent)))

    def _kept(self, students: list[str]) -> Iterator[StoredResults]:
        for student in students:
            if (stored := self.stored(student)).shown:
                yield stored
            else:
                self._stale.add(student)

    def _finish(self, kept: Iterable[StoredResults]) -> None:
        self._write_class_file()
        for stored in kept:
            assert stored.shown
            result = stored.shown
            if not stored.attempts:  # an early result whose whole one has gone
                self._stale.add(result.student)
                continue
            is_current = result.student not in self._stale
            self._publish(
                stored.attempts,
                stored,
                stored.history.course if stored.history else self._classroom.digest * is_current,
            )
            if not self._example and result.student not in self._stale:
                self._example = result
        self._mark_the_absent()
        self._look_for_copying()
        self._write_class_file()
        self.summary.classroom = self.validator.noted_in(self._classroom)
        self.summary.write(self.out)

    def _look_for_copying(self) -> None:
        """Again only if some code has changed. A shard leaves it to `merge`, which has the whole class."""
        classroom, students = self._classroom, sorted(self._digests)
        compared = digest(__version__, *classroom.stubs.values(), *students, *map(self._digests.__getitem__, students))
        if classroom.shard or (compared == classroom.compared and (self.out / "similar.csv").exists()):
            return
        from grader.copying.evidence import compare_class

        self._classroom = replace(classroom, similar=compare_class(self.out, classroom, students), compared=compared)

    def _mark_the_absent(self) -> None:
        """Someone who handed in nothing has a result for as long as the marks file gives them an override."""
        example = self._example
        if not example or self._classroom.shard:
            return
        handed_in = (self._stored - self._absent) | {*self._classroom.students}
        missing = (person for person in self._classroom.missing if person.id not in handed_in)
        marked = [person for person in missing if self._marks.overrides.get(person.id)]
        for student in (self._absent & self._stored) - {person.id for person in marked} - handed_in:
            shutil.rmtree(student_folder(self.out, student))
            history_file(self.out, student).unlink(missing_ok=True)
            self._stale.discard(student)
        self._absent = {person.id for person in marked}
        self._write_class_file()
        for person in marked:
            self._stale.discard(person.id)
            self._publish([_nothing_from(person, example)], self.stored(person.id), self._classroom.digest)

    def _publish(self, attempts: Sequence[Result], stored: StoredResults, course: str) -> Result:
        """`course` is the digest of the one that graded them."""
        marked = mark_attempts(attempts, self._marks, self._classroom)
        whole = counted(marked, self._marks, self._classroom)
        result = early_view(whole) if self._classroom.early else whole
        if marked[1:] or result.early or result.student in self._with_history:
            history = AttemptHistory(format=FORMAT, course=course, results=marked)
            if history != stored.history:
                versioned.write(history_file(self.out, result.student), history)
        if result != stored.shown or not report_file(self.out, result.student).exists():
            if result.student in self._stored:
                _remove_partial_files(student_folder(self.out, result.student))
            save_result(self.out, result)
        self._digests[result.student] = result.digest * bool(result.work)
        self.validator.add(whole, marked)
        self.summary.add(result)
        return result

    def _write_class_file(self) -> None:
        stale, absent = tuple(sorted(self._stale)), tuple(sorted(self._absent))
        self._classroom = replace(self._classroom, stale=stale, marked_absent=absent)
        if self._classroom != self._recorded:
            write_classroom(self.out, self._classroom)
            self._recorded = self._classroom


def save_result(out: Path, result: Result) -> None:
    """The result goes last, so that a run cut short leaves no new result beside an old report."""
    atomic.write(report_file(out, result.student), student_page(result))
    write_result(out, result)


def _nothing_from(person: Person, classmate: Result) -> Result:
    """The same items as a classmate's result, with none attempted. It is not scored."""
    items = []
    for item in classmate.items:
        check = Check(id=item.id, title=item.title, status="not_attempted", message="Nothing was handed in.")
        items.append(replace(unscored_item(item.id, item.kind, item.title, (check,)), max_score=item.max_score))
    return Result(
        format=FORMAT,
        student=person.id,
        name=person.name,
        score=0.0,
        max_score=0.0,
        pending=0.0,
        items=tuple(items),
        course=classmate.course,
        confinement="none",
        grader=classmate.grader,
    )


def _remove_partial_files(folder: Path) -> None:
    """Left by a run that was killed. The marks file has a lock of its own, so its partial files may be in use."""
    for name in ("result.json", "report.html", "index.html", "grades.csv", "class.json"):
        for partial in folder.glob(f".{name}.*{PARTIAL_SUFFIX}"):
            partial.unlink(missing_ok=True)
