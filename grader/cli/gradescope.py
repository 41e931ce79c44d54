"""What a Gradescope zip's run_autograder starts. It is not one of `grader`'s own commands."""

from pathlib import Path

import click
from msgspec.structs import replace

from grader.classroom.attempts import ToGrade
from grader.cli import options
from grader.course.load import load_course
from grader.export.ci.gradescope import results_json
from grader.export.ci.gradescope_metadata import read_context
from grader.export.ci.gradescope_zip import MARKS
from grader.files import atomic
from grader.grading.grader import Grader
from grader.intake.lms import gradescope_source
from grader.intake.select_files import read
from grader.marks.apply import apply_marks
from grader.marks.editing import render_entry
from grader.marks.file import load_marks
from grader.marks.late import is_after_deadline
from grader.model.marks import Extension, Mark, Marks, answer_key, rubric_of
from grader.model.result import Result
from grader.quiz.keys import question_keys
from grader.report.terminal.console import echo


@click.command()
@click.argument("root", type=options.FOLDER)
def command(root: Path) -> None:
    """Grade ROOT/submission with ROOT/source/course, and write ROOT/results/results.json."""
    course, context = load_course(root / "source" / "course"), read_context(root)
    source, own_due_date = gradescope_source(root)
    with Grader(course, jobs=1, hidden=[root / "submission", root / "results"]) as grader:
        attempt = ToGrade(read(source, course), upload="", number=1, previous=None)
        result = attempt.finished(grader.run_checks(attempt.submission, early=True), course)
        result = grader.search(result, attempt.submission.code)
        keys = {name: question_keys(course, quiz) for name, quiz in grader.quizzes.items()}
    # A written answer gets its points from a manual question, so a mark here would count it twice.
    unclear = {mark.key for mark in _right_marks(result)}
    marks = Marks(marks=tuple(mark for mark in load_marks(course.root / MARKS).marks if mark.key in unclear))
    late = course.settings.late
    if late and own_due_date and is_after_deadline(own_due_date, late):
        marks = replace(marks, extensions={source.student: Extension(until=own_due_date.isoformat())})
    result = apply_marks(result, marks, late, keys)
    best = context.best_earlier if course.settings.keep == "best" else None
    atomic.write(root / "results" / "results.json", results_json(result, context.is_closed, best))

    for line in (f"Confinement: {result.confinement}.", *grader.problems):  # only staff see what is printed
        echo(line)
    for mark in _right_marks(result):
        echo(f"TO MARK BY HAND. Put this under `marks:` in the course's {MARKS}, with `missed` for `met` if wrong.")
        echo(f"Then build and upload the autograder again, and regrade.\n  - {render_entry(mark)}")


def _right_marks(result: Result) -> list[Mark]:
    """For each answer that the grader could not decide, the mark that would accept it."""
    return [
        Mark(
            quiz=item.id,
            question=check.id,
            answer=answer_key(given.text),
            met=tuple(line.text for line in rubric_of(given)),
        )
        for item in result.items
        for check in item.checks
        if check.status == "pending" and (given := check.response) and given.unclear
    ]


if __name__ == "__main__":
    command()
