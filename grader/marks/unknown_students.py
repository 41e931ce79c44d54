"""An entry in the marks file for an id that nobody has. It may be meant for anyone, so no grade is given out."""

from collections.abc import Collection
from difflib import get_close_matches

from grader.model.classroom import Classroom
from grader.model.errors import UserError
from grader.model.marks import Marks
from grader.model.text import listed


def require_known_students(marks: Marks, classroom: Classroom, graded: Collection[str], *, is_any_late: bool) -> None:
    """An extension is often for someone who has yet to hand in, and can change nothing unless somebody is late."""
    known = {*graded, *classroom.students, *classroom.whence, *(person.id for person in classroom.missing)}
    sections: dict[str, Collection[str]] = {
        "overrides": marks.overrides,
        "keep": marks.keep,
        "code": [mark.student for mark in marks.code if mark.notes],
        "submitted": marks.submitted if classroom.late else (),
        "extensions": marks.extensions if is_any_late else (),
    }
    for section, students in sections.items():
        if unknown := [*dict.fromkeys(student for student in students if student not in known)]:
            meant = _meant_by(unknown[0], known, classroom)
            advice = f"Did you mean '{meant}'?" if meant else "Use the ids on the class page."
            raise UserError(
                f"The marks file names {listed([repr(one) for one in unknown])} under `{section}`, and no student in "
                f"this class has that id. {advice} If they have not handed in, list them in a --roster."
            )


def _meant_by(name: str, known: Collection[str], classroom: Classroom) -> str | None:
    """The student whose id is closest, or whose id, name or address on the roster is."""
    rows = [(student, person) for student, people in classroom.people.items() for person in people]
    rows += [(person.id, person) for person in classroom.missing]
    spellings = {text: student for student, person in rows for text in (person.id, person.name, person.email) if text}
    spellings |= {student: student for student in sorted(known)}
    students = {text.lower().lstrip("0"): student for text, student in spellings.items()}
    return next((students[close] for close in get_close_matches(name.lower().lstrip("0"), students, n=1)), None)
