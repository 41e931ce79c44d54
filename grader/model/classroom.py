"""class.json: what the class page, review and exports need besides the results, so that they need no course."""

from collections.abc import Collection
from typing import Literal

from msgspec import Struct

from grader.model.course import Keep, LatePolicy

CLASS_FORMAT = 2

Lms = Literal["", "canvas", "canvas-anonymous", "moodle", "blackboard"]


class Whence(Struct, frozen=True):
    """Where a student's work came from."""

    place: str  # the folder or zip that held it, named as `marks_file` is
    lms: Lms = ""  # the system that gave their id


class Person(Struct, frozen=True, kw_only=True):
    """A row of the roster."""

    id: str
    name: str = ""
    email: str = ""


class Option(Struct, frozen=True, kw_only=True):
    letter: str
    text: str
    right: bool


class QuestionKey(Struct, frozen=True, kw_only=True):
    options: tuple[Option, ...] = ()
    model_answer: str = ""
    several: bool = False  # more than one option may be picked

    @property
    def right(self) -> tuple[str, ...]:
        return tuple(option.letter for option in self.options if option.right)


def choice_credit(chosen: Collection[str], right: Collection[str], choices: int) -> float:
    """The share of the right choices picked, less that of the wrong ones."""
    hits = len({*chosen} & {*right})
    return max(0.0, hits / len(right) - (len(chosen) - hits) / (choices - len(right)))


class SimilarPair(Struct, frozen=True):
    first: str
    second: str
    item: str
    share: float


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
    # New in format 2
    whence: dict[str, Whence] = {}  # by student, for every run so far
    course_folder: str = ""  # named as `marks_file` is; empty for the bundled course
    functions: tuple[str, ...] = ()  # what the stubs define, as exercise.function
    marked_absent: tuple[str, ...] = ()  # of the missing, those whom an override has given a result
    keep: Keep = "latest"
    early: bool = False  # the last run gave early feedback
    people: dict[str, tuple[Person, ...]] = {}  # by student, their row of the roster, or each of their team's
    canvas_files: dict[str, str] = {}  # by student, a file of their latest attempt, as Canvas's download named it
    stubs: dict[str, str] = {}  # by exercise
    similar: tuple[SimilarPair, ...] = ()  # the most alike first
    compared: str = ""  # a digest of the code in which those were found
