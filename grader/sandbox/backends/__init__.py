"""All that differs between kinds of host. The rest of the grader asks `host`, and never which system this is."""

import sys

from grader.sandbox.backends.base import Backend

host: Backend
if sys.platform == "linux":
    from grader.sandbox.backends.linux import LinuxBackend

    host = LinuxBackend()
elif sys.platform == "win32":
    from grader.sandbox.backends.windows import WindowsBackend

    host = WindowsBackend()
else:
    from grader.sandbox.backends.posix import PosixBackend

    host = PosixBackend()
