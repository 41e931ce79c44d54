"""Where a worker starts. On a host that can fork this is the zygote, the warm process that workers are copied from.

It starts with a bare environment, and never sees a secret.
"""

import importlib
import os
import socket
import sys
from contextlib import suppress
from pathlib import Path

import msgspec

from grader.model.errors import UserError
from grader.remote.channel import Channel, ChannelClosedError, take_standard_streams
from grader.sandbox import likeness, randomness
from grader.sandbox.backends import host
from grader.sandbox.backends.base import Confiner, UnconfinableError
from grader.sandbox.file_policy import FilePolicy, policy_for
from grader.sandbox.probe import first_breach
from grader.sandbox.processes import serve_forks
from grader.sandbox.scratch import remove_all
from grader.sandbox.shield import shield_from_patches
from grader.sandbox.startup import SCRATCH, Ready, Start, WorkerSetup
from grader.sandbox.worker import output, packages
from grader.sandbox.worker.packages import Packages
from grader.sandbox.worker.peer import Worker
from grader.sandbox.worker.refusals import REFUSALS

_encode = msgspec.msgpack.encode
_leave = os._exit


def main() -> None:
    serve(take_standard_streams())
    _leave(0)


def serve(channel: Channel) -> None:
    with suppress(ChannelClosedError):
        start = msgspec.msgpack.decode(channel.receive(), type=Start)
        os.chdir(start.setup.folder)
        os.environ["HOME"] = os.environ["USERPROFILE"] = os.environ["TMPDIR"] = start.setup.folder
        if start.scratch:
            _be_only_worker(channel, start)
        else:
            _get_ready(channel, start)


def _get_ready(channel: Channel, start: Start) -> None:
    """Say how workers are confined here. Then, given a socket, make them."""
    setup = start.setup
    try:
        try:
            allowed = packages.find(setup.packages)
            if start.server is not None:
                packages.load(allowed, setup.packages, setup.preload)
            confiner, reason = _proven_confiner(setup, allowed, in_child=start.server is not None)
        except (UserError, ImportError, OSError) as error:
            channel.send(_encode(Ready("none", error=str(error))))
            return
        level, user = (confiner.level, confiner.user) if confiner else ("none", None)
        channel.send(_encode(Ready(level, user, (*allowed.names,), reason)))
        if start.server is not None:
            channel.close()
            _make_workers(socket.socket(fileno=start.server), setup, allowed, confiner)
    finally:
        if start.server is not None:  # the command may have been killed, and this process is the last to go
            remove_all(setup.folder)


def _policy(setup: WorkerSetup, allowed: Packages) -> FilePolicy:
    return policy_for(allowed.paths, str(Path(setup.folder, SCRATCH)), setup.hidden, setup.secrets)


def _proven_confiner(setup: WorkerSetup, allowed: Packages, *, in_child: bool) -> tuple[Confiner | None, str]:
    policy = _policy(setup, allowed)
    try:
        confiner = host.confiner(policy, Path(setup.folder))
    except UnconfinableError as error:
        return None, str(error)
    if in_child:
        read_end, write_end = os.pipe()
        if not (pid := os.fork()):
            try:
                os.write(write_end, (first_breach(confiner, policy) or "ok").encode())
            finally:
                _leave(0)
        os.close(write_end)
        breach = (os.read(read_end, 4096).decode() or "a confined process died at once").removeprefix("ok")
        os.close(read_end)
        os.waitpid(pid, 0)
    else:
        breach = first_breach(confiner, policy)
    return (None, f"{breach}. Grade in a Linux virtual machine or CI runner") if breach else (confiner, "")


def _prepare(setup: WorkerSetup, *, is_confined: bool) -> None:
    """What every worker needs. Where workers are forked, this is done once, in their parent."""
    sys.dont_write_bytecode = True  # the limit on a file's size would cut one short, and so break that package
    # A worker cannot list the standard library's own folder, so it must keep the listing that it inherits.
    importlib.invalidate_caches = lambda: None
    sys.argv[:] = [""]
    sys.setswitchinterval(0.0005)  # a thread left spinning then slows each call by little
    shield_from_patches()
    output.prepare(setup.limits.output_kb << 10)
    randomness.prepare()
    likeness.prepare()
    REFUSALS.install(is_confined=is_confined)
    host.limit_file_size(max(setup.limits.scratch_mb << 20, output.MOST_CAPTURED, setup.limits.output_kb << 10) + 1)
    host.limit_memory(setup.limits.memory_mb)


def _make_workers(server: socket.socket, setup: WorkerSetup, allowed: Packages, confiner: Confiner | None) -> None:
    def become_worker(channel: Channel, request: bytes, files: list[int]) -> None:
        cpu, scratch = msgspec.msgpack.decode(request)
        host.pin_to(cpu)
        if confiner:
            confiner.enter(scratch)
        Worker(channel, allowed.names, scratch).serve(*files)

    _prepare(setup, is_confined=confiner is not None)
    serve_forks(server, become_worker)


def _be_only_worker(channel: Channel, start: Start) -> None:
    allowed = packages.find(start.setup.packages)
    flags = os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0)
    files = [os.open(path, flags) for path in start.files]
    packages.load(allowed, (), start.setup.preload)
    _prepare(start.setup, is_confined=start.confined)
    if start.confined:
        host.confiner(_policy(start.setup, allowed), Path(start.setup.folder)).enter(start.scratch)
    host.exit_with_parent()
    Worker(channel, allowed.names, start.scratch).serve(*files)
