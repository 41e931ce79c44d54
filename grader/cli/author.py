"""The commands for making a course."""

import sys
from pathlib import Path

import click

from grader.cli import options


@click.command("new", short_help="Make a small working course, to change into your own.")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--from", "source", type=options.FOLDER, help="A folder of solutions and their pytest files.")
def new(folder: Path, source: Path | None) -> None:
    """Make a course in DIR with one exercise, its checks and known mistakes, and a quiz. It never overwrites a file.

    With --from, each tested module becomes an exercise, with its tests unchanged as the hidden checks.
    """
    from grader.report.terminal.console import echo

    if source:
        from grader.authoring.moving_in.course import course_from

        for line in course_from(source, folder):
            echo(line)
    else:
        from grader.authoring.scaffold import new_course

        new_course(folder)
    echo(f"Made a course in {folder}. Start with exercises/course.yaml, and run these in that folder:")
    echo("  grader verify --mutate   # prove the course")
    echo("  grader release handout   # write what students get")
    echo("Keep the folder private: solutions/ and quizzes/ hold the answers.")


@click.command("verify", short_help="Prove that a course's checks, stubs, mistakes and quizzes are sound.")
@click.option(
    "--mutate", is_flag=True, help="Also change the references in small ways, and list what no check notices."
)
@options.course
def verify(mutate: bool, course_root: Path | None) -> None:
    """Prove a course: references score full marks, stubs score zero, and known mistakes get their own hints.

    Exits 1 if there is something to correct.
    """
    from grader.authoring.verify import proofs
    from grader.course.load import find_course
    from grader.report.terminal.class_run import progress_bar
    from grader.report.terminal.console import echo

    course = find_course(course_root)
    echo(course.settings.title, bold=True)
    sound = True
    for proof in proofs(course, mutate, progress_bar):
        sign, colour = ("✓", "green") if not proof.problems else ("✗", "red") if proof.required else ("!", "yellow")
        echo(f"{sign} {'Not so: ' * bool(proof.problems)}{proof.claim}", colour)
        for problem in proof.problems:
            echo("    " + problem.strip().replace("\n", "\n      "))
        sound = sound and not (proof.problems and proof.required)
    echo("The course is verified." if sound else "Correct the problems above, and verify again.", bold=True)
    sys.exit(0 if sound else 1)


@click.command("release", short_help="Write the students' handout, with no secret in it.")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--gradescope",
    metavar="ZIP",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also build a Gradescope autograder. It holds the solutions, so it must be outside DIR.",
)
@options.course
def release(folder: Path, gradescope: Path | None, course_root: Path | None) -> None:
    """Write the students' handout to DIR: stubs, lesson, public checks, quizzes without keys, and blank sheets.

    It never overwrites a file. Run `grader verify` first.
    """
    from grader.authoring.release import release_course
    from grader.course.load import find_course
    from grader.report.terminal.console import echo

    course = find_course(course_root)
    count = release_course(course, folder, gradescope)
    echo(f"Wrote the handout for {course.settings.title} to {folder}: {count} files.")
    if gradescope:
        echo(f"Wrote the Gradescope autograder to {gradescope}. It holds the solutions: keep it from students.")
    if gradescope and course.settings.keep == "best":
        echo("Gradescope counts each student's active submission, so `keep: best` does not apply there.", "yellow")
