"""Starting helper processes: afresh, or by asking a warm one to fork. None outlives the process that asked."""

import gc
import os
import select
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from grader.remote.channel import Channel, ChannelClosedError
from grader.sandbox.backends import host

WORKER_MAIN = "grader.sandbox.worker.main"

# The working directory, which may be a submission, is never on a helper's path.
# Imports make no garbage, so looking for it waits until the helper has work.
_BOOTSTRAP = """
import gc, sys
gc.disable()
_, home, *path = sys.argv
path, sys.path[:] = [*filter(None, sys.path), *path], [home]
import grader  # this very copy, even if another is installed
sys.path[:] = path
import {0}
{0}.main(*{1})
"""
_ONE_THREAD = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
# An arena for each thread would use up the memory limit, and huge pages make large arrays much cheaper to copy.
_MALLOC = "glibc.malloc.arena_max=1:glibc.malloc.hugetlb=1"
_HARMLESS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "LD_LIBRARY_PATH", "SYSTEMROOT", "PYTHONHOME", "TMPDIR", "TEMP")
_BARE = {name: os.environ[name] for name in _HARMLESS if name in os.environ}  # taken before any check can change it


def helper_environment(*, trusted: bool) -> dict[str, str]:
    environment = {**os.environ} if trusted else _BARE | {"JOBLIB_MULTIPROCESSING": "0"}
    environment |= dict.fromkeys(_ONE_THREAD, "1")
    environment |= {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "GLIBC_TUNABLES": _MALLOC, "MPLBACKEND": "Agg"}
    environment.pop("PYTHONOPTIMIZE", None)  # it would turn every `assert` in a check into a pass
    return environment


class Spawned:
    """A fresh interpreter running `module.main(*share)`, with a channel on its standard streams."""

    def __init__(self, module: str, *, trusted: bool, share: Sequence[int] = (), stderr: int | None = None) -> None:
        path = [str(Path(__file__).parents[2]), *(entry for entry in sys.path if Path(entry).is_absolute())]
        (their_read, our_write), (our_read, their_write) = os.pipe(), os.pipe()
        self._process = subprocess.Popen(
            [sys.executable, *(() if trusted else ("-S",)), "-c", _BOOTSTRAP.format(module, [*share]), *path],
            stdin=their_read,
            stdout=their_write,
            stderr=stderr,
            env=helper_environment(trusted=trusted),
            pass_fds=share,
            start_new_session=True,  # Ctrl-C goes to the command, which stops its helpers in order
        )
        os.close(their_read)
        os.close(their_write)
        host.adopt(self._process)
        self.pid = self._process.pid
        self.channel = Channel(our_read, our_write)

    def kill(self) -> None:
        host.kill(self._process)

    def close(self, patience: float = 0) -> None:
        deadline = time.monotonic() + patience
        while self._process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.001)  # Popen.wait backs off, and overshoots
        self.kill()
        self._process.wait()
        self.channel.close()


class Forked:
    """A child of the `serve_forks` loop at the other end of `server`."""

    def __init__(self, server: socket.socket, request: bytes, share: Sequence[int] = ()) -> None:
        (their_read, our_write), (our_read, their_write), (lifeline, self._lifeline) = os.pipe(), os.pipe(), os.pipe()
        self.channel = Channel(our_read, our_write)
        try:
            socket.send_fds(server, [request], [lifeline, their_read, their_write, *share])
        except OSError:
            pass  # the server has gone, which the read below reports
        finally:
            for descriptor in (lifeline, their_read, their_write):
                os.close(descriptor)
        try:
            # Sent before the child runs anything else. The id stays the child's until the lifeline closes.
            self.pid = int(self.channel.receive())
        except ChannelClosedError:
            self.close()
            raise

    def kill(self) -> None:
        with suppress(OSError):
            os.kill(self.pid, signal.SIGKILL)

    def close(self) -> None:
        os.close(self._lifeline)
        self.channel.close()


def server_sockets() -> tuple[socket.socket, socket.socket]:
    return socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)


def serve_forks(
    server: socket.socket,
    child: Callable[[Channel, bytes, list[int]], None],
    prepare: Callable[[bytes], None] = lambda request: None,
) -> None:
    """Fork for each request until every client has gone. A child is killed when its client lets go of it."""
    children: dict[int, int] = {}  # process id by lifeline
    dying: list[int] = []
    poll = select.poll()
    poll.register(server, select.POLLIN)
    try:
        while True:
            for ready, _ in poll.poll():
                if ready in children:
                    dying.append(children.pop(ready))
                    os.kill(dying[-1], signal.SIGKILL)
                    poll.unregister(ready)
                    os.close(ready)
                    continue
                request, descriptors, _, _ = socket.recv_fds(server, 1 << 16, 8)
                if not descriptors:
                    return
                lifeline, *theirs = descriptors
                prepare(request)
                gc.freeze()  # so that a child's collections do not copy the pages that it shares with us
                pid = os.fork()
                if not pid:
                    _become_child(child, request, theirs, [server.detach(), lifeline, *children])
                children[lifeline] = pid
                poll.register(lifeline, select.POLLIN)
                for descriptor in theirs:
                    os.close(descriptor)
            dying = [pid for pid in dying if not os.waitpid(pid, os.WNOHANG)[0]]
    finally:
        for pid in [*children.values(), *dying]:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def _become_child(
    child: Callable[[Channel, bytes, list[int]], None], request: bytes, own: list[int], others: list[int]
) -> NoReturn:
    try:
        for descriptor in others:
            os.close(descriptor)
        channel = Channel(own[0], own[1])
        channel.send(b"%d" % os.getpid())
        child(channel, request, own[2:])
    except ChannelClosedError:
        pass
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
    finally:
        os._exit(0)
