"""`grader merge`: join the output folders of a sharded run."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.classroom.attempts import joined
from grader.classroom.continuity import EarlierRuns
from grader.classroom.output_folder import OutputFolder
from grader.files.results import (
    history_file,
    locked,
    marks_path,
    read_classroom,
    read_history,
    read_students_result,
    recorded_name,
    recorded_path,
    result_file,
)
from grader.model.classroom import Whence
from grader.model.errors import UserError
from grader.model.text import listed


def merge_shards(shards: Sequence[Path], out: Path, marks: Path | None, may_replace: bool = False) -> OutputFolder:
    """Whatever is missing is merged around, and listed in the tally's problems."""
    classes = {shard: read_classroom(shard) for shard in dict.fromkeys(shard.resolve() for shard in shards)}
    first_folder, first = next(iter(classes.items()))
    count = first.shard[1] if first.shard else 0
    shard_of: dict[str, Path] = {}
    for shard, classroom in classes.items():
        if classroom.digest != first.digest or (classroom.shard[1] if classroom.shard else 0) != count:
            raise UserError(f"{shard} and {first_folder} differ in their course or number of shards. Grade again.")
        for student in classroom.students:
            if shard_of.setdefault(student, shard) != shard:
                raise UserError(f"{student} is in both {shard_of[student]} and {shard}. Merge each shard once.")
    given = {classroom.shard[0] for classroom in classes.values() if classroom.shard}
    problems = [f"Shard {index}/{count} is missing." for index in range(1, count + 1) if index not in given]
    files = {student: result_file(shard_of[student], student) for student in sorted(shard_of)}
    stale = {
        student for shard, classroom in classes.items() for student in classroom.stale if shard_of.get(student) == shard
    }
    if unfinished := [student for student, file in files.items() if student in stale or not file.is_file()]:
        problems.append(f"No result, because a shard did not finish: {listed(unfinished, 20)}.")
    shared_marks = marks_path(first_folder, first)
    for shard, classroom in classes.items() if not marks else ():
        own = marks_path(shard, classroom)
        if own.is_file() and (own.parent == shard or own != shared_marks):
            raise UserError(f"{shard} has marks of its own, in {own}. Put all marks in one file, and give --marks.")
    earlier = EarlierRuns(out, may_replace)

    def moved(shard: Path, name: str) -> str:
        return name and recorded_name(out, recorded_path(shard, name))

    whence = {
        student: Whence(moved(shard, at.place), at.lms)
        for student, shard in shard_of.items()
        if (at := classes[shard].whence.get(student))
    }
    # Each shard knows the whole class, so a missing one's students are no strangers to the marks file.
    everyone = {student: Whence(moved(first_folder, at.place), at.lms) for student, at in first.whence.items()}
    whole = replace(
        first,
        shard=None,
        early=any(classroom.early for classroom in classes.values()),
        canvas_files=(earlier.classroom.canvas_files if earlier.classroom else {}) | first.canvas_files,
        students=(*files,),
        marks_file=earlier.marks_file(marks or (shared_marks if shared_marks.parent != first_folder else None)),
        roster_file=moved(first_folder, first.roster_file),
        course_folder=moved(first_folder, first.course_folder),
        whence=dict(sorted((everyone | earlier.whence | whence).items())),
        notes=(*dict.fromkeys([*(note for classroom in classes.values() for note in classroom.notes), *problems]),),
    )
    finished = sorted(files.keys() - {*unfinished})
    items = [item.id for student in finished[:1] for item in read_students_result(shard_of[student], student).items]
    earlier.require_same_assignment(whole, items)
    earlier.require_same_students(whence)
    last = earlier.classroom
    current_before = dict.fromkeys(earlier.students - {*last.stale}, last.digest) if last else {}
    with locked(out):
        folder = OutputFolder.begin_run(out, whole)
        for student in finished:
            shard, stored = shard_of[student], folder.stored(student)
            has_history = history_file(shard, student).is_file()
            graded = read_history(shard, student).results if has_history else [read_students_result(shard, student)]
            before = stored.history.course if stored.history else current_before.get(student)
            folder.add(joined(stored.attempts, graded, before == whole.digest), stored)
        folder.tally.problems = problems
        folder.tally.is_incomplete |= bool(problems)
        folder.end_run()
    return folder
