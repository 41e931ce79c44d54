"""A class in a terminal: the progress of its run, and how the run went."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.files.results import marks_path, read_result, read_results, report_file, result_file
from grader.model.text import listed, shorten
from grader.report import wording
from grader.report.class_page.summary import ClassSummary
from grader.report.run_tally import RunTally, Threshold
from grader.report.terminal.console import echo, say
from grader.report.terminal.student import COLOURS, show_result

MOST_NOTES = 3
MOST_LISTED = 20  # problems, lines of one problem, or students


def show_run(summary: ClassSummary, tally: RunTally, out: Path, fail_under: Threshold | None) -> None:
    if len(tally.best_possible) == 1:
        show_result(read_result(result_file(out, *tally.best_possible)))
        echo()
    show_class(summary, out)
    if tally.is_regrade:
        echo(f"\n{tally.unchanged} unchanged. {wording.count(len(tally.moved), 'score')} moved.", bold=True)
    for student, (before, after) in sorted(tally.moved.items()):
        echo(f"  {student}: {wording.number(before)} -> {wording.number(after)}")
    if tally.problems:
        echo("\nThe grader had problems. Correct them, and run the same command again:", "red")
    for problem in tally.problems[:MOST_LISTED]:
        lines = problem.splitlines()
        for line in [lines[0], "…", *lines[2 - MOST_LISTED :]] if lines[MOST_LISTED:] else lines:  # the error is last
            echo(f"  {line}")
    if fail_under and (low := tally.below(fail_under)):
        echo(
            f"\nBelow {wording.number(fail_under.least)}{'%' * fail_under.is_percent}: {listed(low, MOST_LISTED)}.",
            "red",
        )


def show_class(summary: ClassSummary, out: Path) -> None:
    """How the class did, what needs attention, and where the reports are."""
    overview = summary.overview()
    echo(f"{summary.classroom.course}: {wording.count(len(overview.rows), 'student')}", bold=True)
    if spread := overview.spread:
        so_far, top = " so far" if spread.provisional else "", wording.number(spread.top)
        if len(overview.rows) == 1:
            say(f"Score{so_far}: {wording.number(spread.figures['mean'])} / {top}")
        else:
            figures = ", ".join(f"{name} {wording.number(value)}" for name, value in spread.figures.items())
            say(f"Scores{so_far} out of {top}: {figures}.")
    if overview.mistakes and len(overview.mistakes[0].who) > 1:
        mistake = overview.mistakes[0]
        hint = shorten("for example, " * mistake.hints_differ + mistake.hint, 200)
        say(f"Commonest mistake ({wording.count(len(mistake.who), 'student')}): {hint}")
    if overview.concerns or summary.classroom.notes:
        echo("\nNeeds attention", bold=True)
    for concern in overview.concerns:
        who = listed([row.label for row in concern.who], 3)
        say(f"{concern.title} ({len(concern.who)}): {who}. {concern.advice}", 2, COLOURS.get(concern.status), hang=2)
    notes = summary.classroom.notes
    for note in notes[:MOST_NOTES]:
        say(note, 2, hang=2)
    if notes[MOST_NOTES:]:
        say(f"And {wording.count(len(notes) - MOST_NOTES, 'more note')} on the class page.", 2)
    echo(f"\nClass page: {out / 'index.html'}\nGrades:     {out / 'grades.csv'}")
    if not summary.classroom.marked and summary.classroom.marks_file != "marks.yaml":
        echo(f"Marks:      none yet, since {marks_path(out, summary.classroom)} does not exist")
    student = overview.rows[0].student if len(overview.rows) == 1 else "ID"
    echo(f"Feedback:   {report_file(out, student)}")


def show_each_briefly(out: Path) -> None:
    """Each student's score and first hints."""
    for result in read_results(out):
        pending = f", and {wording.number(result.pending)} awaiting review" if result.pending else ""
        echo(
            f"{result.student}: {wording.number(result.score)} of {wording.number(result.max_score)}{pending}",
            bold=True,
        )
        for diagnosis in [diagnosis for item in result.items for diagnosis in item.diagnoses][:2]:
            say(diagnosis.hint, 2)
    echo()


@contextmanager
def progress_bar(total: int, label: str = "Grading") -> Iterator[Callable[[], None]]:
    """Gives a function to call as each student is finished. Draws only on a terminal."""
    if total < 2 or not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (label, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, refresh_per_second=4, redirect_stdout=False) as progress:
        task = progress.add_task("", total=total)
        yield lambda: progress.advance(task)
