"""Show that confinement holds, by trying in a confined process all that the file policy and the filter forbid."""

import os
import socket
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from grader.sandbox.backends.base import Confiner
from grader.sandbox.file_policy import FilePolicy
from grader.sandbox.scratch import new_folder


def first_breach(confiner: Confiner, policy: FilePolicy) -> str:
    """Confines this process. Empty if all is well."""
    own, other = (new_folder(policy.writable, confiner.user) for _ in range(2))
    outside = tempfile.mkstemp(dir=Path(policy.writable).parent)[1]
    Path(outside).chmod(0o666)
    parent = os.getppid()
    try:
        confiner.enter(own)
        import colorsys  # noqa: F401 - shows that honest code can still import

        Path(own, "file").write_text("and write")
    except BaseException as error:
        return f"a confined process could not start ({error})"
    attempts: dict[str, Callable[[], object]] = {
        "write outside its folder": lambda: os.open(outside, os.O_WRONLY),
        "find another's folder": lambda: os.listdir(policy.writable),
        "make a link": lambda: Path(own, "link").symlink_to(outside),
        "make a pipe": lambda: os.mkfifo(Path(own, "pipe")),
        "open a socket": socket.socket,
        "signal another process": lambda: os.kill(parent, 0),
    }
    if hasattr(os, "fork"):
        attempts["start a process"] = lambda: os.fork() or os._exit(0)
    if confiner.user is None:  # otherwise all workers are one user, and only its secret name guards a folder
        attempts["read another's folder"] = lambda: os.listdir(other)
    for path in (outside, f"/proc/{parent}/environ", f"/proc/{parent}/mem", *policy.secrets):
        attempts[f"read {path}"] = partial(os.open, path, os.O_RDONLY)
    for action, attempt in attempts.items():
        try:
            attempt()
        except OSError:
            continue
        return f"a confined process could still {action}"
    return ""
