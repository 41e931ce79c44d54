"""What a Gradescope zip's run_autograder starts. It is not one of `grader`'s own commands."""

from pathlib import Path

import click

from grader.cli import options


@click.command()
@click.argument("root", type=options.FOLDER)
def command(root: Path) -> None:
    """Grade ROOT/submission with ROOT/source/course, and write ROOT/results/results.json."""
    from grader.course.load import load_course
    from grader.export.ci.gradescope import results_json
    from grader.files import atomic
    from grader.grading.grader import Grader
    from grader.intake.lms import gradescope_source
    from grader.intake.select_files import read
    from grader.marks.apply import apply_marks
    from grader.model.marks import Marks
    from grader.report.terminal.console import echo

    course = load_course(root / "source" / "course")
    with Grader(course, jobs=1, hidden=[root / "submission", root / "results"]) as grader:
        result = grader.run_checks(read(gradescope_source(root), course))
    atomic.write(root / "results" / "results.json", results_json(apply_marks(result, Marks(), course.settings.late)))
    for line in (f"Confinement: {result.confinement}.", *grader.problems):  # only staff see this
        echo(line)


if __name__ == "__main__":
    command()
