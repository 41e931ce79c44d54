"""grader release"""

from pathlib import Path

import click

from grader.cli import options


@click.command("release", short_help="Write the students' handout, with no secret in it.")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--gradescope",
    metavar="ZIP",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also build a Gradescope autograder. It holds the solutions, so it must be outside DIR.",
)
@options.course
def command(folder: Path, gradescope: Path | None, course_root: Path | None) -> None:
    """Write the students' handout to DIR: stubs, lesson, public checks, quizzes without keys, and blank sheets.

    It never overwrites a file. Run `grader verify` first.
    """
    from grader.authoring.release import release
    from grader.course.load import find_course
    from grader.report.console import echo

    course = find_course(course_root)
    count = release(course, folder, gradescope)
    echo(f"Wrote the handout for {course.settings.title} to {folder}: {count} files.")
    if gradescope:
        echo(f"Wrote the Gradescope autograder to {gradescope}. It holds the solutions: keep it from students.")
