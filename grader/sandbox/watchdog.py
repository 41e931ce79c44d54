"""Holds one check at a time to its limits, from a thread of the trusted process."""

import _thread
import os
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from grader.model.course import Limits
from grader.remote.calls import Fault
from grader.remote.peer import Frame
from grader.sandbox.backends import host
from grader.sandbox.scratch import Scratch
from grader.sandbox.worker_process import WorkerProcess

MAX_THREADS = 64
LOOP_ADVICE = "Look for a loop that never ends, or work that grows too fast."

T = TypeVar("T")

_TICK = 0.05
_QUICK_TICK = 0.004


@dataclass(slots=True)
class Watch:
    share: float  # of the course's time limits
    scratch: Scratch | None = None
    files: frozenset[str] = frozenset()  # the student's own, as opposed to the grader's and libraries'
    workers: dict[WorkerProcess, float] = field(default_factory=dict)  # each with its clock at the start
    own_cpu_at_start: float = field(default_factory=lambda: time.thread_time())
    cpu: float = 0.0  # of the workers that have ended
    idle: float = 0.0  # during which nothing ran or wanted to
    used: float = 0.0  # the share of the course's limits so far
    next_look: float = 0.0
    fault: Fault | None = None
    stopped_at: float = 0.0


class Watchdog:
    """Time spent waiting for a free core never counts, so the load on the machine decides no grade."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._tick = _TICK
        self._watch: Watch | None = None
        self._deciding = _thread.allocate_lock()
        self._main = _thread.get_ident(), _thread.get_native_id()
        signal.signal(signal.SIGINT, self._interrupted)
        self._show_life()
        _thread.start_new_thread(self._run, ())

    def start(self, watch: Watch) -> Watch:
        self._watch = watch
        return watch

    def stop(self) -> None:
        self._watch = None
        with self._deciding:
            pass

    def add(self, worker: WorkerProcess) -> None:
        if self._watch and worker not in self._watch.workers:
            self._watch.workers = {**self._watch.workers, worker: worker.cpu_seconds()}

    def remove(self, worker: WorkerProcess) -> None:
        with self._deciding:
            if self._watch and worker in self._watch.workers:
                self._watch.cpu += max(worker.cpu_seconds() - self._watch.workers.pop(worker), 0)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For the grader's own work in the middle of a check."""
        watch = self._watch
        self.stop()
        try:
            yield
        finally:
            self._watch = watch

    def look_sooner(self) -> None:
        """One loop has been proved endless, so more are likely."""
        self._tick = _QUICK_TICK

    def verdict(self) -> Fault | None:
        """Waits for one that is being reached: a worker may crash while it is asked where it hangs."""
        with self._deciding:
            return self._watch.fault if self._watch else None

    def limit(self, work: Callable[[], T]) -> T:
        """For the course's own code, with no worker."""
        self.start(Watch(1.0))
        try:
            return work()
        finally:
            self.stop()

    def _interrupted(self, *_: Any) -> None:
        if self._watch and self._watch.fault:
            raise self._watch.fault

    def _show_life(self) -> None:
        host.set_cpu_alarm(max(60.0, 4 * self.limits.wall))  # compiled code can ignore an interrupt

    def _run(self) -> None:
        while True:
            before, seen = time.monotonic(), self._watch
            time.sleep(self._tick)
            if not (self._watch and self._watch.fault):
                self._show_life()
            with self._deciding:
                if not (watch := self._watch) or watch is not seen:  # most checks are over before a look is worth it
                    continue
                if not watch.fault:
                    watch.fault = self._judge(watch, min(time.monotonic() - before, 2 * _TICK))
                    watch.stopped_at = time.monotonic()
                    for worker in watch.workers if watch.fault else ():
                        worker.kill()
                elif time.monotonic() > watch.stopped_at + 0.2:
                    # The time is going in the check itself, or in a callback that the student set off.
                    watch.stopped_at = time.monotonic()
                    host.interrupt(self._main[0])

    def _judge(self, watch: Watch, passed: float) -> Fault | None:
        limits, workers = self.limits, watch.workers
        if any(worker.threads() > MAX_THREADS for worker in workers):
            return Fault("crash", f"started more than {MAX_THREADS} threads, and was stopped.")
        if watch.scratch and (excess := watch.scratch.excess(sum(worker.deleted_bytes() for worker in workers))):
            return Fault("crash", excess)
        if not any(worker.wants_to_run() for worker in workers) and not host.wants_to_run(os.getpid(), self._main[1]):
            watch.idle += passed
        cpu = watch.cpu + sum(max(worker.cpu_seconds() - start, 0) for worker, start in workers.items())
        own_cpu = host.thread_seconds(self._main[1], watch.own_cpu_at_start)
        wall = cpu + own_cpu + watch.idle
        watch.used = max(cpu / limits.cpu_seconds, wall / limits.wall)
        if watch.used > watch.share:
            if cpu / limits.cpu_seconds > watch.share:
                problem = f"within {limits.cpu_seconds * watch.share:.3g} s of processor time. {LOOP_ADVICE}"
            else:
                problem = f"within {limits.wall * watch.share:.3g} s. Look for a sleep, a wait or a loop."
            return Fault("hang", f"did not finish {problem}", self._stack(watch))
        if wall > max(watch.next_look, self._tick / 2):
            watch.next_look = 2 * wall
            for worker in workers:
                worker.look_for_endless_loop()
        return None

    def _stack(self, watch: Watch) -> tuple[Frame, ...]:
        frames = [*watch.workers][-1].stack(1.0) if watch.workers else ()
        return tuple(frame for frame in frames if frame[0] in watch.files)
