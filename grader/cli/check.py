import sys
from pathlib import Path

import click

from grader.cli import options


@click.command("check")
@click.argument("name", metavar="[ITEM]", required=False)
@click.option("--watch", is_flag=True, help="Check again each time a file is saved.")
@click.option("--html", "page", type=click.Path(dir_okay=False, path_type=Path), help="Save the report as a page too.")
@options.course
def command(name: str | None, watch: bool, page: Path | None, course_root: Path | None) -> None:
    """Check your own work, and see what to do next.

    ITEM is an exercise or quiz: its name, the start of its name, or its file. Exits 1 while checks fail.
    """
    from grader.checks.helpers import start_early

    start_early()
    from grader.course.load import find_course
    from grader.study.check import check_once, find_item, learner_folder

    course = find_course(course_root)
    folder = learner_folder(course, course_was_named=course_root is not None)
    item = None if name is None else find_item(course, folder, name)
    if not watch:
        sys.exit(check_once(course, folder, item, page))
    from grader.study.watch import watch_in_terminal

    watch_in_terminal(course, folder, item, page)
