"""The zip that Gradescope builds an autograder from. It carries the grader and the course, secrets included."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import yaml

from grader.course.files import FOLDERS
from grader.export.own_files import course_packages, dependencies, engine_files, files_under
from grader.files import atomic
from grader.files.zips import zipped
from grader.model.course import Course
from grader.model.errors import UserError
from grader.model.marks import Mark

TEMPLATES = Path(__file__).with_name("templates")
MARKS = "marks.yaml"


def build_autograder(course: Course, dest_zip: Path, marks: Sequence[Mark] = ()) -> None:
    if not course.has_hidden_checks:
        raise UserError(f"{course.root} is a handout, with no solutions/. Build the autograder from the whole course.")
    files = {name: (TEMPLATES / name).read_bytes().replace(b"\r\n", b"\n") for name in ("setup.sh", "run_autograder")}
    scripts = {*files}
    packages, absent = course_packages(course)
    if absent:
        raise UserError(f"The course allows {absent[0]}, which is not installed here. Install it, and try again.")
    files["requirements.txt"] = "".join(f"{line}\n" for line in [*dependencies(), *packages]).encode()
    files |= {f"engine/{name}": content for name, content in engine_files().items()}
    for path in (path for name in FOLDERS for path in files_under(course.root / name, {dest_zip.resolve()})):
        files[f"course/{path.relative_to(course.root).as_posix()}"] = path.read_bytes()
    if marks:
        files[f"course/{MARKS}"] = yaml.safe_dump({"marks": msgspec.to_builtins(marks)}).encode()
    atomic.write(dest_zip, zipped(files.items(), executable=scripts, dated=False))
