"""Submissions made from a course's own files: its references, its stubs and its sample class."""

import shutil
from pathlib import Path

from grader.course.files import reference_files
from grader.course.quizzes import load_quizzes
from grader.files import atomic
from grader.files.decoding import decode_python
from grader.model.course import Course
from grader.model.submission import Submission
from grader.quiz.sheets.write import blank_sheet, key_sheet
from grader.sandbox.importer import file_name


def reference_submission(course: Course) -> Submission:
    code = {name: decode_python(file.read_bytes()) for name, file in reference_files(course).items()}
    answers = {name: key_sheet(course, quiz) for name, quiz in load_quizzes(course).items()}
    return Submission(student="reference", code=code, answers=answers)


def stub_submission(course: Course) -> Submission:
    code = {name: decode_python(course.stub(name).read_bytes()) for name in course.settings.exercises}
    answers = {name: blank_sheet(course, quiz) for name, quiz in load_quizzes(course).items()}
    return Submission(student="stubs", code=code, answers=answers)


def write_submission(course: Course, submission: Submission, folder: Path) -> None:
    for name, source in submission.code.items():
        atomic.write(folder / "exercises" / file_name(name), source)
    for name, text in submission.answers.items():
        atomic.write(folder / course.answer_file(name), text)


def write_sample_class(course: Course, folder: Path) -> None:
    """Each folder of solutions/samples, laid over perfect work. Without any: the references and the stubs."""
    perfect = reference_submission(course)
    samples = sorted(course.root.glob("solutions/samples/*/"))
    for sample in filter(Path.is_dir, samples):
        write_submission(course, perfect, folder / sample.name)
        shutil.copytree(sample, folder / sample.name, dirs_exist_ok=True, copy_function=shutil.copyfile)
    for submission in () if samples else (perfect, stub_submission(course)):
        write_submission(course, submission, folder / submission.student)
