"""What a host can be asked, and the answers of one that can do nothing special."""

import _thread
import os
from subprocess import Popen
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from pathlib import Path

    from grader.model.result import Confinement
    from grader.sandbox.file_policy import FilePolicy


class UnconfinableError(Exception):
    """The message says why, and what to do about it."""


class Confiner(Protocol):
    level: "Confinement"
    user: int | None  # whom a worker runs as, if not the grader's own user

    def enter(self, scratch: str) -> None:
        """Confine this process for good. Of all that is writable, it keeps only `scratch`."""


class Backend:
    can_fork = False  # whether a warm process may be copied, in place of starting Python afresh
    can_confine = False  # whether `confiner` is worth trying
    stack_signals: tuple[int, ...] = ()  # each asks a worker to write down where it is

    def confiner(self, policy: "FilePolicy", folder: "Path") -> Confiner:
        """`folder` is for its own files."""
        raise UnconfinableError("only Linux can do that. Grade in a Linux virtual machine, container or CI runner")

    def usable_cores(self) -> list[int]:
        return list(range(os.cpu_count() or 1))

    # Other processes.

    def adopt(self, child: "Popen[bytes]") -> None:
        """See that it ends when this process does, if the child cannot see to that itself."""

    def kill(self, child: "Popen[bytes]") -> None:
        child.kill()

    def cpu_seconds(self, pid: int) -> float:
        """Zero where it cannot be read. The wall clock then decides alone."""
        return 0.0

    def thread_seconds(self, thread: int, since: float) -> float:
        """The processor time of a thread of this process, since its `time.thread_time` was `since`. Zero likewise."""
        return 0.0

    def wants_to_run(self, pid: int, thread: int | None = None) -> bool:
        """Whether a thread of it is running, or waiting for a free core. False where that cannot be told."""
        return False

    def threads(self, pid: int) -> int:
        return 1

    def deleted_bytes(self, pid: int, folder: str) -> float:
        """How much it still holds of files that it has deleted from `folder`."""
        return 0

    # This process.

    def exit_with_parent(self) -> None:
        pass

    def pin_to(self, cpu: int | None) -> None:
        """A check and its worker take turns, and waking a process on another core costs several times more."""

    def limit_memory(self, extra_mb: int) -> None:
        """Allow this much on top of what is mapped now."""

    def peak_memory_mb(self) -> int:
        return 0

    def limit_file_size(self, size: int) -> None:
        pass

    def set_cpu_alarm(self, seconds: float) -> None:
        """End this process once it has used that much more processor time. Zero calls it off."""

    def interrupt(self, main_thread: int) -> None:
        _thread.interrupt_main()

    def anonymous_file(self) -> int:
        """To append to, for a host that can fork."""
        raise NotImplementedError

    def read_from_start(self, descriptor: int, limit: int) -> bytes:
        os.lseek(descriptor, 0, os.SEEK_SET)
        return os.read(descriptor, limit)
