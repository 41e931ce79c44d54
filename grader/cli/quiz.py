from pathlib import Path

import click

from grader.cli import options


@click.command("quiz")
@click.argument("name", required=False)
@click.option("--no-save", is_flag=True, help="Leave the answer sheet as it is.")
@options.course
def command(name: str | None, no_save: bool, course_root: Path | None) -> None:
    """Take a quiz in the terminal, and fill in its answer sheet.

    NAME is a file in quizzes/, without .yaml. Default: the course's first quiz with an answer sheet.
    """
    from grader.course.load import find_course
    from grader.study.quiz_command import sit_quiz

    sit_quiz(find_course(course_root), name, save=not no_save)
