"""The trusted end of the conversation with one worker."""

import sys
from collections.abc import Callable
from typing import Any

from numpy import ndarray

from grader.remote.aliasing import Shared
from grader.remote.calls import MOST_CALLBACKS_KEPT, Call, Callback, Fault, handles_in, snapshot
from grader.remote.codec.tokens import CONTAINERS, MAPPINGS
from grader.remote.handles import Handle, Owner
from grader.remote.peer import Peer
from grader.sandbox.access_policy import AccessPolicy
from grader.sandbox.importer import REFERENCES, Fetch
from grader.sandbox.worker import ERROR_END, ERROR_START
from grader.sandbox.worker_process import WorkerProcess

_CHANGING = {*CONTAINERS, *MAPPINGS}  # these may be shared, and go on changing after the callback


class HostPeer(Peer):
    rejects_huge_values = True

    def __init__(self, process: WorkerProcess, owner: Owner, fetch: Fetch, access: AccessPolicy) -> None:
        super().__init__(process.channel)
        self.process = process
        self.owner = owner
        self.fetch = fetch
        self.access = access
        self.serve: Callable[..., Any] = access.perform
        self.must_restart = False  # it should not be given another check
        self.closed = False
        self.streams = sys.stdout, sys.stderr  # as they are while no check captures them
        self.changes: list[tuple[Any, Any]] = []  # what the student has changed, and its content before
        self.injected_handles: list[Handle] = []
        self.callbacks: list[Callback] = []  # the first few that the request in hand has made

    def reset(self, *, guarded: bool) -> None:
        self.forget_objects()
        self.serve = self.access.perform_guarded if guarded else self.access.perform

    def close(self) -> None:
        self.closed = True
        self.process.close()

    def perform(self, operation: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        if sys.stdout is not self.streams[0]:
            self.echo()
        if operation == "call" and len(self.callbacks) < MOST_CALLBACKS_KEPT:
            question = args if _CHANGING.isdisjoint(map(type, args)) else snapshot(args)
            try:
                value = self.serve(operation, args, kwargs, self.export_ids)
            except Exception as error:
                self.callbacks.append((question, kwargs, None, error))
                raise
            self.callbacks.append((question, kwargs, value, None))
            return value
        if operation == "source":
            return self.fetch(args[0])
        if operation == "setattr":
            self.injected_handles += handles_in(args[2:])
        if operation == "close_worker":
            self.must_restart = True
            return None
        return self.serve(operation, args, kwargs, self.export_ids)

    def passes_on(self, error: BaseException) -> bool:
        return isinstance(error, Exception)

    def forward(self, handle: Handle, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if self.closed:
            raise Fault("misuse", "could not be used, because the object was lost in an earlier failure.")
        return self.owner.forward(handle, operation, args, kwargs)

    def change(self, target: Any, content: Any, source_call: Call | None = None) -> None:
        try:
            if isinstance(target, ndarray) and not target.flags.writeable:
                raise ValueError
            self.changes.append((target, target.copy()))
            super().change(target, content)
            if source_call:
                source_call.changed_later = True
        except Exception:
            raise Fault("misuse", "changed an argument in a way that the check does not allow.") from None

    def change_shared(self, shared: Shared, content: Any) -> None:
        self.injected_handles += handles_in(content)
        super().change_shared(shared, content)

    def remember(self, description: Any, kind: type) -> None:
        """Not the reference's classes, which the student's would be taken for, nor orders to a test framework."""
        top = kind.__module__.partition(".")[0]
        if top != REFERENCES and top not in sys.stdlib_module_names and issubclass(kind, Exception | tuple):
            super().remember(description, kind)

    def output(self) -> str:
        return self.process.output().replace(ERROR_START, "").replace(ERROR_END, "")

    def echo(self) -> None:
        """Print what the student has printed, for a check that captures it."""
        for part in self.process.output().split(ERROR_END):
            printed, _, complaint = part.partition(ERROR_START)
            sys.stdout.write(printed)
            sys.stderr.write(complaint)
        self.process.clear_output()
