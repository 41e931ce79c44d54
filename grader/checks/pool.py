"""The warm processes behind a Grader: the runner that holds the checks, and the zygote that makes workers."""

import os
import queue
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.checks import helpers
from grader.checks.messages import ForkRequest, Job, JobResult, ServerConfig
from grader.course.load import bundled_root
from grader.model.course import Course
from grader.model.errors import CancelledError, GraderError, UserError
from grader.remote.channel import ChannelClosedError
from grader.sandbox.processes import CAN_FORK, Forked, Spawned
from grader.sandbox.startup import Ready, Start, WorkerSetup

_encode = msgspec.msgpack.encode
_decode_result = msgspec.msgpack.Decoder(JobResult).decode


def usable_cores() -> list[int]:
    return sorted(os.sched_getaffinity(0)) if sys.platform == "linux" else list(range(os.cpu_count() or 1))


class CheckPool:
    """Starts its processes at once, and waits for them only when they are first needed. Thread-safe."""

    def __init__(self, course: Course, jobs: int, public: bool, hidden: Sequence[Path]) -> None:
        self._ready: Ready | None = None
        self._lock = threading.Lock()
        self._proven: frozenset[str] = frozenset()
        self._preload: set[str] = set()
        self._running: set[Forked | Spawned] = set()  # `cancel` takes out those that it kills
        self._running_lock = threading.Lock()
        self._helpers: helpers.Helpers | None = None
        self._seats: queue.SimpleQueue[int | None] = queue.SimpleQueue()
        cores = usable_cores()
        for seat in range(jobs):
            # Offset by our id, so that graders which run side by side tend to take different cores.
            self._seats.put(cores[(seat + os.getpid()) % len(cores)] if CAN_FORK else None)
        self._boot = ServerConfig(
            root=str(course.root), settings=course.settings, public=public, workers=_setup(course, hidden)
        )
        if not CAN_FORK:
            self._ready = Ready("none", reason="only Linux can confine student code")
            return
        self._helpers = helpers.take()
        server, zygote = self._helpers.runner_sockets
        with suppress(ChannelClosedError):  # reported when they are waited for
            self._helpers.runner.channel.send(_encode(replace(self._boot, server=server, zygote=zygote)))
            start = Start(setup=self._boot.workers, server=self._helpers.zygote_socket)
            self._helpers.zygote.channel.send(_encode(start))

    @property
    def ready(self) -> Ready:
        """How student code is confined here, as a canary has shown."""
        with self._lock:
            if self._ready is None:
                assert self._helpers
                try:
                    self._ready = msgspec.msgpack.decode(self._helpers.zygote.channel.receive(), type=Ready)
                except ChannelClosedError:
                    raise GraderError("The process that makes workers did not start. See its error above.") from None
        if self._ready.error:
            raise UserError(self._ready.error)
        return self._ready

    def run(self, job: Job) -> JobResult:
        job = replace(job, confined=self.ready.confinement != "none", proven=self._proven)
        cpu = self._seats.get()
        try:
            result = self._run(job, cpu)
            # The student's code may have used up or changed what a check holds. A fresh process has the last word.
            if doubted := result.doubted:
                exercises = tuple(sorted({key.partition("::")[0] for key in doubted}))
                passed = self._run(replace(job, wanted=exercises, trial=True), cpu).proven
                if doubted & passed:
                    result = self._run(replace(job, cleared=passed), cpu)
        except (ChannelClosedError, OSError):
            result = JobResult(problems=("The process that runs the checks ended without an answer.",))
        finally:
            self._seats.put(cpu)
        with self._lock:
            self._proven |= result.proven
            self._preload.update(result.loaded)
        return result

    def cancel(self) -> None:
        """Kill the processes of the jobs now running, for which `run` raises CancelledError. The warm ones stay."""
        with self._running_lock:
            while self._running:
                self._running.pop().kill()

    def close(self) -> None:
        self.cancel()
        if self._helpers:
            self._helpers.close()

    def _run(self, job: Job, cpu: int | None) -> JobResult:
        examiner: Forked | Spawned
        if self._helpers:
            with self._lock:
                preload = [self._preload.pop() for _ in range(min(500, len(self._preload)))]
            examiner = Forked(self._helpers.server, _encode(ForkRequest(cpu, tuple(sorted(preload)))))
        else:
            examiner = Spawned(helpers.RUNNER, trusted=True)
        self._running.add(examiner)
        try:
            if not self._helpers:
                examiner.channel.send(_encode(self._boot))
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


def _setup(course: Course, hidden: Sequence[Path]) -> WorkerSetup:
    settings = course.settings
    secrets = [*map(course.quiz, settings.quizzes)]
    secrets += [file(name) for name in settings.exercises for file in (course.reference, course.checks)]
    return WorkerSetup(
        limits=settings.limits,
        packages=settings.packages,
        data={name: (course.root / "exercises" / name).read_bytes() for name in settings.data},
        hidden=tuple(str(path.absolute()) for path in (course.root, bundled_root(), *hidden)),
        secrets=tuple(map(str, secrets)),
    )
