"""A worker process as the trusted side sees it: starting it, its clocks, its output and its stack."""

import os
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Collection
from contextlib import suppress

import msgspec

from grader.model.errors import GraderError
from grader.remote.calls import Fault
from grader.remote.channel import ChannelClosedError, GarbledError
from grader.remote.peer import Frame
from grader.sandbox.backends import host
from grader.sandbox.processes import WORKER_MAIN, Forked, Spawned
from grader.sandbox.startup import Start, WorkerSetup

_FRAME = re.compile(r'^  File "(.{1,200})", line (\d{1,7}) in (.{1,200})$', re.MULTILINE)


class WorkerProcess:
    """Forked by the zygote at `server`; without one, started afresh."""

    def __init__(
        self, setup: WorkerSetup, server: socket.socket | None, cpu: int | None, confined: bool, scratch: str
    ) -> None:
        self._process: Forked | Spawned
        self._scratch = scratch
        try:
            if server:
                self._output, self._stack = files = [host.anonymous_file(), host.anonymous_file()]
                self._process = Forked(server, msgspec.msgpack.encode((cpu, scratch)), files)
            else:
                (self._output, self._stack), paths = zip(
                    *(tempfile.mkstemp(dir=setup.folder) for _ in "12"), strict=True
                )
                self._process = Spawned(WORKER_MAIN, trusted=False, stderr=subprocess.DEVNULL)
                start = Start(setup=setup, scratch=scratch, files=paths, confined=confined)
                self._process.channel.send(msgspec.msgpack.encode(start))
            self._process.channel.receive()  # until it says this, no student code has run
        except (OSError, ChannelClosedError) as error:
            raise GraderError(f"A worker could not be started. {error}") from error
        self.channel, self.kill, self._pid = self._process.channel, self._process.kill, self._process.pid

    def close(self) -> None:
        self.kill()  # at once, so that it writes nothing more
        self._process.close()
        os.close(self._output)
        os.close(self._stack)

    def clear_output(self) -> None:
        os.ftruncate(self._output, 0)

    def output(self, limit: int) -> bytes:
        return host.read_from_start(self._output, min(limit, os.fstat(self._output).st_size))

    def cpu_seconds(self) -> float:
        return host.cpu_seconds(self._pid)

    def wants_to_run(self) -> bool:
        return host.wants_to_run(self._pid)

    def threads(self) -> int:
        return host.threads(self._pid)

    def deleted_bytes(self) -> float:
        return host.deleted_bytes(self._pid, os.path.basename(self._scratch))

    def crash(self, error: Exception, own_files: Collection[str]) -> Fault:
        """Why the channel gave this error."""
        words = self._last_words()
        if "Fatal Python error: " in words:
            cause = words.rpartition("Fatal Python error: ")[2].partition("\n")[0][:80]
            frames = tuple(frame for frame in _frames_in(words) if frame[0] in own_files)
            return Fault("crash", f"crashed Python ({cause}).", frames)
        if isinstance(error, GarbledError):
            return Fault("crash", "sent the grader something that is not a result. Return values with `return`.")
        return Fault("crash", "ended the process instead of returning. Remove any os._exit() or the like.")

    def _last_words(self) -> str:
        """What Python wrote as it crashed, or when asked for its stack."""
        return host.read_from_start(self._stack, 1 << 16).decode(errors="replace")

    def look_for_endless_loop(self) -> None:
        os.ftruncate(self._stack, 0)
        for number in host.stack_signals[:1]:
            with suppress(OSError):
                os.kill(self._pid, number)

    def stack(self, patience: float) -> tuple[Frame, ...]:
        """Where it is now, even inside compiled code."""
        os.ftruncate(self._stack, 0)
        words = ""
        for number, wait in zip(host.stack_signals, (patience / 4, patience), strict=False):
            if not words:
                with suppress(OSError):
                    os.kill(self._pid, number)
            deadline = time.monotonic() + wait
            while time.monotonic() < deadline:
                time.sleep(0.005)
                earlier, words = words, self._last_words()
                if words.endswith("\n") and words == earlier:
                    return _frames_in(words)
        return _frames_in(words)


def _frames_in(dump: str) -> tuple[Frame, ...]:
    """A faulthandler dump's frames, outermost first."""
    latest = dump.rpartition("(most recent call first)")[2]
    return tuple((file, int(line), function) for file, line, function in reversed(_FRAME.findall(latest)))
