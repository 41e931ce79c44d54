"""The commands for grading a class."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from grader.cli import options
from grader.export.formats import QUIZ_FORMATS, RESULT_FORMATS
from grader.model.errors import GraderError

if TYPE_CHECKING:
    from grader.classroom.output_folder import OutputFolder


@click.command("demo")
@options.course
@options.out("demo-results")
def demo(course_root: Path | None, out: Path) -> None:
    """Grade a small sample class, and say where its reports are."""
    from grader.classroom.demo import grade_samples
    from grader.course.load import find_course
    from grader.report.terminal.class_run import progress_bar, show_each_briefly

    folder = grade_samples(find_course(course_root), out, progress_bar)
    show_each_briefly(out)
    _conclude(folder)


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
@click.option("--one", is_flag=True, help="Each PATH is one student's work.")
@click.option("--class", "is_class", is_flag=True, help="Each PATH is a class, with an entry for each student.")
@click.option("--jobs", "-j", type=click.IntRange(1, 512), help="Students at a time. Default: one for each core.")
@click.option(
    "--roster",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A CSV class list, with any hand-in times. Default: the last one used.",
)
@options.marks
@options.replace
@options.fail_under
@click.option(
    "--early/--no-early",
    default=None,
    help="Feedback for students who may still resubmit: no quiz marks, and no details of checks with fixed inputs. "
    "Default: only on Classroom 50, until the deadline.",
)
@click.option(
    "--explain/--no-explain",
    default=True,
    help="--no-explain gives scores and failure messages, without the search for causes, examples and repairs.",
)
@click.option("--unconfined", is_flag=True, help="Grade even where student code cannot be confined.")
@click.option("--shard", metavar="I/N", callback=_shard, help="Grade one of N parts of the class, for `grader merge`.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on the Dask cluster at this address.")
def grade(
    paths: tuple[Path, ...],
    course_root: Path | None,
    one: bool,
    is_class: bool,
    fail_under: tuple[float, bool] | None,
    **rest: Any,
) -> None:
    """Grade a class, and write its reports.

    PATH is one submission, a folder of them, or an LMS download. Running it again redoes only what has changed.
    Exits 0 whatever the grades, 2 for a wrong call or a bad course, and 3 if the grader failed on someone.
    """
    from grader.checks.warm_processes import start_early

    if one and is_class:
        raise click.UsageError("Give --one or --class, not both.")
    rest["layout"] = "one" if one else "class" if is_class else None
    if not rest["scheduler"] and not (rest["out"] / "students").exists():  # a regrade may need no checks at all
        start_early()
    from grader.classroom.run import GradeOptions, grade_class
    from grader.course.load import find_course
    from grader.report.terminal.class_run import progress_bar

    course = find_course(course_root)
    if rest["early"] is None and "CLASSROOM" in os.environ:
        from grader.export.ci.classroom50 import is_before_deadline

        rest["early"] = is_before_deadline(course.settings.late)
    rest["early"] = bool(rest["early"])
    searching = partial(progress_bar, label="Scores are saved. Finding examples and repairs")
    _conclude(grade_class(course, paths, GradeOptions(**rest), progress_bar, searching), fail_under)


@click.command("merge")
@click.argument("shards", metavar="SHARD...", nargs=-1, required=True, type=options.FOLDER)
@options.out("grades")
@options.marks
@options.replace
@options.fail_under
def merge(
    shards: tuple[Path, ...], out: Path, marks: Path | None, replace: bool, fail_under: tuple[float, bool] | None
) -> None:
    """Join the output folders of `grade --shard`.

    Exits 3 if a shard is missing or unfinished, after merging the rest.
    """
    from grader.classroom.merge import merge_shards

    _conclude(merge_shards(shards, out, marks, replace), fail_under)


@click.command("review", short_help="Mark written answers and code in the browser.")
@click.argument("out", type=options.FOLDER)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: the last one used, or any free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--marker", metavar="NAME", help="Recorded with each mark. Default: your name in git, or your login.")
@click.option("--shard", metavar="I/N", callback=_shard, help="Mark one of N parts, for markers on different machines.")
def review(out: Path, port: int, no_browser: bool, marker: str | None, shard: tuple[int, int] | None) -> None:
    """Mark the written answers and the code in OUT, the folder that `grader grade` wrote.

    Each mark goes into the marks file at once. Results, reports and the class page follow without a regrade.
    """
    from grader.report.terminal.class_run import show_class
    from grader.web.review.command import serve_review

    show_class(serve_review(out, port, not no_browser, marker, shard), out)


@click.command("merge-marks", hidden=True)
@click.argument("files", nargs=3, type=options.FILE)
def merge_marks(files: tuple[Path, Path, Path]) -> None:
    """Git runs this on its three copies of a marks file, once `grader review` has told it to."""
    from grader.marks.git_merge import agree_on_entries

    agree_on_entries(*files)


@click.command("export", short_help="Write marks or reports for an LMS or CI, or quizzes for an LMS or Anki.")
@click.argument("out", type=options.FOLDER, required=False)
@click.option(
    "--to", "format", type=click.Choice([*RESULT_FORMATS, *QUIZ_FORMATS], case_sensitive=False), required=True
)
@click.option("--output", "-o", type=click.Path(path_type=Path), help="The file to write. Default: in OUT/exports.")
@click.option(
    "--sheet",
    "--worksheet",
    type=options.FILE,
    help="moodle: the grading worksheet to fill in. canvas: the exported gradebook, to match students by.",
)
@click.option("--assignment", help="canvas: the assignment's title. Default: the course's.")
@click.option("--quiz", "quizzes", multiple=True, help="A quiz to export; may be repeated. Default: all of them.")
@options.course
def export(
    out: Path | None,
    format: str,
    output: Path | None,
    sheet: Path | None,
    assignment: str | None,
    quizzes: tuple[str, ...],
    course_root: Path | None,
) -> None:
    """Write the marks in OUT for a gradebook or CI, or the course's quizzes for an LMS or Anki.

    A result that is not final gets no mark in any format, and is listed. The quiz formats (qti, moodle-xml and anki)
    need no OUT.
    """
    from grader.export.run import export_course_quizzes, export_results
    from grader.report.terminal.console import echo

    if format in QUIZ_FORMATS:
        from grader.course.load import find_course

        done = export_course_quizzes(format, find_course(course_root), quizzes, out, output)
    elif out is None:
        raise click.UsageError(f"--to {format} needs OUT, the folder that `grader grade` wrote.")
    else:
        with _with_marks_applied(out):
            done = export_results(format, out, output, sheet, assignment)
    for line in done.commands:
        click.echo(line.encode())  # the runner reads UTF-8, whatever the locale
    for line in done.report():
        echo(line)


def _weights(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> dict[str, float]:
    found = [re.fullmatch(r"(.+)=(\d{1,6}(?:\.\d+)?)%?", value) for value in values]
    if len(weights := {one[1]: float(one[2]) for one in found if one}) < len(values):
        raise click.BadParameter("give NAME=NUMBER, such as lab1=40, once for each assignment.")
    return weights


@click.command("gradebook", short_help="Total a term, from its assignments' output folders.")
@click.argument("folders", metavar="OUT...", nargs=-1, required=True, type=options.FOLDER)
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    default="gradebook.csv",
    show_default=True,
    help="The page and the Canvas import go beside it.",
)
@click.option(
    "--weight",
    "weights",
    metavar="NAME=NUMBER",
    multiple=True,
    callback=_weights,
    help="For each assignment, by its folder or title. Default: its points.",
)
@click.option(
    "--drop-lowest", metavar="N", type=click.IntRange(min=0), default=0, help="Leave out each student's worst N."
)
@click.option(
    "--missing", type=click.Choice(["blank", "zero"]), help="What work not handed in does to the total. Default: blank."
)
@click.option("--plan", type=options.FILE, help="A YAML file of weighted groups, and of who is excused.")
@click.option(
    "--sheet", type=options.FILE, help="Canvas's exported gradebook, to match students and keep its other grades."
)
def gradebook(
    folders: tuple[Path, ...],
    output: Path,
    weights: dict[str, float],
    drop_lowest: int,
    missing: Any,
    plan: Path | None,
    sheet: Path | None,
) -> None:
    """Join the folders that `grader grade` wrote, as a CSV, a page and one import for Canvas.

    A student with work pending or missing has no total, and is listed.
    """
    from msgspec.structs import replace

    from grader.gradebook.totals import read_plan
    from grader.gradebook.write import write_gradebook
    from grader.report.terminal.console import say

    planned = read_plan(plan)
    for out in folders:
        with _with_marks_applied(out):
            pass
    for line in write_gradebook(
        folders, output, replace(planned, missing=missing or planned.missing), weights, drop_lowest, sheet
    ):
        say(line)


@contextmanager
def _with_marks_applied(out: Path) -> Iterator[None]:
    """The marks file may have been edited since. A copy of OUT that came without it keeps the marks it has."""
    from grader.classroom.output_folder import OutputFolder
    from grader.files.results import locked, marks_path, read_classroom
    from grader.report.terminal.console import inert

    with locked(out, wait=10):
        if marks_path(out, read_classroom(out)).is_file():
            for fault in OutputFolder.refresh(out).validator.faults():  # nobody may see the class page
                click.echo(inert(fault), err=True)
        yield


def _conclude(folder: "OutputFolder", fail_under: tuple[float, bool] | None = None) -> NoReturn:
    """Say how the run went, and exit."""
    from grader.report.run_tally import Threshold
    from grader.report.terminal.class_run import show_run

    threshold = Threshold(*fail_under) if fail_under else None
    show_run(folder.summary, folder.tally, folder.out, threshold)
    sys.exit(GraderError.exit_code if folder.tally.is_incomplete else int(bool(folder.tally.below(threshold))))
