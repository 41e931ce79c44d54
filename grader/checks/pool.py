"""The command's side of running checks: it starts the processes, and hands each job to an examiner."""

import os
import queue
import re
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.checks import warm_processes
from grader.checks.messages import ForkRequest, Job, JobResult, ServerConfig
from grader.checks.warm_processes import WarmProcesses
from grader.course.files import provided_files, reference_files
from grader.course.load import bundled_root
from grader.model.course import Course
from grader.model.errors import CancelledError, GraderError, UserError
from grader.remote.channel import ChannelClosedError
from grader.sandbox.backends import host
from grader.sandbox.outside_paths import PathUses
from grader.sandbox.processes import WORKER_MAIN, Forked, Spawned
from grader.sandbox.scratch import remove_all
from grader.sandbox.startup import SCRATCH, Ready, Start, WorkerSetup

_encode = msgspec.msgpack.encode
_decode_result = msgspec.msgpack.Decoder(JobResult).decode
_IMPORT = re.compile(r"^\s*(?:from\s+([\w.]+)\s+)?import\s+([\w.]+)", re.MULTILINE)


class CheckPool:
    """Starts its processes at once, and waits for them only when they are first needed. Thread-safe."""

    def __init__(self, course: Course, seed: str, jobs: int, public: bool, hidden: Sequence[Path]) -> None:
        self._ready: Ready | None = None
        self._lock = threading.Lock()
        self._reference_passed: dict[str, str] = {}
        self._reference_used: PathUses = {}
        self._libraries: set[str] = set()
        self._needs_mistakes = False
        self._running: set[Forked | Spawned] = set()  # `cancel` takes out those that it kills
        self._running_lock = threading.Lock()
        self._free_cores: queue.SimpleQueue[int] = queue.SimpleQueue()
        cores = host.usable_cores()
        for job in range(jobs):
            # Offset by our id, so that graders which run side by side tend to take different cores.
            self._free_cores.put(cores[(job + os.getpid()) % len(cores)])
        workers = _worker_setup(course, hidden)
        self._config = ServerConfig(
            root=str(course.root), settings=course.settings, seed=seed, public=public, workers=workers
        )
        self._warm: WarmProcesses | None = warm_processes.take() if host.can_fork else None
        with suppress(ChannelClosedError):  # reported when they are waited for
            if self._warm:
                server, zygote = self._warm.server_sockets
                self._zygote = self._warm.zygote
                self._warm.server.send(_encode(replace(self._config, server=server, zygote=zygote)))
            else:
                self._zygote = Spawned(WORKER_MAIN, trusted=False)  # only to say how workers are confined
            self._zygote.channel.send(
                _encode(Start(setup=workers, server=self._warm.zygote_socket if self._warm else None))
            )

    @property
    def ready(self) -> Ready:
        """How student code is confined here, as a probe has shown."""
        with self._lock:
            if self._ready is None:
                try:
                    self._ready = msgspec.msgpack.decode(self._zygote.channel.receive(), type=Ready)
                except ChannelClosedError:
                    raise GraderError("The process that makes workers did not start. See its error above.") from None
        if self._ready.error:
            raise UserError(self._ready.error)
        return self._ready

    def run(self, job: Job) -> JobResult:
        job = replace(
            job, workers=self.ready, reference_passed=self._reference_passed, reference_used=self._reference_used
        )
        cpu = self._free_cores.get()
        try:
            result = self._run(job, cpu)
        except (ChannelClosedError, OSError):
            result = JobResult(problems=("The process that runs the checks ended without an answer.",))
        finally:
            self._free_cores.put(cpu)
        with self._lock:
            self._reference_passed = self._reference_passed | result.reference_passed
            self._reference_used = self._reference_used | result.reference_used
            self._libraries.update(result.libraries)
            self._needs_mistakes |= result.needed_mistakes
        return result

    def cancel(self) -> None:
        """Kill the processes of the jobs now running, for which `run` raises CancelledError. The warm ones stay."""
        with self._running_lock:
            while self._running:
                self._running.pop().kill()

    def close(self) -> None:
        self.cancel()
        (self._warm or self._zygote).close()
        remove_all(self._config.workers.folder)

    def _run(self, job: Job, cpu: int) -> JobResult:
        examiner: Forked | Spawned
        if self._warm:
            with self._lock:
                libraries = [self._libraries.pop() for _ in range(min(500, len(self._libraries)))]
            request = ForkRequest(cpu, tuple(sorted(libraries)), self._needs_mistakes, bool(job.search_seed))
            examiner = Forked(self._warm.socket, _encode(request))
        else:
            examiner = Spawned("grader.checks.server", trusted=True)
        self._running.add(examiner)
        try:
            if not self._warm:
                examiner.channel.send(_encode(self._config))
            examiner.channel.send(_encode(job))
            return _decode_result(examiner.channel.receive())
        except (ChannelClosedError, OSError):
            if examiner not in self._running:
                raise CancelledError("Grading was stopped.") from None
            raise
        finally:
            with self._running_lock:  # once it is closed, its id may become another process's
                self._running.discard(examiner)
            examiner.close()


def _worker_setup(course: Course, hidden: Sequence[Path]) -> WorkerSetup:
    settings = course.settings
    secrets = [*map(course.quiz, settings.quizzes)]
    secrets += [file(name) for name in settings.exercises for file in (course.reference, course.checks)]
    folder = os.path.realpath(tempfile.mkdtemp(prefix="grader-"))
    Path(folder, SCRATCH).mkdir()
    return WorkerSetup(
        limits=settings.limits,
        packages=settings.packages,
        folder=folder,
        preload=_used_modules(course) if settings.packages else (),
        hidden=tuple(str(path.absolute()) for path in (course.root, bundled_root(), *hidden)),
        secrets=tuple(map(str, secrets)),
    )


def _used_modules(course: Course) -> tuple[str, ...]:
    """The parts of the allowed packages that the course's own code imports. Students will need the same."""
    files = [*reference_files(course).values(), *provided_files(course).values()]
    files = files if course.has_hidden_checks else [*files, *map(course.stub, course.settings.exercises)]
    source = "\n".join(file.read_text("latin-1") for file in files if file.is_file())
    names = {name for home, last in _IMPORT.findall(source) for name in (home, f"{home}.{last}".lstrip("."))}
    names |= {"torch._dynamo"} if "optim" in source else set()  # the first optimiser imports it, which takes seconds
    allowed = {package.partition(".")[0] for package in course.settings.packages}
    return tuple(sorted(name for name in names if name.partition(".")[0] in allowed))
