"""Linux: forking, confinement, and clocks and limits for each process."""

import fcntl
import math
import os
import resource
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from grader.sandbox.backends.base import Confiner
from grader.sandbox.backends.posix import PosixBackend

if TYPE_CHECKING:
    from pathlib import Path

    from grader.sandbox.file_policy import FilePolicy


class LinuxBackend(PosixBackend):
    can_fork = hasattr(os, "fork")
    can_confine = True

    def confiner(self, policy: "FilePolicy", folder: "Path") -> Confiner:
        from grader.sandbox.backends.linux.confinement import LinuxConfiner

        return LinuxConfiner(policy, folder)

    def usable_cores(self) -> list[int]:
        return sorted(os.sched_getaffinity(0))

    def cpu_seconds(self, pid: int) -> float:
        try:
            return time.clock_gettime(~pid << 3 | 2)  # what clock_getcpuclockid computes
        except OSError:
            return 0.0

    def thread_seconds(self, thread: int, since: float) -> float:
        return time.clock_gettime(~thread << 3 | 6) - since

    def wants_to_run(self, pid: int, thread: int | None = None) -> bool:
        with suppress(OSError):
            for task in [thread] if thread else os.listdir(f"/proc/{pid}/task"):
                if _read(f"/proc/{pid}/task/{task}/stat").rpartition(b") ")[2].startswith(b"R"):
                    return True
        return False

    def threads(self, pid: int) -> int:
        try:
            return os.stat(f"/proc/{pid}/task").st_nlink - 2
        except OSError:
            return 1

    def deleted_bytes(self, pid: int, folder: str) -> float:
        sizes = {}
        with suppress(OSError):
            for name in os.listdir(f"/proc/{pid}/fd"):
                status = os.stat(link := f"/proc/{pid}/fd/{name}")
                if not status.st_nlink and folder in os.readlink(link):
                    sizes[status.st_ino] = status.st_size
            lines = _read(f"/proc/{pid}/maps").decode(errors="replace").splitlines()
            mapped = {int(line.split()[4]) for line in lines if folder in line and line.endswith(" (deleted)")}
            if len(mapped - sizes.keys()) > 1:  # once closed, their sizes cannot be had
                return math.inf
        return sum(sizes.values())

    def pin_to(self, cpu: int | None) -> None:
        if cpu is not None:
            with suppress(OSError):
                os.sched_setaffinity(0, (cpu,))

    def limit_memory(self, extra_mb: int) -> None:
        limit = int(_read("/proc/self/statm").split()[0]) * resource.getpagesize() + (extra_mb << 20)
        with suppress(ValueError):  # the host's own limit is lower
            resource.setrlimit(resource.RLIMIT_AS, (limit, limit))

    def peak_memory_mb(self) -> int:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10

    def anonymous_file(self) -> int:
        from grader.sandbox.backends.linux.kernel import memory_file

        fcntl.fcntl(descriptor := memory_file(), fcntl.F_SETFL, os.O_APPEND)
        return descriptor


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read()
