import sys
from pathlib import Path

import click

from grader.cli import options


@click.command("merge")
@click.argument("shards", metavar="SHARD...", nargs=-1, required=True, type=options.FOLDER)
@options.out("grades")
@options.marks
@options.fail_under
def command(shards: tuple[Path, ...], out: Path, marks: Path | None, fail_under: tuple[float, bool] | None) -> None:
    """Join the output folders of `grade --shard`.

    Exits 3 if a shard is missing or unfinished, after merging the rest.
    """
    from grader.classroom.merge import merge

    sys.exit(merge(shards, out, marks).conclude(fail_under))
