"""The runner and the zygote, started but not yet told of a course. Light to import, so they can start first."""

from grader.sandbox.processes import CAN_FORK, Spawned, server_sockets

RUNNER = "grader.checks.server"


class Helpers:
    def __init__(self) -> None:
        (self.server, runner_end), (zygote_client, zygote_end) = server_sockets(), server_sockets()
        with runner_end, zygote_client, zygote_end:
            # The numbers that these sockets have in the processes that inherit them.
            self.runner_sockets = runner_end.fileno(), zygote_client.fileno()
            self.zygote_socket = zygote_end.fileno()
            self.runner = Spawned(RUNNER, trusted=True, share=self.runner_sockets)
            self.zygote = Spawned("grader.sandbox.zygote", trusted=False, share=[self.zygote_socket])

    def close(self) -> None:
        self.server.close()
        self.runner.close()
        self.zygote.channel.close()
        self.zygote.close(patience=10)  # it ends its workers and clears up once the runner has gone


_spare: list[Helpers] = []


def start_early() -> None:
    """They load pytest and NumPy while the command loads the course. If nobody takes them, they end with it."""
    if CAN_FORK:
        _spare.append(Helpers())


def take() -> Helpers:
    return _spare.pop() if _spare else Helpers()
