"""grader export"""

from pathlib import Path

import click

from grader.cli import options
from grader.export.formats import QUIZ_FORMATS, RESULT_FORMATS


@click.command("export", short_help="Write marks for a gradebook or CI, or quizzes for an LMS or Anki.")
@click.argument("out", type=options.FOLDER, required=False)
@click.option(
    "--to", "format", type=click.Choice([*RESULT_FORMATS, *QUIZ_FORMATS], case_sensitive=False), required=True
)
@click.option("--output", "-o", type=click.Path(path_type=Path), help="The file to write. Default: in OUT/exports.")
@click.option(
    "--sheet",
    "--worksheet",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="moodle: the grading worksheet to fill in. canvas: the exported gradebook, to match students by.",
)
@click.option("--assignment", help="canvas: the assignment's title. Default: the course's.")
@click.option("--quiz", "quizzes", multiple=True, help="A quiz to export; may be repeated. Default: all of them.")
@options.course
def command(
    out: Path | None,
    format: str,
    output: Path | None,
    sheet: Path | None,
    assignment: str | None,
    quizzes: tuple[str, ...],
    course_root: Path | None,
) -> None:
    """Write the marks in OUT for a gradebook or CI, or the course's quizzes for an LMS or Anki.

    A result that is not final gets no mark in any format, and is listed. The quiz formats (qti, moodle-xml and anki)
    need no OUT.
    """
    from grader.export.run import export_course_quizzes, export_results
    from grader.report.console import echo

    if format in QUIZ_FORMATS:
        from grader.course.load import find_course

        done = export_course_quizzes(format, find_course(course_root), quizzes, out, output)
    elif out is None:
        raise click.UsageError(f"--to {format} needs OUT, the folder that `grader grade` wrote.")
    else:
        from grader.classroom.publish import refresh
        from grader.files.results import CLASS_FILE, locked, marks_path, read_classroom

        with locked(out, wait=10):
            # The marks file may have been edited since. A copy of OUT that came without it keeps the marks it has.
            if (out / CLASS_FILE).is_file() and marks_path(out, read_classroom(out)).is_file():
                refresh(out)
            done = export_results(format, out, output, sheet, assignment)
    for line in done.commands:
        click.echo(line.encode())  # the runner reads UTF-8, whatever the locale
    for line in done.report():
        echo(line)
