"""The few system calls that Python does not wrap."""

import ctypes
import os
import signal
import struct
from typing import Any

_libc = ctypes.CDLL(None, use_errno=True)
_syscall, _prctl, _capget, _capset = _libc.syscall, _libc.prctl, _libc.capget, _libc.capset
_prctl.argtypes = [ctypes.c_int, ctypes.c_ulong, ctypes.c_void_p, ctypes.c_ulong, ctypes.c_ulong]

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 22, 38
_SECCOMP_MODE_FILTER = 2
_CLOSE_ON_EXEC = 1
_CAPABILITY_VERSION_3 = 0x20080522
_READ_ANY_FILE = 0b110  # CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH


def _checked(result: int) -> int:
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, os.strerror(code))
    return result


def syscall(number: int, *args: Any) -> int:
    return _checked(_syscall(*(ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in (number, *args))))


def memory_file() -> int:
    """Not `os.memfd_create`, which conda's builds of Python lack."""
    return _checked(_libc.memfd_create(b"grader", _CLOSE_ON_EXEC))


def drop_capabilities() -> None:
    """Root keeps only its way past file modes, since Python may live in another user's home. Landlock still holds."""
    header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION_3, 0))
    held = ctypes.create_string_buffer(24)
    _checked(_capget(header, held))
    kept = struct.unpack("6I", held.raw)[0] & _READ_ANY_FILE
    _checked(_capset(header, struct.pack("6I", kept, kept, 0, 0, 0, 0)))


def forbid_new_privileges() -> None:
    _checked(_prctl(_PR_SET_NO_NEW_PRIVS, 1, None, 0, 0))


def die_with_parent() -> None:
    _checked(_prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, None, 0, 0))


class SeccompProgram:
    def __init__(self, instructions: bytes) -> None:
        self._instructions = ctypes.create_string_buffer(instructions)
        self._program = struct.pack("HP", len(instructions) // 8, ctypes.addressof(self._instructions))

    def enforce(self) -> None:
        _checked(_prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, self._program, 0, 0))
