"""Refresh the output folder behind a marker's back, so that a large class never slows the marking."""

import threading
import time
from pathlib import Path

from grader.classroom.publish import refresh
from grader.files.results import locked
from grader.model.errors import GraderError
from grader.report.class_page.summary import ClassSummary

LEAST_REST = 1.0  # seconds
LOCK_SECONDS = 30


class Republisher:
    """The marks file is the record. A refresh that fails loses nothing: the next one, or an export, does its work."""

    def __init__(self, out: Path) -> None:
        self.out = out
        self.problem = ""  # why the last refresh failed
        self._wanted = threading.Event()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def soon(self) -> None:
        self._wanted.set()

    def now(self) -> ClassSummary:
        with locked(self.out, wait=LOCK_SECONDS):
            return refresh(self.out, quiet=True)

    def close(self) -> None:
        self._closing.set()
        self._wanted.set()
        self._thread.join()

    def _work(self) -> None:
        while self._wanted.wait() and not self._closing.is_set():
            self._wanted.clear()
            start = time.monotonic()
            try:
                with locked(self.out):
                    refresh(self.out, quiet=True)
                self.problem = ""
            except GraderError as error:
                self.problem = str(error)
                self._wanted.set()
            # Mostly idle, so that saving stays quick and `grade` finds the folder free.
            self._closing.wait(max(LEAST_REST, 4 * (time.monotonic() - start)))
