"""`grader demo`: really grade a course's sample class."""

import tempfile
from pathlib import Path

from grader.classroom.output_folder import OutputFolder
from grader.classroom.run import GradeOptions, grade_class
from grader.files.results import stored_students
from grader.grading.progress import Progress
from grader.grading.samples import write_sample_class
from grader.model.course import Course
from grader.model.errors import UserError


def grade_samples(course: Course, out: Path, progress: Progress) -> OutputFolder:
    if not course.has_hidden_checks:
        raise UserError(f"{course.root} has no solutions to make a sample class from. Run `grader demo` elsewhere.")
    with tempfile.TemporaryDirectory(prefix="grader-") as scratch:
        samples = Path(scratch, "submissions")
        write_sample_class(course, samples)
        if stored_students(out) - {path.name for path in samples.iterdir()}:
            raise UserError(f"{out} holds a real class's results. Choose another --out.")
        # The sample class is the course's own code, so it may run where nothing confines.
        options = GradeOptions(out=out, unconfined=True, layout="one", replace=True)
        return grade_class(course, sorted(samples.iterdir()), options, progress)
