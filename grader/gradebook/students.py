"""Reading each assignment's marks, and finding the same student in each."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from grader.files.results import read_classroom, read_results, report_file
from grader.model.classroom import Classroom, Person
from grader.model.errors import UserError
from grader.model.result import Result
from grader.model.text import listed

Standing = Literal["final", "pending", "missing", "excused"]


class Grade(NamedTuple):
    standing: Standing
    score: float = 0.0  # only a final one has any
    report: Path | None = None


@dataclass(eq=False)
class Assignment:
    names: list[str]  # what the instructor may call it; the first is its column's title
    title: str
    points: float
    digest: str
    students: set[str]


@dataclass(eq=False)
class TermStudent:
    ids: list[str]  # every id that they keep from one assignment to the next
    name: str = ""
    email: str = ""
    grades: dict[Assignment, Grade] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return self.ids[0] if self.ids else self.email


def read_term(folders: Sequence[Path]) -> tuple[list[Assignment], list[TermStudent]]:
    """Folders of one course with no student in common are sections, and make one assignment."""
    if len({folder.resolve() for folder in folders}) < len(folders):
        raise UserError("One folder is given twice. Give each assignment's once.")
    assignments: list[Assignment] = []
    records: list[TermStudent] = []
    for folder, label in zip(folders, _labels(folders), strict=True):
        classroom = read_classroom(folder)
        stale, grades, names, points = {*classroom.stale}, {}, {}, None
        for result in read_results(folder):
            report = report_file(folder, result.student)
            names[result.student] = result.name
            if result.student not in stale:
                grades[result.student], points = _grade(result, report), result.max_score
        if points is None:
            raise UserError(f"The last run on {folder} did not finish. Run the same `grader grade` command again.")
        grades |= dict.fromkeys(stale, Grade("pending"))
        same = (
            one
            for one in assignments
            if classroom.digest and (one.digest, one.title) == (classroom.digest, classroom.course)
        )
        if not (assignment := next((one for one in same if one.students.isdisjoint(grades)), None)):
            assignments.append(assignment := Assignment([], classroom.course, points, classroom.digest, set()))
        assignment.names += [label, str(folder)]
        assignment.students.update(grades)
        records += _records(assignment, label, classroom, grades, names, is_alone=len(folders) == 1)
    if len({assignment.title for assignment in assignments}) == len(assignments):
        for assignment in assignments:
            assignment.names.insert(0, assignment.title)
    students = _joined(records)
    for student in students:
        student.grades = {assignment: student.grades.get(assignment, Grade("missing")) for assignment in assignments}
    return assignments, sorted(students, key=lambda student: student.id)


def _labels(folders: Sequence[Path]) -> list[str]:
    """Their names, or for lab1/grades and lab2/grades what tells them apart."""
    paths = [folder.resolve() for folder in folders]
    if len({path.name for path in paths}) == len(paths):
        return [path.name for path in paths]
    shared = os.path.commonpath(paths)
    is_one_name = len({path.name for path in paths}) == 1
    return [Path(os.path.relpath(path.parent if is_one_name else path, shared)).as_posix() for path in paths]


def _grade(result: Result, report: Path) -> Grade:
    is_final = result.final and not result.public_only
    return Grade("final", result.score, report) if is_final else Grade("pending", report=report)


def _records(
    assignment: Assignment,
    label: str,
    classroom: Classroom,
    grades: dict[str, Grade],
    names: dict[str, str],
    is_alone: bool,
) -> Iterator[TermStudent]:
    # These systems number the class afresh for each assignment, so one id may be two people.
    is_renumbered = not is_alone and any(at.lms in ("moodle", "canvas-anonymous") for at in classroom.whence.values())
    missing = {person.id: (person,) for person in classroom.missing}
    people = missing | classroom.people
    if is_renumbered and not any(person.email for own in people.values() for person in own):
        raise UserError(
            f"The ids in {label} hold for that assignment alone, so its students can be told only by email address. "
            "Grade it again with a --roster that has both, such as Moodle's grading worksheet."
        )
    for student, grade in (dict.fromkeys(missing, Grade("missing")) | grades).items():
        own = people.get(student) or (Person(id=student, name=names.get(student, "")),)
        for person in own:  # a team's mark is each member's
            ids = [*dict.fromkeys([person.id, *[student] * (len(own) == 1)])]
            if is_renumbered:
                ids = [] if person.email else [f"{label}/{person.id}"]
            yield TermStudent(ids, person.name, person.email, {assignment: grade})


def _joined(records: list[TermStudent]) -> list[TermStudent]:
    """Two records are one student's if they share an id or an email address. A name is never enough."""
    known: dict[str, TermStudent] = {}
    for record in records:
        for other in dict.fromkeys(known[key] for key in _keys(record) if key in known):
            _absorb(record, other)
        known.update(dict.fromkeys(_keys(record), record))
    return [*dict.fromkeys(known.values())]


def _keys(student: TermStudent) -> list[str]:
    return [key.casefold() for key in (*student.ids, student.email) if key]


def _absorb(later: TermStudent, earlier: TermStudent) -> None:
    if earlier.email and later.email and earlier.email.casefold() != later.email.casefold():
        raise UserError(
            f"{earlier.id} is {earlier.email} in one roster and {later.email} in another, so may be two people. "
            "Correct the roster, and grade that assignment again."
        )
    for assignment, grade in earlier.grades.items():
        if later.grades.get(assignment, grade).standing == "missing" or assignment not in later.grades:
            later.grades[assignment] = grade
        elif grade.standing != "missing":
            ids = listed([*dict.fromkeys([*earlier.ids, *later.ids])]) or later.id
            raise UserError(
                f"One student, {ids}, has two results for {assignment.names[0]}. "
                "Delete the one that should not count from its students/ folder."
            )
    later.ids = [*dict.fromkeys([*earlier.ids, *later.ids])]
    later.name = max(earlier.name, later.name, key=lambda name: (" " in name, bool(name)))  # not Canvas's "quillada"
    later.email = earlier.email or later.email
