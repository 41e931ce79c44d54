"""A student's code awaiting what a check gave it, such as an `AsyncMock`.

Each process has its own event loop. The worker's asks the check's to take a turn until the result is there, so several
things can be awaited at once, and one can be cancelled.
"""

from typing import Any

from grader.values.handles import Handle

_POLL_SECONDS = 0.001


async def result_of(handle: Handle) -> Any:
    """In the worker."""
    import asyncio

    owner, delay = handle.handle_owner, 0.0
    while not (result := owner.forward(handle, "await", (handle, False), {})):
        loop = asyncio.get_running_loop()
        timer = loop.call_later(delay, _wake, pause := loop.create_future())  # a check may have patched `sleep`
        try:
            await pause
        except asyncio.CancelledError:
            timer.cancel()
            owner.forward(handle, "await", (handle, True), {})
            raise
        delay = _POLL_SECONDS
    return result[0]


def _wake(pause: Any) -> None:
    if not pause.done():
        pause.set_result(None)


class Awaited:
    """In the check's process."""

    def __init__(self) -> None:
        self._loop: Any = None
        self._tasks: dict[int, Any] = {}

    def take_turn(self, awaitable: Any, *, cancels: bool) -> tuple[Any, ...]:
        """The result alone, or nothing if there is none yet."""
        import asyncio

        self._loop = self._loop or asyncio.new_event_loop()
        loop: Any = self._loop
        waiting = []
        if id(awaitable) not in self._tasks:  # its first step comes before any other's next, as in one loop
            waiting = [*loop._ready]
            loop._ready.clear()
            self._tasks[id(awaitable)] = loop.create_task(_wait_for(awaitable))
        task = self._tasks[id(awaitable)]
        if cancels:
            task.cancel()
        running = asyncio._get_running_loop()  # the check's own, which is waiting for the student's code
        asyncio._set_running_loop(None)
        try:
            loop.call_soon(loop.stop)
            loop.run_forever()
        finally:
            asyncio._set_running_loop(running)
            loop._ready.extendleft(reversed(waiting))
        if task.done() or cancels:
            del self._tasks[id(awaitable)]
        return (task.result(),) if task.done() and not cancels else ()


async def _wait_for(awaitable: Any) -> Any:
    return await awaitable
