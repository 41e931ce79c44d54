"""A course, as exercises/course.yaml describes it."""

import os
from datetime import tzinfo
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from grader.model.times import parse_time

Points = Annotated[float, Meta(ge=0, le=1e6)]
Percent = Annotated[float, Meta(ge=0, le=100)]
Seconds = Annotated[float, Meta(gt=0, le=86_400)]
Keep = Literal["latest", "best"]  # which of a student's attempts counts

WORKSPACE_FILE = Path(".grader", "workspace.json")
KEPT_STUBS = Path(".grader", "stubs")  # in a learner's copy: the files of exercises/ that they write over


class Limits(Struct, frozen=True, kw_only=True):
    cpu_seconds: Seconds = 5.0  # for one check
    wall_seconds: Seconds | None = None  # for one check; time spent waiting for a free core is not counted
    exercise_seconds: Seconds = 20.0  # what an exercise's slow checks share, once one has run out of time
    memory_mb: Annotated[int, Meta(ge=16, le=1_000_000)] = 512
    scratch_mb: Annotated[int, Meta(ge=0, le=100_000)] = 64  # of files that a student's code writes in one check
    scratch_files: Annotated[int, Meta(ge=0, le=100_000)] = 1000
    output_kb: Annotated[int, Meta(ge=1, le=10_000)] = 8  # kept for one check

    @property
    def wall(self) -> float:
        return self.wall_seconds or 3 * self.cpu_seconds


class Exercise(Struct, frozen=True, kw_only=True):
    points: Points
    title: str = ""
    forbid: tuple[str, ...] = ()  # names, modules, methods and keywords that the student's code may not use
    weights: dict[str, Annotated[float, Meta(ge=0, le=1e6)]] = {}  # by check, in place of its `weight` mark


class QuizEntry(Struct, frozen=True, kw_only=True):
    points: Points
    answer_file: str = ""  # a Markdown file in exercises/ whose "## Answer" section answers the one written question


class LatePolicy(Struct, frozen=True, kw_only=True):
    deadline: str
    percent_per_day: Percent  # of the course's points, for each day begun
    timezone: str = ""  # not needed when the deadline gives an offset
    grace_minutes: Annotated[int, Meta(ge=0)] = 0
    max_percent: Percent = 100.0

    def __post_init__(self) -> None:
        parse_time(self.deadline)
        self.zone()

    def zone(self) -> tzinfo:
        """The zone of every time that gives no offset."""
        from zoneinfo import ZoneInfo

        if not self.timezone and (offset := parse_time(self.deadline).tzinfo):
            return offset
        try:
            return ZoneInfo(self.timezone)
        except (KeyError, ValueError, OSError):
            cause = f"'{self.timezone}' is not a time zone" if self.timezone else "the deadline has no time zone"
            raise ValueError(f"{cause}. Name one like `timezone: America/New_York`.") from None


class Settings(Struct, frozen=True, kw_only=True):
    title: str
    exercises: dict[str, Exercise] = {}
    quizzes: dict[str, QuizEntry] = {}
    seed: str = ""
    limits: Limits = Limits()
    packages: tuple[str, ...] = ()  # importable by students, besides NumPy and the standard library
    data: tuple[str, ...] = ()  # files in exercises/ that student code may read
    provided: tuple[str, ...] = ()  # the course's own modules in exercises/, used in place of a student's copy
    follow_through: bool = True
    late: LatePolicy | None = None
    keep: Keep = "latest"
    handout: bool = False  # set by `release`


@cache
def _code_folders(root: Path) -> tuple[str, ...]:
    return tuple(f"{root / name}{os.sep}" for name in ("solutions", "exercises"))


def check_file(folder: Path, exercise: str) -> Path:
    """For `shop.cart` it is test_shop_cart.py if there is one, and otherwise test_cart.py."""
    full = folder / f"test_{exercise.replace('.', '_')}.py"
    return full if "." not in exercise or full.is_file() else folder / f"test_{exercise.rpartition('.')[2]}.py"


class Course(Struct, frozen=True):
    root: Path
    settings: Settings

    @property
    def has_hidden_checks(self) -> bool:
        """False in a students' handout. A course of quizzes alone needs no solutions/ folder."""
        return (self.root / "solutions").is_dir() or not (self.settings.exercises or self.settings.handout)

    @property
    def is_learners_copy(self) -> bool:
        """A handout, or a workspace that `grader start` made."""
        return not self.has_hidden_checks or (self.root / WORKSPACE_FILE).is_file()

    @property
    def keeps_stubs(self) -> bool:
        """True for a learner's copy, unless 0.1.0 made it."""
        return (self.root / KEPT_STUBS).is_dir() and self.is_learners_copy

    @property
    def checks_folder(self) -> Path:
        return self.root / ("solutions" if self.has_hidden_checks else "exercises") / "checks"

    def owns(self, file: str) -> bool:
        """Whether this is a file of the course's own code, as opposed to a library's or the grader's."""
        return file.startswith(_code_folders(self.root))

    def stub(self, exercise: str) -> Path:
        return self.root / (KEPT_STUBS if self.keeps_stubs else "exercises") / f"{exercise.replace('.', '/')}.py"

    def reference(self, exercise: str) -> Path:
        return self.root / "solutions" / f"{exercise.replace('.', '/')}.py"

    def checks(self, exercise: str) -> Path:
        return check_file(self.checks_folder, exercise)

    def mistakes(self, exercise: str) -> Path:
        return self.root / "solutions" / "mistakes" / f"{exercise}.py"

    def quiz(self, quiz: str) -> Path:
        return self.root / "quizzes" / f"{quiz}.yaml"

    def answer_file(self, quiz: str) -> str:
        """Where a submission holds its answers to `quiz`."""
        name = self.settings.quizzes[quiz].answer_file
        return f"exercises/{name}" if name else f"quizzes/{quiz}.answers.yaml"

    def exercise_title(self, exercise: str) -> str:
        return self.settings.exercises[exercise].title or exercise

    @property
    def points(self) -> dict[str, float]:
        """Every item's points, in the order that results list them."""
        entries: dict[str, Exercise | QuizEntry] = {**self.settings.exercises, **self.settings.quizzes}
        return {item: entry.points for item, entry in entries.items()}
