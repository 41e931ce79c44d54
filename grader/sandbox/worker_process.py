"""A worker process as the trusted side sees it: starting it, its clocks, its output and its stack."""

import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from grader.model.errors import GraderError
from grader.remote.channel import ChannelClosedError
from grader.remote.peer import Frame
from grader.sandbox.processes import Forked, Spawned
from grader.sandbox.startup import Start, WorkerSetup
from grader.sandbox.worker import STACK_SIGNALS

_FRAME = re.compile(r'^  File "(.{1,200})", line (\d{1,7}) in (.{1,200})$', re.MULTILINE)


class WorkerProcess:
    """Forked and confined by the zygote at `server`; without one, spawned and unconfined."""

    def __init__(self, setup: WorkerSetup, server: socket.socket | None, cpu: int | None) -> None:
        self._process: Forked | Spawned
        self._folder = None
        try:
            if server and sys.platform == "linux":
                import fcntl

                self._output, self._stack = files = [os.memfd_create("worker"), os.memfd_create("worker")]
                for file in files:
                    fcntl.fcntl(file, fcntl.F_SETFL, os.O_APPEND)
                self._process = Forked(server, msgspec.msgpack.encode(cpu), files)
            else:
                self._folder = tempfile.TemporaryDirectory(prefix="grader-", ignore_cleanup_errors=True)
                paths = [Path(self._folder.name, name) for name in ("output", "stack")]
                self._output, self._stack = (os.open(path, os.O_RDWR | os.O_CREAT) for path in paths)
                self._process = Spawned("grader.sandbox.zygote", trusted=False, stderr=subprocess.DEVNULL)
                self._process.channel.send(msgspec.msgpack.encode(Start(setup=setup, folder=self._folder.name)))
            # Until it says this, no student code has run, so any failure is the grader's.
            if problem := self._process.channel.receive():
                raise GraderError(problem.decode())
        except (OSError, ChannelClosedError) as error:
            raise GraderError(f"A worker could not be started. {error}") from error
        self.channel = self._process.channel
        self.kill = self._process.kill
        self._limit = setup.limits.output_kb << 10

    def close(self) -> None:
        self._process.close()
        os.close(self._output)
        os.close(self._stack)
        if self._folder:
            self._folder.cleanup()

    def clear_output(self) -> None:
        os.ftruncate(self._output, 0)

    def output(self) -> str:
        printed = _read(self._output, self._limit)
        cut = f"\n[output past {self._limit >> 10} KB was dropped]" if len(printed) == self._limit else ""
        return printed.decode(errors="replace") + cut

    def cpu_seconds(self) -> float:
        """Zero where one process cannot read another's clock; the wall clock then decides alone."""
        if sys.platform == "linux":
            try:
                return time.clock_gettime(~self._process.pid << 3 | 2)  # what clock_getcpuclockid computes
            except OSError:
                pass
        return 0.0

    def seconds_queued(self) -> float:
        return seconds_queued(self._process.pid)

    def threads(self) -> int:
        try:
            return Path(f"/proc/{self._process.pid}/task").stat().st_nlink - 2
        except OSError:
            return 1

    def last_words(self) -> str:
        """What Python wrote as it crashed, or when asked for its stack."""
        return _read(self._stack, 1 << 16).decode(errors="replace")

    def stack(self, patience: float) -> tuple[Frame, ...]:
        """Where it is now, even inside compiled code."""
        os.ftruncate(self._stack, 0)
        words = ""
        for number, wait in zip(STACK_SIGNALS, (patience / 4, patience), strict=False):
            if not words:
                with suppress(OSError):
                    os.kill(self._process.pid, number)
            deadline = time.monotonic() + wait
            while time.monotonic() < deadline:
                time.sleep(0.005)
                earlier, words = words, self.last_words()
                if words.endswith("\n") and words == earlier:
                    return frames_in(words)
        return frames_in(words)


def frames_in(dump: str) -> tuple[Frame, ...]:
    """A faulthandler dump's frames, outermost first."""
    latest = dump.rpartition("(most recent call first)")[2]
    return tuple((file, int(line), function) for file, line, function in reversed(_FRAME.findall(latest)))


def seconds_queued(pid: int) -> float:
    """How long a process has waited for a free core, where the kernel says."""
    try:
        return int(Path(f"/proc/{pid}/schedstat").read_bytes().split()[1]) / 1e9
    except (OSError, IndexError):
        return 0.0


def _read(descriptor: int, limit: int) -> bytes:
    if sys.platform == "win32":
        os.lseek(descriptor, 0, os.SEEK_SET)
        return os.read(descriptor, limit)
    return os.pread(descriptor, limit, 0)
