"""macOS and other Unix systems: signals and resource limits, but no confinement, and no fork that is safe."""

import os
import resource
import signal
import threading
import time
from contextlib import suppress
from subprocess import Popen

from grader.sandbox.backends.base import Backend


class PosixBackend(Backend):
    # The first waits for Python's next step. The second works inside compiled code too, but can crash a worker that is
    # half way into a call.
    stack_signals = signal.SIGUSR2, signal.SIGUSR1

    def kill(self, child: "Popen[bytes]") -> None:
        if child.returncode is None:
            with suppress(OSError):
                os.killpg(child.pid, signal.SIGKILL)

    def exit_with_parent(self) -> None:
        parent, current, sleep, leave = os.getppid(), os.getppid, time.sleep, os._exit  # a check may patch these

        def watch() -> None:
            while current() == parent:
                sleep(0.2)
            leave(1)

        threading.Thread(target=watch, daemon=True).start()

    def limit_file_size(self, size: int) -> None:
        with suppress(ValueError):  # the host's own limit is lower
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    def set_cpu_alarm(self, seconds: float) -> None:
        signal.setitimer(signal.ITIMER_PROF, seconds)

    def interrupt(self, main_thread: int) -> None:
        signal.pthread_kill(main_thread, signal.SIGINT)

    def read_from_start(self, descriptor: int, limit: int) -> bytes:
        return os.pread(descriptor, limit, 0)
