import sys
from pathlib import Path

import click

from grader.cli import options


@click.command("demo")
@options.course
@options.out("demo-results")
def command(course_root: Path | None, out: Path) -> None:
    """Grade a small sample class, and say where its reports are."""
    from grader.classroom.demo import run_demo
    from grader.course.load import find_course

    sys.exit(run_demo(find_course(course_root), out))
