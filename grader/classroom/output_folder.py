"""The one writer of an output folder: apply the marks to each result, save it, then write the class's pages."""

from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from grader.files import atomic
from grader.files.atomic import PARTIAL_SUFFIX
from grader.files.results import (
    earlier_classroom,
    marks_path,
    read_classroom,
    read_result,
    read_results,
    recorded_name,
    recorded_path,
    result_file,
    stored_students,
    student_folder,
    write_classroom,
    write_result,
)
from grader.files.versioned import NewerFormatError
from grader.marks.apply import apply_marks
from grader.marks.file import load_marks
from grader.marks.validate import MarksValidator
from grader.model.classroom import Classroom
from grader.model.errors import FileError, UserError
from grader.model.result import Result
from grader.report.class_page.summary import ClassSummary
from grader.report.html import student_page
from grader.report.run_tally import RunTally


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
        self._classroom = replace(classroom, marked=marks_file.exists())
        self._marks = load_marks(marks_file)
        self._stored = stored_students(out)
        self._stale = {*classroom.stale}
        self.summary = ClassSummary(classroom)
        self.validator = MarksValidator(self._marks, classroom.late)
        self.tally = RunTally()

    @classmethod
    def refresh(cls, out: Path) -> "OutputFolder":
        """Bring every result, report and the class page up to date with the marks file, without grading anything."""
        folder = cls(out, read_classroom(out))
        folder._write_class_file()
        folder._finish(read_results(out))
        return folder

    @classmethod
    def begin_run(cls, out: Path, classroom: Classroom) -> "OutputFolder":
        folder = cls(out, classroom)
        # Recorded before any work, so that a run which is cut short leaves no old result passing for a new one.
        folder._stale = {*classroom.students, *_outdated(out, folder._recorded, classroom, folder._stored)}
        _remove_partial_files(out)
        folder._write_class_file()
        return folder

    def previous(self, student: str) -> Result | None:
        if student not in self._stored:
            return None
        try:
            return read_result(result_file(self.out, student))
        except NewerFormatError:
            raise
        except FileError:
            return None  # missing or damaged, so it is graded again

    def add(self, result: Result, previous: Result | None) -> None:
        """A result of this run, which need not be scored. Only these count in the tally."""
        self.tally.add(self._publish(result, previous), previous)
        self.tally.is_regrade |= result.student in self._stored
        self._stale.discard(result.student)

    def end_run(self) -> None:
        """Students that an earlier run graded stay in the class."""
        others = sorted(self._stored - self.tally.best_possible.keys())
        self._finish(result for student in others if (result := self.previous(student)) and result.student == student)

    def _finish(self, stored: Iterable[Result]) -> None:
        for result in stored:
            self._publish(result, result)
        self._write_class_file()
        self.summary.classroom = self.validator.noted_in(self._classroom)
        self.summary.write(self.out)

    def _publish(self, result: Result, previous: Result | None) -> Result:
        result = apply_marks(result, self._marks, self._classroom.late)
        folder = student_folder(self.out, result.student)
        if result != previous or not (folder / "report.html").exists():
            if result.student in self._stored:
                _remove_partial_files(folder)
            save_result(self.out, result)
        self.validator.add(result)
        self.summary.add(result)
        return result

    def _write_class_file(self) -> None:
        self._classroom = replace(self._classroom, stale=tuple(sorted(self._stale)))
        if self._classroom != self._recorded:
            write_classroom(self.out, self._classroom)
            self._recorded = self._classroom


def save_result(out: Path, result: Result) -> None:
    """The result goes last, so that a run cut short leaves no new result beside an old report."""
    atomic.write(student_folder(out, result.student) / "report.html", student_page(result))
    write_result(out, result)


def marks_file_for(out: Path, given: Path | None) -> tuple[str, list[str]]:
    """The marks file as class.json records it, and any warning. Once named, it is used until another is."""
    earlier = earlier_classroom(out)
    before = marks_path(out, earlier) if earlier else recorded_path(out, "marks.yaml")
    abandoned = given and before.resolve() != given.resolve() and before.is_file()
    notes = [f"The marks in {before} are not applied, because --marks names {given}."] if abandoned else []
    return recorded_name(out, given or before), notes


def _outdated(out: Path, earlier: Classroom | None, classroom: Classroom, stored: set[str]) -> set[str]:
    """Those with a stored result that this version of the course did not give."""
    graded = {student for student in stored if result_file(out, student).exists()}
    if earlier and earlier.digest == classroom.digest:
        return graded & {*earlier.stale}
    if earlier and earlier.course != classroom.course and graded:
        raise UserError(f"{out} holds the results of another course, '{earlier.course}'. Choose another --out.")
    return graded


def _remove_partial_files(folder: Path) -> None:
    """Left by a run that was killed. The marks file has a lock of its own, so its partial files may be in use."""
    for name in ("result.json", "report.html", "index.html", "grades.csv", "class.json"):
        for partial in folder.glob(f".{name}.*{PARTIAL_SUFFIX}"):
            partial.unlink(missing_ok=True)
