"""The strongest confinement that this kernel and user allow."""

import os
import resource
from pathlib import Path

from grader.model.result import Confinement
from grader.sandbox.backends.base import UnconfinableError
from grader.sandbox.backends.linux import kernel, seccomp
from grader.sandbox.backends.linux.jail import USER, Jail
from grader.sandbox.backends.linux.landlock import Landlock
from grader.sandbox.file_policy import FilePolicy


class LinuxConfiner:
    def __init__(self, policy: FilePolicy, folder: Path) -> None:
        try:
            self._filter = seccomp.compile_filter(policy)
            kernel.forbid_new_privileges()
        except (ImportError, OSError, RuntimeError) as error:
            advice = "Install libseccomp (libseccomp2 on Debian and Ubuntu)"
            raise UnconfinableError(f"seccomp is not available ({error}). {advice}") from error
        self._open_files = policy.most_open_files
        self._files: Landlock | Jail
        self.level: Confinement = "landlock"
        self.user: int | None = None
        try:
            self._files = Landlock(policy)
        except OSError as error:
            if os.geteuid():
                advice = (
                    "Grade as root, or on Linux 5.13 or later with Landlock (a virtual machine or CI runner will do)"
                )
                raise UnconfinableError(f"this kernel does not offer Landlock ({error.strerror}). {advice}") from error
            self.level, self.user, self._files = "uid", USER, Jail(folder / "jail", policy)

    def enter(self, scratch: str) -> None:
        self._files.enter(scratch)
        resource.setrlimit(resource.RLIMIT_NOFILE, (self._open_files, self._open_files))
        kernel.die_with_parent()
        self._filter.enforce()
