"""grader verify"""

import sys
from pathlib import Path

import click

from grader.cli import options


@click.command("verify", short_help="Prove that a course's checks, stubs, mistakes and quizzes are sound.")
@click.option(
    "--mutate", is_flag=True, help="Also change the references in small ways, and list what no check notices."
)
@options.course
def command(mutate: bool, course_root: Path | None) -> None:
    """Prove a course: references score full marks, stubs score zero, and known mistakes get their own hints.

    Exits 1 if there is something to correct.
    """
    from grader.authoring.verify import verify
    from grader.course.load import find_course

    sys.exit(0 if verify(find_course(course_root), mutate) else 1)
