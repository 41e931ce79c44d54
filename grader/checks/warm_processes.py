"""The check server and the zygote, started but not yet told of a course. Light to import, so they can start first."""

import marshal
import os
import signal
from contextlib import suppress

from grader.remote.channel import Channel, ChannelClosedError
from grader.sandbox.backends import host
from grader.sandbox.processes import Spawned, helper_environment, server_sockets


class WarmProcesses:
    def __init__(self) -> None:
        (self.socket, server_end), (zygote_client, zygote_end) = server_sockets(), server_sockets()
        (their_read, our_write), (our_read, their_write) = os.pipe(), os.pipe()
        with server_end, zygote_client, zygote_end:
            # The numbers that these sockets have in the processes that inherit them.
            self.server_sockets = server_end.fileno(), zygote_client.fileno()
            self.zygote_socket = zygote_end.fileno()
            share = self.zygote_socket, their_read, their_write, *self.server_sockets
            self.zygote = Spawned("grader.checks.warm_start", trusted=False, share=share)
        os.close(their_read)
        os.close(their_write)
        self.server = Channel(our_read, our_write)
        with suppress(ChannelClosedError):  # reported when they are waited for
            self.server.send(marshal.dumps(helper_environment(trusted=True)))

    def close(self) -> None:
        self.socket.close()
        with suppress(ChannelClosedError, OSError):
            os.killpg(int(self.server.receive()), signal.SIGKILL)  # the id is the server's until the zygote has ended
        self.server.close()
        self.zygote.channel.close()
        self.zygote.close(patience=10)  # it ends its workers and clears up once the server has gone


_spare: list[WarmProcesses] = []


def start_early() -> None:
    """They load pytest and NumPy while the command loads the course. If nobody takes them, they end with it."""
    if host.can_fork:
        _spare.append(WarmProcesses())


def take() -> WarmProcesses:
    return _spare.pop() if _spare else WarmProcesses()
