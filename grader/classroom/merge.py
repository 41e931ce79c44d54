"""`grader merge`: join the output folders of a sharded run."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.classroom.output_folder import OutputFolder, marks_file_for
from grader.files.results import (
    locked,
    marks_path,
    read_classroom,
    read_result,
    recorded_name,
    recorded_path,
    result_file,
)
from grader.model.errors import UserError
from grader.model.text import listed


def merge_shards(shards: Sequence[Path], out: Path, marks: Path | None) -> OutputFolder:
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
    marks_file, notes = marks_file_for(out, marks or (shared_marks if shared_marks.parent != first_folder else None))
    notes += dict.fromkeys([*(note for classroom in classes.values() for note in classroom.notes), *problems])
    roster_file = first.roster_file and recorded_name(out, recorded_path(first_folder, first.roster_file))
    whole = replace(
        first, shard=None, students=(*files,), marks_file=marks_file, roster_file=roster_file, notes=(*notes,)
    )
    with locked(out):
        folder = OutputFolder.begin_run(out, whole)
        for student in sorted(files.keys() - {*unfinished}):
            folder.add(read_result(files[student]), folder.previous(student))
        folder.tally.problems = problems
        folder.tally.is_incomplete |= bool(problems)
        folder.end_run()
    return folder
