"""Finding a learner's own work: its folder, the item that they mean, and its files."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from grader.course.files import worked_in
from grader.files.yaml_records import suggestion
from grader.intake.file_names import catalogue_of
from grader.model.course import WORKSPACE_FILE, Course
from grader.model.errors import UserError
from grader.model.submission import Submission
from grader.model.text import listed


def learner_folder(course: Course, course_was_named: bool) -> Path:
    """The course's own folder if it was found around the working directory, or is a named workspace."""
    here = Path.cwd().resolve()
    if not course_was_named:
        return course.root if here.is_relative_to(course.root) else here
    names = [f"{name}.py" for name in course.settings.exercises]
    work_is_here = any((folder / name).is_file() for folder in (here, here / "exercises") for name in names)
    return course.root if course.is_learners_copy and not work_is_here else here


def find_item(course: Course, folder: Path, typed: str) -> str:
    """The item that an id, the start of one, or the path of its file stands for."""
    items = [*course.points]
    if typed in items:
        return typed
    path = Path(typed)
    if path.is_file():
        place = path.parent.resolve()
        if not place.is_relative_to(folder) or place.is_relative_to(course.root / "solutions"):
            raise UserError(f"{typed} is not part of your work in {folder}. Run `grader check` where it belongs.")
    if item := catalogue_of(course).item_of(path.name):
        return item
    start = path.name.partition(".")[0].casefold()
    matches = [item for item in items if start and item.casefold().startswith(start)]
    matches = [item for item in matches if item.casefold() == start] or matches
    if len(matches) > 1:
        raise UserError(f"'{typed}' could be {listed(matches, 10)}. Type more of the name.")
    if not matches:
        raise UserError(f"There is no exercise or graded quiz called '{typed}'. {suggestion(start, items)}")
    return matches[0]


def read_work(course: Course, folder: Path) -> Submission:
    from grader.intake.select_files import read_workspace

    work = read_workspace(folder, course)
    is_empty = not (work.code or work.answers or work.held)
    if work.in_place and course.is_learners_copy and (missing := [*_missing_files(course, work)]):
        return replace(work, notes=(*(() if is_empty else work.notes), *missing))
    if not is_empty:
        return work
    advice = f"None of this course's files is in {folder}. Go to your workspace, or make one with `grader start DIR`."
    return replace(work, notes=(advice,))


def _missing_files(course: Course, work: Submission) -> Iterator[str]:
    found = {*work.code, *work.answers, *work.held}
    can_restore = course.keeps_stubs or (course.root / WORKSPACE_FILE).is_file()
    remedy = "`grader start .` restores it" if can_restore else "copy it from the handout again"
    for item, name in worked_in(course).items():
        if item not in found:
            yield f"exercises/{name} is missing. If you renamed it, give it that name again. If not, {remedy}."
