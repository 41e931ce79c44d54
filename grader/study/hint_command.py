"""`grader hint` and `grader debug`: help with the first thing to fix, in a terminal."""

import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import msgspec

from grader.course.files import provided_files
from grader.files.decoding import decode, read_bytes
from grader.grading.grader import Grader
from grader.grading.scoring import score
from grader.model.course import Course
from grader.model.errors import UserError
from grader.model.result import Result
from grader.model.submission import Submission
from grader.report.findings import Finding
from grader.report.terminal.console import echo, say
from grader.report.terminal.student import show_example
from grader.study.hints import Hints, first_in_code
from grader.study.own_work import read_work


def give_hint(course: Course, folder: Path, item: str | None) -> None:
    finding, work = _first_thing_to_fix(course, folder, item)
    if not finding:
        return
    hints = Hints(course, finding, work.code)
    hints.is_ready = True  # even if the search failed
    is_repeat = not hints.following
    hints.advance()
    echo(
        f"Hint {hints.given} of {len(hints.steps)} for {finding.item.id}: {hints.steps[hints.given - 1].name}",
        bold=True,
    )
    for step in hints.steps if is_repeat else hints.steps[hints.given - 1 : hints.given]:
        echo()
        if step.example:
            say(finding.hint)
            show_example(step.example, 0, with_trace=True)
        say(step.text)
        for line in step.code.splitlines():
            echo(f"    {line}".rstrip())
    if step.text or not step.example:
        echo()
    again = f"`grader hint{f' {item}' if item else ''}` again shows {hints.following}."
    say(again if hints.following else "That is the last hint for this.", dim=True)


def debug_example(course: Course, folder: Path, item: str | None) -> int:
    """The learner's own code runs unconfined, as it would if they ran it themselves."""
    finding, work = _first_thing_to_fix(course, folder, item)
    if not finding:
        return 0
    if not finding.diagnosis or not finding.diagnosis.example:
        say(finding.hint or finding.checks[0].message)
        say(f"There is no example to step through for this. `grader check {finding.item.id}` shows all that is known.")
        return 1
    say(finding.hint, bold=True)
    for line in finding.diagnosis.example.splitlines():
        echo(line)
    say("n runs the next line, s steps into a call, `p NAME` shows a value, ll lists the function, q quits.", dim=True)
    code = work.code | {name: decode(read_bytes(file)) for name, file in provided_files(course).items()}
    beside_data = course.root / "exercises" if folder == course.root else folder
    with tempfile.TemporaryDirectory(prefix="grader-") as scratch:
        job = Path(scratch, "job")
        job.write_bytes(
            msgspec.msgpack.encode((code, finding.item.id, finding.diagnosis.example, finding.diagnosis.runs_script))
        )
        with subprocess.Popen([sys.executable, "-m", "grader.study.debugger", job, beside_data]) as debugger:
            before = signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the debugger's, to stop a loop
            try:
                return debugger.wait()
            finally:
                signal.signal(signal.SIGINT, before)


def _first_thing_to_fix(course: Course, folder: Path, item: str | None) -> tuple[Finding | None, Submission]:
    """Says so if there is none."""
    if item in course.settings.quizzes:
        raise UserError(f"{item} is a quiz, and this helps with code. `grader quiz {item}` explains each answer.")
    with Grader(course, jobs=1, unconfined_ok=True) as grader:
        grader.start()
        work = read_work(course, folder)
        result = _graded_up_to_a_mistake(grader, work, [item] if item else [*course.settings.exercises])
        if first := first_in_code(result):
            return first_in_code(grader.search(result, work.code, [first.item.id])), work
    undecided = any(check.status != "passed" for graded in result.items for check in graded.checks)
    checks = "public check" if result.public_only else "check"
    say("Some of your work could not be checked. `grader check` says why." if undecided else f"No {checks} fails.")
    return None, work


def _graded_up_to_a_mistake(grader: Grader, work: Submission, exercises: list[str]) -> Result:
    """Later exercises cannot change which mistake is first, and are slow to grade when they build on it."""
    result = grader.run_checks(work, only=exercises[:1])
    for count in range(2, len(exercises) + 1):
        if (first := first_in_code(result)) and not (first.unattempted or first.is_advice):
            break
        result = grader.run_checks(work, only=exercises[:count], previous=result)
    return score(result)
