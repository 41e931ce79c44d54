import re
import sys
from pathlib import Path
from typing import Any

import click

from grader.cli import options


def _shard(ctx: click.Context, param: click.Parameter, value: str | None) -> tuple[int, int] | None:
    if value is None:
        return None
    found = re.fullmatch(r"(\d+)/(\d+)", value)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter("give I/N with I from 1 to N, such as 2/4.")
    return int(found[1]), int(found[2])


@click.command("grade")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path))
@options.course
@options.out("grades")
@click.option("--jobs", "-j", type=click.IntRange(1, 512), help="Students at a time. Default: one for each core.")
@click.option(
    "--roster",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A CSV class list, with any hand-in times. Default: the last one used.",
)
@options.marks
@options.fail_under
@click.option("--unconfined", is_flag=True, help="Grade even where student code cannot be confined.")
@click.option("--shard", metavar="I/N", callback=_shard, help="Grade one of N parts of the class, for `grader merge`.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on the Dask cluster at this address.")
def command(
    paths: tuple[Path, ...],
    course_root: Path | None,
    jobs: int | None,
    fail_under: tuple[float, bool] | None,
    **rest: Any,
) -> None:
    """Grade a class, and write its reports.

    PATH is one submission, a folder of them, or an LMS download. Running it again redoes only what has changed.
    Exits 0 whatever the grades, 2 for a wrong call or a bad course, and 3 if the grader failed on someone.
    """
    from grader.checks.helpers import start_early

    if not rest["scheduler"] and not (rest["out"] / "students").exists():  # a regrade may need no checks at all
        start_early()
    from grader.classroom.run import Options, grade_class
    from grader.course.load import find_course

    sys.exit(grade_class(find_course(course_root), paths, Options(jobs=jobs, **rest)).conclude(fail_under))
