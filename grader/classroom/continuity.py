"""Whether a run carries on from what its output folder holds. One that does not is stopped before it changes a file."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from grader.course.load import MANIFEST
from grader.files.results import (
    CLASS_FILE,
    earlier_classroom,
    marks_path,
    read_students_result,
    recorded_name,
    recorded_path,
    stored_students,
)
from grader.intake.source import Source
from grader.marks.file import load_marks
from grader.marks.unknown_students import require_known_students
from grader.model.classroom import Classroom, Whence
from grader.model.errors import FileError, UserError
from grader.model.marks import Marks
from grader.model.result import Result
from grader.model.text import listed


class EarlierRuns:
    """`replace` is the instructor's word that this run may take their place all the same."""

    def __init__(self, out: Path, replace: bool) -> None:
        self.out, self.replace = out, replace
        self.classroom = earlier = earlier_classroom(out)
        self.students = stored_students(out) - {*(earlier.marked_absent if earlier else ())}
        self.whence = {who: at for who, at in (earlier.whence if earlier else {}).items() if who in self.students}
        if not earlier and self.students:
            self._stop(
                f"{out / CLASS_FILE} is {'damaged' if (out / CLASS_FILE).exists() else 'missing'}, and it named the "
                "marks file and the roster. Put it back. Or give any --marks and --roster again, and add --replace."
            )

    def places(self) -> dict[str, str]:
        """Each student's, as a real path where it is known."""
        real = {place: str(recorded_path(self.out, place)) for place in {at.place for at in self.whence.values()}}
        return dict.fromkeys(self.students, "") | {who: real[at.place] for who, at in self.whence.items()}

    def marks_file(self, given: Path | None) -> str:
        """As class.json records it. Once named, it is used until another is."""
        before = marks_path(self.out, self.classroom) if self.classroom else recorded_path(self.out, "marks.yaml")
        if given and given.resolve() != before.resolve():
            if before.is_file() and _decided(load_marks(before)) - _decided(load_marks(given)):
                raise UserError(
                    f"{given} {'lacks decisions that are' if given.exists() else 'does not exist, and the marks are'} "
                    f"in {before}. Correct --marks. To change files, move {before.name} there, or delete it."
                )
            if not given.exists() and (meant := _misspelling_of(given)):
                raise UserError(f"{given} does not exist. Did you mean {meant}? To start a new one, make it empty.")
        return recorded_name(self.out, given or before)

    def roster(self) -> Path | None:
        """Without it, a regrade would drop the hand-in times, and every late penalty with them."""
        if not (self.classroom and self.classroom.roster_file):
            return None
        if (roster := recorded_path(self.out, self.classroom.roster_file)).is_file():
            return roster
        self._stop(f"The last run's roster, {roster}, is gone. Name it with --roster, or add --replace to do without.")
        return None

    def require_same_assignment(self, classroom: Classroom, items: Collection[str]) -> None:
        """The marks file must be this class's, and the results in the folder this course's."""
        self._require_same_course(classroom, items)
        marks = load_marks(marks_path(self.out, classroom), classroom.late)
        require_known_students(marks, classroom, self.students, is_any_late=False)

    def _require_same_course(self, classroom: Classroom, items: Collection[str]) -> None:
        earlier = self.classroom
        if not earlier or earlier.digest == classroom.digest or not (result := next(self._results(), None)):
            return
        before = {item.id for item in result.items}
        folder = recorded_path(self.out, earlier.course_folder)
        if earlier.course != classroom.course:
            other = f"another course, '{earlier.course}'"
        elif before - {*items} and {*items} - before:
            other = f"an assignment with {listed(sorted(before - {*items}))}"
        elif earlier.functions and classroom.functions and {*earlier.functions}.isdisjoint(classroom.functions):
            other = f"an assignment with {listed(earlier.functions)}"
        elif earlier.course_folder not in ("", classroom.course_folder) and (folder / MANIFEST).is_file():
            other = f"the course in {folder}, which differs from this one"
        else:
            return
        self._stop(f"{self.out} holds the results of {other}. Choose another --out, or add --replace.")

    def require_same_students(self, now: Mapping[str, Whence]) -> None:
        """An id that no LMS gave is only a folder's name, which another section's student may have too."""
        groups: dict[Whence | None, set[str]] = {}
        for student in self.students:
            groups.setdefault(self.whence.get(student), set()).add(student)
        has_newcomers = bool(now.keys() - self.students)
        doubtful = []
        for before, group in groups.items():
            again = group & now.keys()
            is_whole_class = len(group) > 1 and again == group
            is_another_class = has_newcomers and 2 * len(again) <= len(group)
            for student in () if is_whole_class else again:
                if now[student].lms and (before is None or before.lms == now[student].lms):
                    continue
                if is_another_class or (before and before.place != now[student].place):
                    doubtful.append(student)
        if doubtful:
            self._stop(
                f"{self.out} already has results for {listed(sorted(doubtful))}, from another folder or class. "
                "If these are other people, rename their folders or choose another --out. If not, add --replace."
            )

    def require_times(self, classroom: Classroom, sources: Sequence[Source]) -> None:
        if not (self.classroom and classroom.late and self.classroom.roster_file not in ("", classroom.roster_file)):
            return
        untimed = {source.student for source in sources if not source.submitted_at}
        if lost := [result.student for result in self._results(untimed) if result.submitted_at]:
            self._stop(
                f"The last roster said when {listed(lost)} handed in, and this one does not. "
                "Copy the times across, or add --replace to do without them."
            )

    def _results(self, among: set[str] | None = None) -> Iterator[Result]:
        """Those that are up to date come first."""
        stale = {*self.classroom.stale} if self.classroom else set()
        for student in sorted(self.students if among is None else self.students & among, key=lambda s: (s in stale, s)):
            with suppress(FileError):
                yield read_students_result(self.out, student)

    def _stop(self, reason: str) -> None:
        if not self.replace:
            raise UserError(reason)


def _decided(marks: Marks) -> set[tuple[str, ...]]:
    """What each entry is about, whatever it says."""
    return {
        *(("override", student, item) for student, items in marks.overrides.items() for item in items),
        *(("extension", student) for student in marks.extensions),
        *(("submitted", student) for student in marks.submitted),
        *(("dropped", item, check) for item, checks in marks.dropped.items() for check in checks),
        *(("keep", student) for student in marks.keep),
        *marks.entries,
    }


def _misspelling_of(path: Path) -> Path | None:
    """marks.yml is one of marks.yaml, but marks-2.yaml is not one of marks-1.yaml."""
    digits = re.findall(r"\d+", path.name)
    files = {file.name.lower(): file for file in path.parent.glob("*.y*ml") if re.findall(r"\d+", file.name) == digits}
    return next((files[name] for name in get_close_matches(path.name.lower(), files, n=1, cutoff=0.85)), None)
