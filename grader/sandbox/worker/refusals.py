"""Notices when confinement refuses what plain Python would allow, so that the refusal is never taken for a mistake.

None of this confines anything. It wraps a few functions, since an audit hook would slow every call.
"""

import builtins
import errno
import io
import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Callable, Container
from contextlib import suppress
from functools import wraps
from importlib import import_module
from types import FrameType
from typing import Any

from grader.values.table import UnsendableError

UNSENDABLE = "share with the check a value that {}"
_PROCESS = "start a process"
_ACTIONS = {
    _PROCESS: "fork forkpty posix_spawn posix_spawnp execv execve",
    "make a link or a named pipe": "link symlink mkfifo",
    "send a signal": "kill killpg",
}
_STREAMS = {f"/dev/{name}": number for number, name in enumerate(("stdin", "stdout", "stderr"))}
_STREAMS |= {f"{folder}/{number}": number for folder in ("/dev/fd", "/proc/self/fd") for number in range(3)}
_SEEN = "_is_refusal"


class Refusals:
    """`tell` reaches the check's process, and `own_files` names the student's files."""

    def __init__(self) -> None:
        self.tell: Callable[..., Any] = print
        self.own_files: Callable[[], Container[str]] = tuple
        self.scratch = ""
        self._is_confined = False

    def install(self, *, is_confined: bool) -> None:
        """Once, before workers are forked."""
        real_os, self._is_confined = sys.modules["os"], is_confined
        # As a static method, it does not bind when a class keeps it.
        vars(builtins)["open"] = vars(io)["open"] = staticmethod(self._opener(open))
        if not is_confined:
            return
        for action, names in _ACTIONS.items():
            for name in names.split():
                self._watch(real_os, name, action) if hasattr(real_os, name) else None
        self._watch(subprocess.Popen, "_execute_child", _PROCESS)
        with suppress(ImportError, AttributeError):  # a pool needs this shared lock before it starts any process
            self._watch(import_module("_multiprocessing"), "SemLock", _PROCESS, OSError)
        self._watch(socket.socket, "__init__", "use the network")
        self._watch(socket, "getaddrinfo", "use the network", socket.gaierror)
        vars(real_os).update(
            system=self._system(os.system), chmod=self._stamper(os.chmod), utime=self._stamper(os.utime)
        )
        vars(shutil)["_copyxattr"] = lambda *args, **kwargs: None

    def look_at(self, error: BaseException | None) -> None:
        """An exception has ended a call. Unless a mock raised it, it may be a refusal, or follow from one."""
        for _ in range(10):
            if error is None:
                return
            if type(error) is UnsendableError:
                self.tell("refused", UNSENDABLE.format(error))
            elif self._is_confined and isinstance(error, OSError) and "_remote_message" not in vars(error):
                if action := vars(error).get(_SEEN):
                    self.tell("refused", action)
                elif error.errno == errno.EACCES:  # for a path that is not there, it was to be made
                    self._note_path(error.filename2 or error.filename, is_writing=True)
                elif error.errno == errno.EPERM:
                    self.tell("refused", "make a system call")
            error = error.__cause__ or error.__context__

    def _is_asked_by_student(self) -> bool:
        """Libraries try such things in passing, and do without."""
        frame: FrameType | None = sys._getframe(2)
        while frame and str(frame.f_globals.get("__name__")).partition(".")[0] in sys.stdlib_module_names:
            frame = frame.f_back
        return frame is not None and frame.f_code.co_filename in self.own_files()

    def _watch(self, owner: Any, name: str, action: str, kind: type[OSError] = PermissionError) -> None:
        plain = getattr(owner, name)

        @wraps(plain)
        def watched(*args: Any, **kwargs: Any) -> Any:
            try:
                return plain(*args, **kwargs)
            except kind as error:
                vars(error)[_SEEN] = action
                if self._is_asked_by_student():
                    self.tell("refused", action)
                raise

        setattr(owner, name, watched)

    def _system(self, plain: Callable[[Any], int]) -> Any:
        @wraps(plain)
        def system(command: Any) -> int:
            if (status := plain(command)) in (-1, 127 << 8):  # how libc says that no shell could be started
                self.tell("refused", _PROCESS)
            return status

        return system

    def _opener(self, plain: Any) -> Any:
        @wraps(plain)
        def open(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
            try:
                if isinstance(file, str | os.PathLike) and os.fspath(file) in _STREAMS:
                    file = os.dup(_STREAMS[os.fspath(file)])
                return plain(file, mode, *args, **kwargs)
            except (PermissionError, FileNotFoundError) as error:  # in a jail, what is closed is not there
                if self._is_confined and self._is_asked_by_student():
                    self._note_path(error.filename, is_writing=not {*"wax"}.isdisjoint(mode))
                raise

        return open

    def _note_path(self, path: Any, *, is_writing: bool) -> None:
        if isinstance(path, str | bytes | os.PathLike) and not self._is_own(real := _real(path)):
            self.tell("refused path", real.encode(errors="replace").decode(), is_writing)

    def _is_own(self, real: str) -> bool:
        return (real + os.sep).startswith(os.path.realpath(self.scratch) + os.sep)

    def _stamper(self, plain: Any) -> Any:
        """The kernel cannot keep changes of mode or time to one folder, so the check's process makes them."""

        @wraps(plain)
        def stamp(path: Any, *args: Any, **kwargs: Any) -> None:
            try:
                plain(path, *args, **kwargs)
                return
            except PermissionError:
                if isinstance(path, int) or kwargs.get("dir_fd") is not None or not self._is_own(_real(path)):
                    raise
            os.stat(path)
            kwargs.pop("follow_symlinks", None)
            self.tell(plain.__name__, _real(path), args, kwargs)

        return stamp


def _real(path: Any) -> str:
    return os.path.realpath(os.fsdecode(path))


REFUSALS = Refusals()
