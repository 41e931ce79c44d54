"""The check server and the zygote, started but not yet told of a course. Light to import, so they can start first."""

from grader.sandbox.backends import host
from grader.sandbox.processes import WORKER_MAIN, Spawned, server_sockets

SERVER_MAIN = "grader.checks.server"


class WarmProcesses:
    def __init__(self) -> None:
        (self.socket, server_end), (zygote_client, zygote_end) = server_sockets(), server_sockets()
        with server_end, zygote_client, zygote_end:
            # The numbers that these sockets have in the processes that inherit them.
            self.server_sockets = server_end.fileno(), zygote_client.fileno()
            self.zygote_socket = zygote_end.fileno()
            self.server = Spawned(SERVER_MAIN, trusted=True, share=self.server_sockets)
            self.zygote = Spawned(WORKER_MAIN, trusted=False, share=[self.zygote_socket])

    def close(self) -> None:
        self.socket.close()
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
