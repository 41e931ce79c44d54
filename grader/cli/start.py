from pathlib import Path

import click

from grader.cli import options


@click.command("start")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@options.course
def command(folder: Path, course_root: Path | None) -> None:
    """Make a workspace of your own to study the course in.

    It never overwrites a file. Run it again to restore those that are missing.
    """
    from grader.study.workspace import start_workspace, welcome

    click.echo(welcome(folder, start_workspace(folder, course_root)))
