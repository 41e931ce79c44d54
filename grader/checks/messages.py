"""The messages between a command and the process that runs checks. Importing this loads neither pytest nor NumPy."""

from msgspec import Struct

from grader.model.course import Settings
from grader.model.result import Item
from grader.sandbox.outside_paths import PathUses
from grader.sandbox.startup import Ready, WorkerSetup


class ServerConfig(Struct, frozen=True, kw_only=True):
    root: str
    settings: Settings
    seed: str  # the course's, or a secret in its place
    public: bool
    workers: WorkerSetup
    server: int | None = None  # a socket on which to serve forks; without one, do a single job and end
    zygote: int | None = None


class ExerciseSurvey(Struct, frozen=True, kw_only=True):
    checks: tuple[str, ...]
    mistakes: tuple[tuple[str, str], ...]  # function and name
    mistake_lines: tuple[int, ...]  # where each starts in the file of mistakes, or 0
    problems: tuple[str, ...]  # files of the course that could not be loaded


class ForkRequest(Struct, frozen=True):
    """What the server reads before it forks for a job. It loads what earlier jobs have needed, for later ones."""

    cpu: int | None = None
    libraries: tuple[str, ...] = ()
    needs_mistakes: bool = False
    needs_search: bool = False


class Job(Struct, frozen=True, kw_only=True):
    code: dict[str, str] = {}
    seed: str = ""
    wanted: tuple[str, ...] = ()
    known: tuple[Item, ...] = ()  # exercises that need no regrading, for follow-through to consult
    explain: bool = True
    until_failure: bool = False  # it asks only whether points are lost, so the checks after that are left out
    confirm_failures: bool = True  # on the reference
    early: bool = False  # its feedback must not depend on any check's fixed inputs
    search_seed: str = ""  # with one, the wanted exercises are among those known, and only the search is left
    reference_calls: dict[str, bytes] = {}  # see `ReferenceCalls`
    workers: Ready = Ready("none")
    reference_passed: dict[str, str] = {}  # by check, for earlier students: see ReferenceRun
    reference_used: PathUses = {}


class JobResult(Struct, frozen=True, kw_only=True):
    items: tuple[Item, ...] = ()
    reference_passed: dict[str, str] = {}
    reference_used: PathUses = {}
    reference_calls: dict[str, bytes] = {}
    problems: tuple[str, ...] = ()  # the grader's own failures, in a detail that is not for students
    libraries: tuple[str, ...] = ()  # which the checks imported late
    needed_mistakes: bool = False
    files_read: frozenset[str] = frozenset()  # by the checks, outside the course's code and the installed packages
    called: dict[str, frozenset[str]] = {}  # by exercise, the functions that its checks called
    survey: dict[str, ExerciseSurvey] = {}
