"""One student's work, read into memory."""

from datetime import datetime

from msgspec import Struct


class Doubt(Struct, frozen=True):
    """Why the file that was read for an item may not be the student's real work."""

    reason: str
    is_rival: bool  # another file plainly holds that work, so any lost point is in doubt, and not only a blank
    through: str = ""  # the exercise that it comes from. If that earns full marks, there is no doubt


class Submission(Struct, frozen=True, kw_only=True):
    student: str  # unique in the class, and safe as a folder name
    name: str = ""  # for people to read, where an LMS or roster gives one
    # Python source by module name: every exercise found, under its right name, and the student's own modules.
    # A package's modules are dotted ("tools.maths"), with the package itself as "tools.__init__".
    code: dict[str, str] = {}
    answers: dict[str, str] = {}  # the text of each answer sheet, by quiz id
    # Items that a person must decide, such as one with two candidate files, with the reason. They stay pending.
    held: dict[str, str] = {}
    doubts: dict[str, Doubt] = {}  # by item; `classroom.doubts` holds the points that they put in doubt
    notes: tuple[str, ...] = ()  # anything else that the student and the instructor should be told
    in_place: bool = False  # written over the course's own stubs, which then cannot show what is untouched
    submitted_at: datetime | None = None  # only ever from a source that the student does not control
    flagged_late: bool = False  # the LMS says that it was late, without saying when
