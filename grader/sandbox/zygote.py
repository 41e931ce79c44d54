"""The warm process that workers are forked from. It starts with a bare environment and never sees a secret."""

import importlib
import os
import socket
import sys
import tempfile
from pathlib import Path

import msgspec

from grader.model.errors import UserError
from grader.remote.channel import Channel, ChannelClosedError, take_standard_streams
from grader.sandbox import packages, worker
from grader.sandbox.processes import exit_with_parent, limit_memory, pin_to, serve_forks
from grader.sandbox.startup import Ready, Start, WorkerSetup

_STACK_BYTES = 64 << 10


def main() -> None:
    channel = take_standard_streams()
    try:
        start = msgspec.msgpack.decode(channel.receive(), type=Start)
        if start.server is None:
            _be_worker(channel, start.setup, Path(start.folder))
        else:
            with tempfile.TemporaryDirectory(prefix="grader-") as scratch:
                _make_workers(channel, start.setup, Path(scratch), socket.socket(fileno=start.server))
    except ChannelClosedError:
        pass
    os._exit(0)


def _move_in(setup: WorkerSetup, scratch: Path, *, warm: bool) -> packages.Packages:
    home = scratch / "exercises"
    home.mkdir(exist_ok=True)
    for name, content in setup.data.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(content)
    os.chdir(home)
    os.environ["HOME"] = os.environ["USERPROFILE"] = str(scratch)
    return packages.load(setup.packages, warm=warm)


def _limit_files(setup: WorkerSetup) -> None:
    if sys.platform != "win32":
        import resource

        size = max(setup.limits.output_kb << 10, _STACK_BYTES)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _make_workers(channel: Channel, setup: WorkerSetup, scratch: Path, server: socket.socket) -> None:
    from grader.sandbox.confine.confinement import Confinement, UnconfinableError

    try:
        allowed = _move_in(setup, scratch, warm=True)
        confinement = Confinement(scratch, allowed.paths, [*map(Path, setup.hidden)], [*map(Path, setup.secrets)])
    except UnconfinableError as error:
        channel.send(msgspec.msgpack.encode(Ready("none", reason=str(error))))
        return
    except (UserError, ImportError, OSError) as error:
        channel.send(msgspec.msgpack.encode(Ready("none", error=str(error))))
        return
    channel.send(msgspec.msgpack.encode(Ready(confinement.level)))
    channel.close()
    # A worker cannot list the standard library's own folder, so it must keep the listing that it inherits.
    importlib.invalidate_caches = lambda: None
    worker.prepare_interpreter(setup.limits.output_kb << 10)
    _limit_files(setup)
    limit_memory(setup.limits.memory_mb)

    def become_worker(channel: Channel, request: bytes, files: list[int]) -> None:
        pin_to(msgspec.msgpack.decode(request))
        confinement.enter()
        channel.send(b"")
        worker.serve(worker.Worker(channel, allowed.names, allowed.offered), *files)

    serve_forks(server, become_worker)


def _be_worker(channel: Channel, setup: WorkerSetup, folder: Path) -> None:
    exit_with_parent()
    try:
        allowed = _move_in(setup, folder, warm=False)
    except UserError as error:
        channel.send(str(error).encode())
        return
    files = [os.open(folder / name, os.O_WRONLY | os.O_APPEND) for name in ("output", "stack")]
    worker.prepare_interpreter(setup.limits.output_kb << 10)
    _limit_files(setup)
    limit_memory(setup.limits.memory_mb + 128)  # BLAS has yet to take its buffers
    channel.send(b"")
    worker.serve(worker.Worker(channel, allowed.names, allowed.offered), *files)
