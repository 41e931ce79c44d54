"""class.json: what the class page, review and exports need besides the results, so that they need no course."""

from msgspec import Struct

from grader.model.course import LatePolicy

CLASS_FORMAT = 1


class Person(Struct, frozen=True, kw_only=True):
    """A row of the roster."""

    id: str
    name: str = ""


class Option(Struct, frozen=True, kw_only=True):
    letter: str
    text: str
    right: bool


class QuestionKey(Struct, frozen=True, kw_only=True):
    options: tuple[Option, ...] = ()
    model_answer: str = ""


class Classroom(Struct, frozen=True, kw_only=True):
    format: int
    course: str
    marks_file: str  # relative to the output folder, unless absolute
    marked: bool = False  # whether that file existed, so that the results carry its decisions
    roster_file: str = ""  # likewise
    digest: str = ""  # of the course's checks, keys and points
    students: tuple[str, ...] = ()  # those that the last run set out to grade
    stale: tuple[str, ...] = ()  # whose result is absent, or may not be of the present work and course
    shard: tuple[int, int] | None = None  # which of how many
    late: LatePolicy | None = None
    keys: dict[str, dict[str, QuestionKey]] = {}  # by quiz id, then question id
    missing: tuple[Person, ...] = ()  # on the roster, with nothing handed in
    notes: tuple[str, ...] = ()  # for the instructor: files that belong to nobody, and the like
