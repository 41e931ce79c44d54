"""For root on a kernel without Landlock: a separate uid, in a root folder that holds only Python and the scratch.

A uid alone would not do. Most courses and submissions are readable by every user.
"""

import ctypes
import os
import shutil
import stat
import sys
from contextlib import suppress
from pathlib import Path

from grader.sandbox.file_policy import FilePolicy

USER = 65533  # beside "nobody", which daemons use, and inside the range that rootless containers map
_UNUSED = shutil.ignore_patterns("*.opt-?.pyc", "*.a", "*.pyi")
_UNUSED_OF_PYTHON = ("test", "idlelib", "ensurepip")  # packages do import their own tests


class Jail:
    def __init__(self, root: Path, policy: FilePolicy) -> None:
        self._root = root
        os.umask(0o022)
        root.mkdir()
        for path in map(Path, policy.python):
            if path.name not in _UNUSED_OF_PYTHON and not _UNUSED("", [path.name]):
                self._copy(path)
        # Python looks for modules by the names on its path, which may pass through links.
        for entry in map(Path, sys.path):
            alias = self._inside(entry)
            if entry.resolve() != entry and not alias.exists() and not alias.is_symlink():
                with suppress(OSError):
                    alias.parent.mkdir(parents=True, exist_ok=True)
                    alias.symlink_to(entry.resolve())
        self._move_in(Path(policy.writable))
        self._inside(Path("/dev")).mkdir(exist_ok=True)
        with suppress(OSError):
            os.mknod(null := self._inside(Path(os.devnull)), stat.S_IFCHR, os.makedev(1, 3))
            null.chmod(0o666)

    def _move_in(self, writable: Path) -> None:
        """Links on both sides give the folder the same names inside as outside. Nobody inside can list it."""
        real = self._inside(writable)
        real.mkdir(0o711, parents=True)
        writable.rmdir()
        writable.symlink_to(real)
        self._inside(real).parent.mkdir(parents=True)
        self._inside(real).symlink_to(writable)

    def _inside(self, path: Path) -> Path:
        return self._root / path.relative_to("/")

    def _copy(self, path: Path) -> None:
        target = self._inside(path)
        if path.is_dir():
            target.mkdir(parents=True, exist_ok=True)
            names = [entry.name for entry in path.iterdir() if not (entry.is_symlink() and entry.is_dir())]
            for name in set(names) - _UNUSED("", names):
                self._copy(path / name)
        elif path.is_file() and not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, target)
            target.chmod(0o644)
            if path.suffix == ".so" and path.parent.name == "lib-dynload":
                with suppress(OSError):
                    ctypes.CDLL(str(path))  # loads the system libraries behind it, which the jail lacks

    def enter(self, scratch: str) -> None:
        os.chroot(self._root)
        os.chdir(scratch)
        os.setgroups([])
        os.setresgid(USER, USER, USER)
        os.setresuid(USER, USER, USER)
