"""An output folder during one run: settle and save each result, then write the class's pages."""

from pathlib import Path

from msgspec.structs import replace

from grader.classroom.publish import save
from grader.files.atomic import PARTIAL_SUFFIX
from grader.files.results import (
    earlier_classroom,
    marks_path,
    read_result,
    recorded_name,
    recorded_path,
    stored_students,
    student_folder,
    write_classroom,
)
from grader.files.versioned import NewerFormatError
from grader.marks.apply import settle
from grader.marks.file import load_marks
from grader.marks.validate import Unused
from grader.model.classroom import Classroom
from grader.model.errors import FileError, GraderError, UserError
from grader.model.result import Result
from grader.model.text import listed
from grader.report import wording
from grader.report.class_page.summary import ClassSummary
from grader.report.console import echo
from grader.report.terminal import show_class, show_result

_MOST_LINES = 20


def marks_file_for(out: Path, given: Path | None) -> tuple[str, list[str]]:
    """The marks file as class.json records it, and any warning. Once named, it is used until another is."""
    earlier = earlier_classroom(out)
    before = marks_path(out, earlier) if earlier else recorded_path(out, "marks.yaml")
    abandoned = given and before.resolve() != given.resolve() and before.is_file()
    notes = [f"The marks in {before} are not applied, because --marks names {given}."] if abandoned else []
    return recorded_name(out, given or before), notes


class Ledger:
    """The caller holds the folder's lock."""

    def __init__(self, out: Path, classroom: Classroom) -> None:
        marks_file, earlier = marks_path(out, classroom), earlier_classroom(out)
        if earlier and earlier.marked and not marks_path(out, earlier).exists() and not marks_file.exists():
            cause = "is missing, but the results carry its marks. Put it back, or name its new place with --marks."
            raise FileError(marks_file, None, f"{cause} To drop them all, leave an empty file there.")
        self.out, self.classroom = out, replace(classroom, marked=marks_file.exists())
        self.marks = load_marks(marks_file)
        self.summary = ClassSummary(classroom)
        self.unused = Unused(self.marks, classroom.late)
        self.moved: dict[str, tuple[float, float]] = {}  # by student, the score before and after
        self.unchanged = 0
        self.ungraded = 0
        self.problems: list[str] = []  # for the instructor alone
        self.best_possible: dict[str, tuple[float, float]] = {}  # with all that is undecided, and out of how much
        self.stored = stored_students(out)
        # Recorded before any work, so that a run which is cut short leaves no old result passing for a new one.
        self.stale = {*classroom.students, *_outdated(out, earlier, classroom, self.stored)}
        _remove_partial_files(out)
        self._record()

    def _record(self) -> None:
        self.classroom = replace(self.classroom, stale=tuple(sorted(self.stale)))
        write_classroom(self.out, self.classroom)

    def previous(self, student: str) -> Result | None:
        if student not in self.stored:
            return None
        try:
            return read_result(student_folder(self.out, student) / "result.json")
        except NewerFormatError:
            raise
        except FileError:
            return None  # missing or damaged, so it is graded again

    def enter(self, result: Result, previous: Result | None) -> None:
        """A result of this run. Only these count towards its summary and exit code."""
        result = self._publish(result, previous)
        self.stale.discard(result.student)
        self.unchanged += result == previous
        if previous and previous.score != result.score and not result.ungraded and not previous.ungraded:
            self.moved[result.student] = previous.score, result.score
        self.ungraded += bool(result.ungraded)
        self.best_possible[result.student] = result.score + result.pending + result.ungraded, result.max_score

    def _publish(self, result: Result, previous: Result | None) -> Result:
        result = settle(result, self.marks, self.classroom.late)
        folder = student_folder(self.out, result.student)
        if result != previous or not (folder / "report.html").exists():
            if result.student in self.stored:
                _remove_partial_files(folder)
            save(self.out, result)
        self.unused.add(result)
        self.summary.add(result)
        return result

    def close(self) -> None:
        """Students that an earlier run graded stay in the class."""
        for student in sorted(self.stored - self.best_possible.keys()):
            if (stored := self.previous(student)) and stored.student == student:
                self._publish(stored, stored)
        self._record()
        self.summary.classroom = self.unused.noted_in(self.classroom)
        self.summary.write(self.out)

    def conclude(self, fail_under: tuple[float, bool] | None = None) -> int:
        """Say how the run went, and return the command's exit code. `fail_under` is points, or a percentage."""
        if len(self.best_possible) == 1:
            show_result(read_result(student_folder(self.out, *self.best_possible) / "result.json"))
            echo()
        show_class(self.summary, self.out)
        if self.stored & self.best_possible.keys():
            echo(f"\n{self.unchanged} unchanged. {wording.count(len(self.moved), 'score')} moved.", bold=True)
        for student, (before, after) in sorted(self.moved.items()):
            echo(f"  {student}: {wording.number(before)} -> {wording.number(after)}")
        if self.problems:
            echo("\nThe grader had problems. Correct them, and run the same command again:", "red")
        for problem in self.problems[:_MOST_LINES]:
            for line in problem.splitlines()[:_MOST_LINES]:
                echo(f"  {line}")
        least, is_percent = fail_under or (0.0, False)
        low = [
            who
            for who, (best, top) in self.best_possible.items()
            if best + 1e-9 < least * (top / 100 if is_percent else 1)
        ]
        if low:
            echo(f"\nBelow {wording.number(least)}{'%' * is_percent}: {listed(sorted(low), _MOST_LINES)}.", "red")
        return GraderError.exit_code if self.ungraded else int(bool(low))


def _outdated(out: Path, earlier: Classroom | None, classroom: Classroom, stored: set[str]) -> set[str]:
    """Those with a stored result that this version of the course did not give."""
    graded = {student for student in stored if (student_folder(out, student) / "result.json").exists()}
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
