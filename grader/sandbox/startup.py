"""What the process that makes workers is told, and what it answers. None of it is secret."""

from msgspec import Struct

from grader.model.course import Limits
from grader.model.result import Confinement

SCRATCH = "scratch"


class WorkerSetup(Struct, frozen=True, kw_only=True):
    limits: Limits
    packages: tuple[str, ...]
    folder: str  # made for this run. Scratch folders are made in its `SCRATCH`
    preload: tuple[str, ...] = ()  # modules of those packages that the references use
    hidden: tuple[str, ...] = ()  # folders that must stay unreadable, wherever they are
    secrets: tuple[str, ...] = ()  # files to prove that on


class Start(Struct, frozen=True, kw_only=True):
    setup: WorkerSetup
    server: int | None = None  # a socket on which to serve forks
    scratch: str = ""  # without one: be a single worker in this folder or, without that, only say how it is confined
    files: tuple[str, ...] = ()  # for that worker's output and its stack
    confined: bool = False


class Ready(Struct, frozen=True):
    confinement: Confinement
    user: int | None = None  # whom workers run as, if not the grader's own user
    libraries: tuple[str, ...] = ()  # the allowed packages and those that they need
    reason: str = ""  # why nothing confines, and what to do about it
    error: str = ""  # why no worker can start at all
