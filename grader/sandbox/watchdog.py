"""Holds one check at a time to its limits, from a thread of the trusted process."""

import _thread
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from grader.model.course import Limits
from grader.remote.calls import Fault
from grader.remote.peer import Frame
from grader.sandbox.processes import set_cpu_alarm
from grader.sandbox.worker_process import WorkerProcess, seconds_queued

MAX_THREADS = 64

T = TypeVar("T")

_TICK = 0.05
_SHORTEST_LIMIT = 0.1
_LOOP = "Look for a loop that never ends, or work that grows too fast."


@dataclass(slots=True)
class Watch:
    worker: WorkerProcess | None
    files: frozenset[str]  # the student's own, as opposed to the grader's and libraries'
    cpu_at_start: float
    calling: tuple[str, str] = ("", "")  # the file and function that the check is waiting for
    wall_at_start: float | None = None
    used: float = 0.0
    next_look: float = 0.0
    fault: Fault | None = None
    stopped_at: float = 0.0


class Watchdog:
    """A function that has hung once is on a leash: found running again after a short while, it is stopped."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.spent = 0.0  # on the present exercise
        self._hung: set[tuple[str, str]] = set()
        self._short_limit = limits.cpu_seconds / 8
        self._watch: Watch | None = None
        self._deciding = _thread.allocate_lock()
        signal.signal(signal.SIGINT, self._interrupted)
        self._show_life()
        _thread.start_new_thread(self._run, (_thread.get_ident(),))

    def start(self, worker: WorkerProcess | None = None, files: frozenset[str] = frozenset()) -> Watch:
        self._watch = Watch(worker, files, worker.cpu_seconds() if worker else 0.0)
        return self._watch

    def stop(self) -> None:
        watch, self._watch = self._watch, None
        with self._deciding:
            self.spent += watch.used if watch else 0.0

    def verdict(self) -> Fault | None:
        """Waits for one that is being reached: a worker may crash while it is asked where it hangs."""
        with self._deciding:
            return self._watch.fault if self._watch else None

    def limit(self, work: Callable[[], T]) -> T:
        """For the course's own code, with no worker."""
        self.start()
        try:
            return work()
        finally:
            self.stop()

    @contextmanager
    def fresh_limits(self) -> Iterator[None]:
        """For the reference, whose functions have the names of the student's but have not hung."""
        record = self.spent, self._hung, self._short_limit
        self.spent, self._hung, self._short_limit = 0.0, set(), self.limits.cpu_seconds / 8
        try:
            yield
        finally:
            self.spent, self._hung, self._short_limit = record

    def _interrupted(self, *_: Any) -> None:
        if self._watch and self._watch.fault:
            raise self._watch.fault

    def _show_life(self) -> None:
        set_cpu_alarm(max(60.0, 4 * self.limits.wall))  # compiled code can ignore an interrupt

    def _run(self, main_thread: int) -> None:
        while True:
            time.sleep(_TICK)
            if not (self._watch and self._watch.fault):
                self._show_life()
            with self._deciding:
                if not (watch := self._watch):
                    continue
                if not watch.fault:
                    watch.fault = self._judge(watch)
                    watch.stopped_at = time.monotonic()
                    if watch.fault and watch.worker:
                        watch.worker.kill()
                elif time.monotonic() > watch.stopped_at + 0.2:
                    # The time is going in the check itself, or in a callback that the student set off.
                    watch.stopped_at = time.monotonic()
                    if sys.platform == "win32":
                        _thread.interrupt_main()
                    else:
                        signal.pthread_kill(main_thread, signal.SIGINT)

    def _judge(self, watch: Watch) -> Fault | None:
        worker, limits = watch.worker, self.limits
        if worker and worker.threads() > MAX_THREADS:
            return Fault("crash", f"started more than {MAX_THREADS} threads, and was stopped.")
        clock = time.monotonic() - seconds_queued(os.getpid()) - (worker.seconds_queued() if worker else 0.0)
        if watch.wall_at_start is None:
            watch.wall_at_start = clock
        cpu = worker.cpu_seconds() - watch.cpu_at_start if worker else 0.0
        wall = clock - watch.wall_at_start
        watch.used = max(watch.used, cpu, wall)
        if cpu > limits.cpu_seconds:
            return self._hang(watch, f"did not finish within {limits.cpu_seconds:g} s of processor time. {_LOOP}")
        if wall > limits.wall:
            return self._hang(watch, f"did not finish within {limits.wall:g} s. Look for a sleep, a wait or a loop.")
        if not worker or watch.used < max(self._short_limit, _SHORTEST_LIMIT, watch.next_look):
            return None
        if self.spent > limits.exercise_seconds:
            problem = f"was stopped early: this exercise has used up its {limits.exercise_seconds:g} s. {_LOOP}"
            return Fault("hang", problem, self._stack(watch, 1.0))
        watch.next_look = 2 * watch.used
        frames = self._stack(watch, 0.2) if self._hung else ()
        if self._hung & {watch.calling, *((file, function) for file, _, function in frames)}:
            self._short_limit /= 2
            problem = f"did not finish. It ran past the time limit once, so later checks stop it sooner. {_LOOP}"
            return Fault("hang", problem, frames)
        return None

    def _hang(self, watch: Watch, problem: str) -> Fault:
        frames = self._stack(watch, 1.0)
        self._hung.add((frames[0][0], frames[0][2]) if frames else watch.calling)
        self._hung.discard(("", ""))
        return Fault("hang", problem, frames)

    def _stack(self, watch: Watch, patience: float) -> tuple[Frame, ...]:
        frames = watch.worker.stack(patience) if watch.worker else ()
        return tuple(frame for frame in frames if frame[0] in watch.files)
