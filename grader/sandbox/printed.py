"""What a student's code prints during one check."""

import os
import sys
from collections.abc import Callable
from typing import Any

from grader.remote.calls import Fault
from grader.sandbox.worker.output import DESCRIPTORS, MOST_CAPTURED, Stream, split
from grader.sandbox.worker_process import WorkerProcess


class PrintedText:
    def __init__(self, stop: Callable[[Fault], BaseException]) -> None:
        self._stop = stop
        self.begin()

    def begin(self) -> None:
        self.echoed: list[str] = []  # what the check has been shown
        self.of_script = b""  # the latest one, whose worker has gone
        self._streams: tuple[Any, Any] = sys.stdout, sys.stderr

    @property
    def is_captured(self) -> bool:
        return sys.stdout is not self._streams[0] or sys.stderr is not self._streams[1]

    def echo(self, worker: WorkerProcess) -> None:
        """Print it here too, for a check that captures it."""
        if self.is_captured:
            for stream, text in self.take(worker):
                self.echoed.append(text)
                if stream in DESCRIPTORS:  # which `capfd` sees, and `capsys` does not
                    os.write(DESCRIPTORS[stream], text.encode())
                else:
                    (sys.stderr if stream == "stderr" else sys.stdout).write(text)

    def take(self, worker: WorkerProcess) -> list[tuple[Stream, str]]:
        if written := worker.output(MOST_CAPTURED):
            worker.clear_output()
        if len(written) == MOST_CAPTURED:
            raise self._stop(Fault("misuse", f"printed more than {MOST_CAPTURED >> 20} MB."))
        return split(written)

    def text(self, worker: WorkerProcess | None, limit: int) -> str:
        """For the report."""
        written = self.of_script or (worker.output(limit) if worker else b"")
        text = "".join(self.echoed)[-limit // 2 :] + "".join(text for _, text in split(written[:limit]))
        return text + f"\n[output past {limit >> 10} KB was dropped]" * (len(written) >= limit)
