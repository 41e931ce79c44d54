from pathlib import Path

import click

from grader.cli import options


@click.command("practice")
@click.argument("quizzes", nargs=-1, metavar="[QUIZ]...")
@click.option("--topic", default="", metavar="TEXT", help="Only topics with this in their name.")
@click.option(
    "--count", type=click.IntRange(min=0), default=20, show_default=True, help="The most to ask. 0 just shows mastery."
)
@options.course
def command(quizzes: tuple[str, ...], topic: str, count: int, course_root: Path | None) -> None:
    """Practise the questions that are due, with spaced repetition.

    Without QUIZ, the questions come from the quizzes that carry no points.
    """
    from grader.course.load import find_course
    from grader.study.practice.command import practise
    from grader.study.practice.deck import open_deck

    practise(open_deck(find_course(course_root), quizzes, topic), count)
