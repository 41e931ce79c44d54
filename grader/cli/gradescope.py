"""What a Gradescope zip's run_autograder starts. It is not one of `grader`'s own commands."""

from pathlib import Path

import click

from grader.cli import options


@click.command()
@click.argument("root", type=options.FOLDER)
def command(root: Path) -> None:
    """Grade ROOT/submission with ROOT/source/course, and write ROOT/results/results.json."""
    from grader.classroom.doubts import hold_doubtful
    from grader.course.load import load_course
    from grader.export.ci.gradescope import results_json
    from grader.files import atomic
    from grader.grading.grader import Grader
    from grader.intake.lms import gradescope_source
    from grader.intake.select_files import read
    from grader.marks.apply import apply_marks
    from grader.marks.late import is_after_deadline
    from grader.model.marks import Extension, Marks
    from grader.report.terminal.console import echo

    course = load_course(root / "source" / "course")
    source, own_due_date = gradescope_source(root)
    late, marks = course.settings.late, Marks()
    if late and own_due_date and is_after_deadline(own_due_date, late):
        marks = Marks(extensions={source.student: Extension(until=own_due_date.isoformat())})
    with Grader(course, jobs=1, hidden=[root / "submission", root / "results"]) as grader:
        submission = read(source, course)
        result = hold_doubtful(grader.run_checks(submission), submission)
    atomic.write(root / "results" / "results.json", results_json(apply_marks(result, marks, late)))
    for line in (f"Confinement: {result.confinement}.", *grader.problems):  # only staff see this
        echo(line)


if __name__ == "__main__":
    command()
