"""`grader check`: a learner's own work, checked in its own folder."""

from functools import partial
from pathlib import Path

from grader.classroom.doubts import hold_doubtful
from grader.files import atomic
from grader.grading.grader import Grader
from grader.grading.scoring import score
from grader.model.course import Course
from grader.model.errors import GraderError, UserError
from grader.model.result import Result
from grader.model.submission import Submission
from grader.report.findings import first_to_fix, needs_work, sections
from grader.report.terminal.console import echo
from grader.study.own_work import read_work


def check_once(course: Course, folder: Path, item: str | None, page: Path | None, hand_in: Path | None = None) -> int:
    """Show the verdict, on the zip `hand_in` if there is one, and return the command's exit code."""
    with Grader(course, jobs=1, unconfined_ok=True) as grader:
        grader.start()
        from grader.report.terminal.student import show_items, show_next, show_result  # while the engine warms up

        if hand_in:
            from grader.study.pack import read_hand_in, show_contents

            echo(f"The grader reads this from {hand_in}:", bold=True)
            show_contents(course, work := read_hand_in(course, hand_in))
            echo()
            result = score(hold_doubtful(grader.run_checks(work), work))
        else:
            result = grader.grade(work := read_work(course, folder), only={item} if item else None)
        if item or page:
            result = grader.search(result, work.code)
        if item:
            show_result(result)
        else:
            show_items(result)
            show_next(result, partial(_search_first, grader, result, work))
    for problem in grader.problems:
        echo(f"\nThe grader failed: {problem}", "red")
    checks = [check for graded in result.items for check in graded.checks]
    if page:
        save_page(page, result)
        echo(f"\nReport: {page}")
    elif any(check.figures for check in checks):
        echo("\nThere are pictures of this too: run `grader serve`, or add `--html report.html`.", dim=True)
    if any(check.status == "error" for check in checks):
        return GraderError.exit_code
    return int(any(map(needs_work, result.items)) or bool(hand_in and (work.held or work.doubts)))


def _search_first(grader: Grader, result: Result, work: Submission) -> Result:
    """With the search done for the exercise that has the first thing to fix."""
    first = first_to_fix(sections(result))
    return grader.search(result, work.code, [first.item.id]) if first else result


def save_page(page: Path, result: Result) -> None:
    if page.suffix.lower() not in (".html", ".htm"):  # `--html exercises/ex1.py` must not cost anyone their work
        raise UserError(f"The report was not saved as {page}. Give --html a name that ends in .html.")
    from grader.report.html import student_page

    atomic.write(page, student_page(result))
