"""Loads what the check server and the zygote both need, and then splits into the two. It holds no secret.

So they share those pages. They also have Python's code at the same addresses, which makes each call from a check to
a worker a third cheaper: the processor's predictions for the one hold for the other.
"""

import gc
import marshal
import os
import site
import time
from contextlib import suppress
from importlib import import_module

from grader.remote.channel import Channel, ChannelClosedError, take_standard_streams

_SHARED = ("grader.remote.peer", "grader.sandbox.surroundings.table", "grader.sandbox.worker_process")


def main(zygote_socket: int, from_command: int, to_command: int, *server_sockets: int) -> None:
    for module in _SHARED:
        import_module(module)
    gc.freeze()
    if not (server := os.fork()):
        os.close(zygote_socket)
        take_standard_streams().close()  # the zygote's
        _be_server(Channel(from_command, to_command))
    for descriptor in (from_command, to_command, *server_sockets):
        os.close(descriptor)
    import_module("grader.sandbox.worker.main").serve(take_standard_streams())
    os.waitpid(server, 0)
    os._exit(0)


def _be_server(channel: Channel) -> None:
    os.setsid()
    with suppress(ChannelClosedError):
        channel.send(b"%d" % os.getpid())
        os.environ.clear()
        os.environ.update(marshal.loads(channel.receive()))
        time.tzset()
        site.main()
        import_module("grader.checks.server").serve(channel)
    os._exit(0)
