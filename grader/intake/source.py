"""Where each student's work is, before any of it is read."""

from datetime import datetime

from msgspec import Struct

from grader.intake.files import FileNode
from grader.model.classroom import Lms, Person


class Source(Struct, frozen=True, kw_only=True):
    student: str
    root: FileNode
    name: str = ""
    notes: tuple[str, ...] = ()
    earlier: "tuple[Source, ...]" = ()  # attempts before this one, where the download has them
    upload: str = ""  # what the LMS calls this attempt
    canvas_file: str = ""  # the one that feedback is attached to
    copies: tuple[FileNode, ...] = ()  # beside `root` and named alike, as a zip is beside its unpacked folder
    submitted_at: datetime | None = None
    flagged_late: bool = False
    lms: Lms = ""  # the system that gave `student`
    place: str = ""  # the real path of the folder or zip that it was found in
    may_be_several: bool = False  # neither an LMS nor the instructor has said that it is one student's
    may_be_section: bool = False  # nor has --class or the roster
    class_sample: tuple[FileNode, ...] = ()  # some of the class's work
    classmates: frozenset[str] = frozenset()  # every id known in the class, in lower case


class Discovered(Struct, frozen=True, kw_only=True):
    sources: list[Source]  # in order of student id
    notes: list[str]  # for the instructor
    people: dict[str, tuple[Person, ...]] = {}  # by student, their rows of the roster
