"""Windows: a job object ends the helpers with the process that started them."""

import ctypes
import sys
from functools import cached_property
from subprocess import Popen
from typing import Any

from grader.sandbox.backends.base import Backend

_EXTENDED_LIMIT_INFORMATION = 9
_KILL_ON_JOB_CLOSE = 0x2000
_LIMITS_BYTES = 144 if sys.maxsize > 2**32 else 112  # the size of JOBOBJECT_EXTENDED_LIMIT_INFORMATION
_FLAGS_OFFSET = 16


class WindowsBackend(Backend):
    def adopt(self, child: "Popen[bytes]") -> None:
        self._kernel.AssignProcessToJobObject(self._job, ctypes.c_void_p(int(vars(child)["_handle"])))

    @cached_property
    def _kernel(self) -> Any:
        kernel = vars(ctypes)["WinDLL"]("kernel32")
        kernel.CreateJobObjectW.restype = ctypes.c_void_p
        return kernel

    @cached_property
    def _job(self) -> ctypes.c_void_p:
        job = ctypes.c_void_p(self._kernel.CreateJobObjectW(None, None))
        limits = ctypes.create_string_buffer(_LIMITS_BYTES)
        ctypes.c_uint32.from_buffer(limits, _FLAGS_OFFSET).value = _KILL_ON_JOB_CLOSE
        self._kernel.SetInformationJobObject(job, _EXTENDED_LIMIT_INFORMATION, limits, _LIMITS_BYTES)
        return job
