"""`grader demo`: really grade a course's sample class."""

import tempfile
from pathlib import Path

from grader.classroom.run import Options, grade_class
from grader.files.results import read_results, stored_students
from grader.grading.samples import write_sample_class
from grader.model.course import Course
from grader.model.errors import UserError
from grader.report import wording
from grader.report.console import echo, say


def run_demo(course: Course, out: Path) -> int:
    if not course.has_hidden_checks:
        raise UserError(f"{course.root} has no solutions to make a sample class from. Run `grader demo` elsewhere.")
    with tempfile.TemporaryDirectory(prefix="grader-") as scratch:
        samples = Path(scratch, "submissions")
        write_sample_class(course, samples)
        if stored_students(out) - {path.name for path in samples.iterdir()}:
            raise UserError(f"{out} holds a real class's results. Choose another --out.")
        # The sample class is the course's own code, so it may run where nothing confines.
        ledger = grade_class(course, sorted(samples.iterdir()), Options(out=out, unconfined=True))
    for result in read_results(out):
        pending = f", and {wording.number(result.pending)} awaiting review" if result.pending else ""
        echo(
            f"{result.student}: {wording.number(result.score)} of {wording.number(result.max_score)}{pending}",
            bold=True,
        )
        for diagnosis in [diagnosis for item in result.items for diagnosis in item.diagnoses][:2]:
            say(diagnosis.hint, 2)
    echo()
    return ledger.conclude()
