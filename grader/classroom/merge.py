"""`grader merge`: join the output folders of a sharded run."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.classroom.output_folder import Ledger, marks_file_for
from grader.files.results import (
    locked,
    marks_path,
    read_classroom,
    read_result,
    recorded_name,
    recorded_path,
    student_folder,
)
from grader.model.errors import UserError
from grader.model.text import listed


def merge(shards: Sequence[Path], out: Path, marks: Path | None) -> Ledger:
    """Whatever is missing is merged around, and listed in the ledger's problems."""
    classes = {shard: read_classroom(shard) for shard in dict.fromkeys(shard.resolve() for shard in shards)}
    first_folder, first = next(iter(classes.items()))
    count = first.shard[1] if first.shard else 0
    homes: dict[str, Path] = {}
    for shard, classroom in classes.items():
        if classroom.digest != first.digest or (classroom.shard[1] if classroom.shard else 0) != count:
            raise UserError(f"{shard} and {first_folder} differ in their course or number of shards. Grade again.")
        for student in classroom.students:
            if homes.setdefault(student, shard) != shard:
                raise UserError(f"{student} is in both {homes[student]} and {shard}. Merge each shard once.")
    given = {classroom.shard[0] for classroom in classes.values() if classroom.shard}
    problems = [f"Shard {index}/{count} is missing." for index in range(1, count + 1) if index not in given]
    files = {student: student_folder(homes[student], student) / "result.json" for student in sorted(homes)}
    stale = {
        student for shard, classroom in classes.items() for student in classroom.stale if homes.get(student) == shard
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
        ledger = Ledger(out, whole)
        for student in sorted(files.keys() - {*unfinished}):
            ledger.enter(read_result(files[student]), ledger.previous(student))
        ledger.problems = problems
        ledger.ungraded += len(problems)
        ledger.close()
    return ledger
