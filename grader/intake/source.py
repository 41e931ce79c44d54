"""Where each student's work is, before any of it is read."""

from datetime import datetime

from msgspec import Struct

from grader.intake.files import FileNode


class Source(Struct, frozen=True, kw_only=True):
    student: str
    root: FileNode
    name: str = ""
    notes: tuple[str, ...] = ()
    superseded: tuple[FileNode, ...] = ()  # the files of earlier attempts
    submitted_at: datetime | None = None
    flagged_late: bool = False
    from_lms: bool = False  # `student` is an id that an LMS gave


class Discovered(Struct, frozen=True, kw_only=True):
    sources: list[Source]  # in order of student id
    notes: list[str]  # for the instructor
