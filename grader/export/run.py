"""One run of `grader export`: what a format is given, and what it gives back."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from grader.export.formats import QUIZ_FORMATS, RESULT_FORMATS
from grader.export.text import left_out, one_line, why_no_mark
from grader.files import atomic
from grader.files.results import read_classroom, read_results
from grader.model.classroom import Classroom
from grader.model.course import Course
from grader.model.errors import UserError
from grader.model.result import Result

STALE = "the result is out of date, or its run did not finish. Run `grader grade` again"


@dataclass
class Export:
    out: Path  # the graded class
    dest: Path
    sheet: Path | None = None  # the gradebook or worksheet that the LMS exported
    assignment: str | None = None
    written: list[Path] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)  # for a CI runner, already escaped

    @cached_property
    def classroom(self) -> Classroom:
        return read_classroom(self.out)

    @property
    def stale(self) -> tuple[str, ...]:
        return self.classroom.stale

    @cached_property
    def example(self) -> Result:
        """Any one result, for what they all share: the course's title, points and checks."""
        if first := next(self._current(), None):
            return first
        raise UserError(f"The last run on {self.out} did not finish. Run the same `grader grade` command again.")

    def _current(self) -> Iterator[Result]:
        stale = {*self.stale}
        return (result for result in read_results(self.out) if result.student not in stale)

    def results(self, takes_early: bool = False) -> Iterator[Result]:
        """All that are up to date, for the formats that can show a result without its mark. The rest are listed."""
        self.example  # noqa: B018 - refuses if there is none
        self.left_out += [f"{student}: {STALE}." for student in self.stale]
        for result in self._current():
            if why_no_mark(result) and not (takes_early and result.early):
                self.left_out.append(left_out(result))
            yield result

    def final_results(self) -> Iterator[Result]:
        return (result for result in self.results() if not why_no_mark(result))

    def members(self, result: Result) -> list[tuple[str, str]]:
        """The id and name of each student whose mark this is: one, or a whole group."""
        group = self.classroom.people.get(result.student, ())
        return [(person.id, person.name) for person in group] if group[1:] else [(result.student, result.name)]

    def write(self, path: Path, content: str | bytes) -> None:
        if self.sheet and path.exists() and path.samefile(self.sheet):
            raise UserError(f"{path} is the sheet being filled in. Choose another --output, to keep the original.")
        atomic.write(path, content)
        self.written.append(path)

    def report(self) -> list[str]:
        lines = [f"Wrote {path}" for path in self.written] or ["Nothing was written."]
        heading = [f"Left out ({len(self.left_out):,}):"] if self.left_out else []
        return [*lines, *self.notes, *heading, *(f"- {one_line(line)}" for line in self.left_out)]


def export_results(format: str, out: Path, output: Path | None, sheet: Path | None, assignment: str | None) -> Export:
    chosen = RESULT_FORMATS[format]
    export = Export(out, _destination(output, out / "exports" / chosen.file), sheet, assignment)
    chosen.load().write(export)
    return export


def export_course_quizzes(
    format: str, course: Course, names: tuple[str, ...], out: Path | None, output: Path | None
) -> Export:
    from grader.course.quizzes import load_quiz, quiz_ids
    from grader.export.quizzes.write import export_quizzes

    known = quiz_ids(course)
    if not known:
        raise UserError(f"{course.root} has no quizzes. Name another course with --course.")
    if unknown := [name for name in names if name not in known]:
        raise UserError(f"The course has no quiz '{unknown[0]}'. It has: {', '.join(known)}.")
    folder = out / "exports" if out else Path()
    export = Export(folder, _destination(output, folder / QUIZ_FORMATS[format].file))
    export.notes = export_quizzes(course, [load_quiz(course, name) for name in names or known], format, export.dest)
    export.written.append(export.dest)
    return export


def _destination(output: Path | None, default: Path) -> Path:
    return default if output is None else output / default.name if output.is_dir() else output
