"""The commands for studying and for checking one's own work."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli import options

if TYPE_CHECKING:
    from grader.model.course import Course


@click.command("start")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@options.course
def start(folder: Path, course_root: Path | None) -> None:
    """Make a workspace of your own to study the course in.

    It never overwrites a file. Run it again to restore those that are missing.
    """
    from grader.study.workspace import start_workspace, welcome

    click.echo(welcome(folder, start_workspace(folder, course_root)))


@click.command("check")
@click.argument("name", metavar="[ITEM | FILE.zip]", required=False)
@click.option("--watch", is_flag=True, help="Check again each time a file is saved.")
@click.option("--html", "page", type=click.Path(dir_okay=False, path_type=Path), help="Save the report as a page too.")
@options.course
def check(name: str | None, watch: bool, page: Path | None, course_root: Path | None) -> None:
    """Check your own work, and see what to do next.

    ITEM is an exercise or quiz: its name, the start of its name, or its file. A zip is read as it will be when
    you hand it in. Exits 1 while checks fail, unless they are only advice.
    """
    from grader.checks.warm_processes import start_early

    start_early()
    from grader.study.check import check_once

    if name and name.lower().endswith(".zip"):
        if watch:
            raise click.UsageError("--watch follows your own files, not a zip.")
        sys.exit(check_once(*_course_and_folder(course_root), None, page, Path(name)))
    course, folder, item = _own_work(name, course_root)
    if not watch:
        sys.exit(check_once(course, folder, item, page))
    from grader.study.watch import watch_in_terminal

    watch_in_terminal(course, folder, item, page)


@click.command("hint")
@click.argument("name", metavar="[ITEM]", required=False)
@options.course
def hint(name: str | None, course_root: Path | None) -> None:
    """Get the next step of help with the first thing to fix.

    Each run goes one step further: an example, the line, and the kind of change. In a workspace that has the
    solutions, the edit and the solution follow.
    """
    from grader.checks.warm_processes import start_early

    start_early()
    from grader.study.hint_command import give_hint

    give_hint(*_own_work(name, course_root))


@click.command("debug")
@click.argument("name", metavar="[ITEM]", required=False)
@options.course
def debug(name: str | None, course_root: Path | None) -> None:
    """Step through the smallest failing example in Python's debugger."""
    from grader.checks.warm_processes import start_early

    start_early()
    from grader.study.hint_command import debug_example

    sys.exit(debug_example(*_own_work(name, course_root)))


def _course_and_folder(course_root: Path | None) -> "tuple[Course, Path]":
    from grader.course.load import find_course
    from grader.study.own_work import learner_folder

    course = find_course(course_root)
    return course, learner_folder(course, course_was_named=course_root is not None)


def _own_work(name: str | None, course_root: Path | None) -> "tuple[Course, Path, str | None]":
    from grader.study.own_work import find_item

    course, folder = _course_and_folder(course_root)
    return course, folder, None if name is None else find_item(course, folder, name)


@click.command("pack")
@click.option(
    "--output", "-o", metavar="FILE.zip", type=click.Path(dir_okay=False, path_type=Path), help="Default: hand-in.zip."
)
@options.course
def pack(output: Path | None, course_root: Path | None) -> None:
    """Zip your work to hand in, and see what is missing or blank."""
    from grader.study.pack import pack_work

    pack_work(*_course_and_folder(course_root), output)


@click.command("quiz")
@click.argument("name", required=False)
@click.option("--no-save", is_flag=True, help="Leave the answer sheet as it is.")
@options.course
def quiz(name: str | None, no_save: bool, course_root: Path | None) -> None:
    """Take a quiz in the terminal, and fill in its answer sheet.

    NAME is a file in quizzes/, without .yaml. Default: the course's first quiz with an answer sheet.
    """
    from grader.course.load import find_course
    from grader.study.quiz_command import take_quiz

    take_quiz(find_course(course_root), name, save=not no_save)


@click.command("practice")
@click.argument("quizzes", nargs=-1, metavar="[QUIZ]...")
@click.option("--topic", default="", metavar="TEXT", help="Only topics with this in their name.")
@click.option(
    "--count", type=click.IntRange(min=0), default=20, show_default=True, help="The most to ask. 0 just shows mastery."
)
@options.course
def practice(quizzes: tuple[str, ...], topic: str, count: int, course_root: Path | None) -> None:
    """Practise the questions that are due, with spaced repetition.

    Without QUIZ, the questions come from the quizzes that carry no points.
    """
    from grader.course.load import find_course
    from grader.study.practice.command import practise
    from grader.study.practice.deck import open_deck, why_no_practice

    course = find_course(course_root)
    if not quizzes and (reason := why_no_practice(course)):
        click.echo(reason)
    else:
        practise(open_deck(course, quizzes, topic), count)


@click.command("serve")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Default: any that is free.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@options.course
def serve(port: int, no_browser: bool, course_root: Path | None) -> None:
    """Study in your browser: the lesson, a live report, quizzes and practice."""
    from grader.study.watch import LiveReport
    from grader.web.server import run
    from grader.web.study import study_app

    with LiveReport(*_course_and_folder(course_root)) as live:
        run(study_app(live), port, open_browser=not no_browser)
