"""Options that several commands share."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

course = click.option(
    "--course",
    "course_root",
    type=FOLDER,
    help="The course's folder. Default: the course around the working directory, else the bundled one.",
)

marks = click.option(
    "--marks",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file of marks, overrides and extensions. Default: the last one used, else OUT/marks.yaml.",
)

replace = click.option(
    "--replace", is_flag=True, help="Go on, although OUT's results seem to be of other students or another assignment."
)


def out(default: str) -> Callable[[F], F]:
    folder = click.Path(file_okay=False, path_type=Path)
    return click.option("--out", type=folder, default=default, show_default=True, help="Where the results go.")


def _threshold(ctx: click.Context, param: click.Parameter, value: str | None) -> tuple[float, bool] | None:
    if value is not None and not re.fullmatch(r"\d+(\.\d+)?%?", value):
        raise click.BadParameter("give points, such as 40, or a share, such as 60%.")
    return None if value is None else (float(value.removesuffix("%")), value.endswith("%"))


fail_under = click.option(
    "--fail-under",
    metavar="POINTS|PERCENT%",
    callback=_threshold,
    help="Exit 1 if anyone would stay below this even with all their pending points.",
)
