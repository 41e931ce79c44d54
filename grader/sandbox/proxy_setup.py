from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from grader.sandbox.access_policy import AccessPolicy
from grader.sandbox.guard import Guard
from grader.sandbox.scratch import Scratch
from grader.sandbox.surroundings.setting import Setting
from grader.sandbox.watchdog import Watchdog
from grader.sandbox.worker_process import WorkerProcess


@dataclass
class ProxySetup:
    """What the proxies of one job share."""

    start_worker: Callable[[str], WorkerProcess]  # given its scratch folder
    new_scratch: Callable[[], Scratch]
    watchdog: Watchdog
    access: AccessPolicy
    guard: Guard
    seed: str
    libraries: Collection[str]
    has_packages: bool
    provided: Mapping[str, str]  # source by module
    object_classes: Mapping[str, Collection[str]]  # by exercise, the classes whose instances cross as handles
    required: Mapping[str, Mapping[str, bool]]  # by exercise and name, whether the course asks for code or a value
    settings: Sequence[Setting]  # the parts of the surroundings that are followed
    unshared: tuple[str, ...]  # the state that some check reads, and that a worker cannot share
    data_beside_checks: Mapping[str, str]  # by its path there, each file that is listed under `data` too
    memory_at_start_mb: int
    folder: str  # where checks run, if not in the scratch folder
