"""Keep the output folder's files in step with each other. Callers hold `storage.results.locked(out)`."""

from pathlib import Path

import click
from msgspec.structs import replace

from grader.files import atomic
from grader.files.results import marks_path, read_classroom, read_results, student_folder, write_classroom, write_result
from grader.marks.apply import settle
from grader.marks.file import load_marks
from grader.marks.validate import Unused
from grader.model.result import Result
from grader.report.class_page.summary import ClassSummary
from grader.report.console import inert
from grader.report.html import student_page


def save(out: Path, result: Result) -> None:
    """The result goes last, so that a run cut short leaves no new result beside an old report."""
    atomic.write(student_folder(out, result.student) / "report.html", student_page(result))
    write_result(out, result)


def refresh(out: Path, *, quiet: bool = False) -> ClassSummary:
    """Bring every result, report and the class page up to date with the marks file, without grading anything.

    Entries that match nothing are printed unless `quiet`, since an export may follow with nobody seeing that page.
    """
    classroom = read_classroom(out)
    marks = load_marks(marks_path(out, classroom))
    if not classroom.marked and marks_path(out, classroom).exists():
        write_classroom(out, replace(classroom, marked=True))
    unused = Unused(marks, classroom.late)
    summary = ClassSummary(classroom)
    for stored in read_results(out):
        result = settle(stored, marks, classroom.late)
        if result != stored:
            save(out, result)
        unused.add(result)
        summary.add(result)
    summary.classroom = unused.noted_in(classroom)
    summary.write(out)
    for note in () if quiet else unused.faults():
        click.echo(inert(note), err=True)
    return summary
