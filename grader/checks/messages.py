"""The messages between a command and the process that runs checks. Importing this loads neither pytest nor NumPy."""

from msgspec import Struct

from grader.model.course import Settings
from grader.model.result import Item
from grader.sandbox.startup import WorkerSetup


class ServerConfig(Struct, frozen=True, kw_only=True):
    root: str
    settings: Settings
    public: bool
    workers: WorkerSetup
    server: int | None = None  # a socket on which to serve forks; without one, do a single job and end
    zygote: int | None = None


class ExerciseSurvey(Struct, frozen=True, kw_only=True):
    checks: tuple[str, ...]
    mistakes: tuple[tuple[str, str], ...]  # function and name
    problems: tuple[str, ...]  # files of the course that could not be loaded


class ForkRequest(Struct, frozen=True):
    """What the server reads before it forks for a job."""

    cpu: int | None = None
    preload: tuple[str, ...] = ()


class Job(Struct, frozen=True, kw_only=True):
    code: dict[str, str] = {}
    seed: str = ""
    wanted: tuple[str, ...] = ()
    known: tuple[Item, ...] = ()  # exercises that need no regrading, for follow-through to consult
    confined: bool = False
    explain: bool = True
    proven: frozenset[str] = frozenset()  # checks that the reference has passed through a worker
    trial: bool = False  # only run the wanted exercises' checks on the reference, and say which it passes
    cleared: frozenset[str] = frozenset()  # what such a trial found, with this seed


class JobResult(Struct, frozen=True, kw_only=True):
    items: tuple[Item, ...] = ()
    proven: frozenset[str] = frozenset()
    doubted: frozenset[str] = frozenset()  # checks that the reference failed too, after the student's code had run
    problems: tuple[str, ...] = ()  # the grader's own failures, in a detail that is not for students
    loaded: tuple[str, ...] = ()  # libraries that the checks imported late, which later jobs can inherit
    called: dict[str, frozenset[str]] = {}  # by exercise, the functions that its checks called
    survey: dict[str, ExerciseSurvey] = {}
