"""Refresh the output folder in a thread, so that a large class never slows the marking."""

import threading
import time
from pathlib import Path

from grader.classroom.output_folder import OutputFolder
from grader.files.results import locked
from grader.model.errors import GraderError
from grader.report.class_page.summary import ClassSummary

LEAST_PAUSE = 1.0  # seconds
LOCK_SECONDS = 30


class BackgroundRefresh:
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
            return OutputFolder.refresh(self.out).summary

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
                    OutputFolder.refresh(self.out)
                self.problem = ""
            except GraderError as error:
                self.problem = str(error)
                self._wanted.set()
            # Mostly idle, so that saving stays quick and `grade` finds the folder free.
            self._closing.wait(max(LEAST_PAUSE, 4 * (time.monotonic() - start)))
