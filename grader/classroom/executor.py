"""Runs a task for each student, on this machine's cores or on a cluster."""

import queue
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import cached_property
from typing import Any, TypeVar

from grader.grading.grader import Grader
from grader.model.errors import UserError
from grader.model.result import Result
from grader.report import html

T = TypeVar("T")

Task = Callable[[Grader], Result]  # a cluster needs one that can be pickled
Submit = Callable[[Task], "Future[tuple[Result, list[str]]]"]  # the future holds the grader's problems too


class Executor:
    """Starts its threads, or joins its cluster, only once there is a task."""

    def __init__(self, grader: Grader, scheduler: str | None, unconfined_ok: bool) -> None:
        self.grader, self._scheduler, self._unconfined_ok = grader, scheduler, unconfined_ok
        self._stack = ExitStack()

    def close(self) -> None:
        self._stack.close()

    def each(self, jobs: Iterable[T], task_for: Callable[[T], Task | Result]) -> Iterator[tuple[T, Result | Exception]]:
        """Each as it is ready. Only a few are in memory at a time. `task_for` may give the result itself."""
        finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        running: dict[Any, T] = {}

        def collect() -> tuple[T, Result | Exception]:
            future = None
            while future is None:
                with suppress(queue.Empty):
                    future = finished.get(timeout=1)  # Windows delivers Ctrl-C only between waits
            job = running.pop(future)
            try:
                result, problems = future.result()
            except UserError:
                raise
            except Exception as error:
                return job, error
            self.grader.problems |= dict.fromkeys(problems)
            return job, result

        for job in jobs:
            if isinstance(task := task_for(job), Result):
                yield job, task
                continue
            submit, width = self._started
            running[future := submit(task)] = job
            future.add_done_callback(finished.put)
            if len(running) == 1:
                html.load_templates()
            while running and (len(running) >= 4 * width or not finished.empty()):
                yield collect()
        while running:
            yield collect()

    @cached_property
    def _started(self) -> tuple[Submit, int]:
        return self._stack.enter_context(self._cluster(self._scheduler) if self._scheduler else _threads(self.grader))

    def _cluster(self, address: str) -> AbstractContextManager[tuple[Submit, int]]:
        try:
            from grader.classroom.cluster import cluster
        except ModuleNotFoundError:
            raise UserError(
                '--scheduler needs Dask. Install the grader with its extra: pip install ".[dask]"'
            ) from None
        return cluster(address, self.grader.course, self._unconfined_ok)


@contextmanager
def _threads(grader: Grader) -> Iterator[tuple[Submit, int]]:
    """Each thread only waits for the process that runs its checks."""
    pool = ThreadPoolExecutor(grader.jobs)
    try:
        yield lambda task: pool.submit(lambda: (task(grader), [])), grader.jobs
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
