from pathlib import Path

import click

from grader.cli import options


@click.command("serve")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Default: any that is free.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@options.course
def command(port: int, no_browser: bool, course_root: Path | None) -> None:
    """Study in your browser: the lesson, a live report, quizzes and practice."""
    from grader.course.load import find_course
    from grader.study.check import learner_folder
    from grader.study.watch import Live
    from grader.web.server import run
    from grader.web.study import study_app

    course = find_course(course_root)
    with Live(course, learner_folder(course, course_was_named=course_root is not None)) as live:
        run(study_app(live), port, open_browser=not no_browser)
