"""One student's code as a check sees it: a module whose every use is a recorded request to a worker."""

import sys
from collections.abc import Callable, Collection, Mapping
from typing import Any

from grader.remote.calls import Call, Fault, handles_in, snapshot
from grader.remote.channel import ChannelClosedError, GarbledError
from grader.remote.codec.tokens import UnsendableError
from grader.remote.handles import Handle
from grader.remote.peer import Reply
from grader.sandbox.access_policy import AccessPolicy
from grader.sandbox.host_peer import HostPeer
from grader.sandbox.importer import file_name
from grader.sandbox.watchdog import Watch, Watchdog
from grader.sandbox.worker_process import WorkerProcess, frames_in

# By module, then by name: trusted objects that take the place of the student's own.
StandIns = Mapping[str, Mapping[str, Any]]

_ATTRIBUTE_OPERATIONS = frozenset({"getattr", "setattr", "delattr"})
_RUNNING_FUNCTIONS = ("generator", "_GeneratorContextManager")  # what these do is their function's doing
_STRANGER = frozenset({"equal to nothing that a student makes"})


class Proxy:
    """Starts a worker when one is needed, and another after a crash."""

    def __init__(
        self,
        code: Mapping[str, str | None],  # None for an exercise that was not handed in
        seed: int,
        start_worker: Callable[[], WorkerProcess],
        watchdog: Watchdog,
        access: AccessPolicy,
    ) -> None:
        self.code = code
        self.module = Handle(self, "", "module")
        self.imports: set[str] = set()
        self.calls: list[Call] = []
        self.changes: list[tuple[Any, Any]] = []  # what the latest check had changed for it, and the content before
        self.fault: Fault | None = None
        self.withheld: Collection[str] = ()  # functions whose changes to their arguments are not copied back
        self.has_run = False  # whether the present worker has run any of this student's code
        self._seed, self._start_worker, self._watchdog, self.access = seed, start_worker, watchdog, access
        self._files = frozenset(map(file_name, code))
        self._peer: HostPeer | None = None
        self._watch: Watch | None = None
        self.exercise = ""
        self._stand_ins: StandIns = {}
        self._unread: Collection[str] = ()
        self._members: dict[str, Handle] | None = None

    def open(self, exercise: str, stand_ins: StandIns, unread: Collection[str] = ()) -> None:
        """Make `module` stand for this exercise, imported afresh. The sources in `unread` are not run at all."""
        self.exercise, self._stand_ins, self._unread, self._members = exercise, stand_ins, unread, None

    def close_worker(self) -> None:
        if self._peer:
            self._peer.close()
        self._peer, self._members, self.has_run = None, None, False

    @property
    def is_loaded(self) -> bool:
        return self._members is not None and self._peer is not None and not self._peer.must_restart

    def load(self) -> Call | None:
        """Import the exercise unless that is done. Returns the attempt if it failed."""
        if self._peer and self._peer.must_restart:
            self.close_worker()
        if self._members is not None:
            return None
        self._peer = peer = self._peer or HostPeer(self._start_worker(), self, self._fetch, self.access)
        peer.reset(guarded=bool(self._stand_ins))
        self.has_run = True
        call = Call("load", "", (), {})
        self.begin()
        try:
            reply = self._request("load", (self.exercise, tuple(self.code), self._seed), {})
            call.error, call.frames = reply.error, reply.frames
            if reply.error is None:
                self._members = {name: Handle(self, name, "function", name) for name in _names(reply.value)}
        except Fault as fault:
            call.error, call.frames = fault, fault.frames
        finally:
            self.end()
        return call if call.error is not None else None

    def begin(self) -> None:
        assert self._peer
        self.calls, self.fault = [], None
        self._peer.process.clear_output()
        self._watch = self._watchdog.start(self._peer.process, self._files)

    def end(self) -> None:
        self._watchdog.stop()
        if self._peer and self._watch and self._watch.fault:
            self._peer.must_restart = True
            self.fault = self.fault or self._watch.fault
        self._watch = None
        if self._peer:
            self._peer.aliases.forget()
            self.changes, self._peer.changes = self._peer.changes, []

    def output(self) -> str:
        return self._peer.output() if self._peer else ""

    def uses(self, names: Collection[str]) -> dict[str, Collection[str]]:
        """For each function, the others of its module that it may call. Only ever used for feedback."""
        if self.load():
            return {}
        self.begin()
        try:
            found = self._request("uses", tuple(names), {}).value
        except Fault:
            return {}
        finally:
            self.end()
        return {name: _names(found.get(name)) for name in names} if type(found) is dict else {}

    def forward(self, handle: Handle, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        label = handle.handle_label
        if operation in _ATTRIBUTE_OPERATIONS:
            if handle is self.module and self._members and args[1] in self._members:
                if operation == "getattr":
                    return self._members[args[1]]
                del self._members[args[1]]
            label = f"{label.partition('.')[0]}.{args[1]}" if label else args[1]
        elif operation != "call" and handle.handle_kind not in _RUNNING_FUNCTIONS:
            label = f"{label.partition('.')[0]}.__{operation}__"
        call = Call(operation, label, snapshot(args), snapshot(kwargs) if kwargs else kwargs)
        if self.fault is None:
            self.calls.append(call)
        try:
            return self._perform(call, args, kwargs)
        except Fault as fault:
            call.error, call.frames = fault, fault.frames
            self.fault = self.fault or fault
            raise

    def _perform(self, call: Call, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if self.fault or not self._peer or not self._watch:
            raise self.fault or Fault("misuse", "was used outside a check.")
        if call.operation in ("eq", "ne"):
            answer = self._request(call.operation, (args[0], _STRANGER), {}).value
            if type(answer) is Handle or answer is (call.operation == "eq"):
                raise Fault("misuse", "says that the object is equal to anything at all.")
        if withheld := call.label in self.withheld:
            args, kwargs = snapshot((args, kwargs))
        peer = self._peer
        peer.label = call.label
        self._watch.calling = (file_name(self.exercise), call.label.rpartition(".")[2])
        handles_seen = peer.handles_seen
        call.callbacks = peer.callbacks = []
        if captured := (sys.stdout, sys.stderr) != peer.streams:
            peer.process.clear_output()
        reply = self._request(call.operation, args, kwargs, None if withheld else call)
        call.has_objects = peer.handles_seen > handles_seen
        self._watch.calling = ("", "")
        if peer.injected_handles:
            call.injected_handles, peer.injected_handles = peer.injected_handles, []
        if captured:
            peer.echo()
        if reply.changed and not withheld:
            call.after = snapshot((args, kwargs))
        if reply.error is not None:
            call.error, call.frames = reply.error, reply.frames
            peer.must_restart |= isinstance(reply.error, MemoryError)
            call.injected_handles = [*call.injected_handles, *handles_in((reply.error.args, vars(reply.error)))]
            raise reply.error
        call.value = snapshot(reply.value)
        return reply.value

    def _request(
        self, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any], call: Call | None = None
    ) -> Reply:
        peer = self._peer
        assert peer
        try:
            return peer.request(operation, args, kwargs, call)
        except UnsendableError as error:
            raise Fault("misuse", f"gave a value that {error}.") from None
        except (ChannelClosedError, GarbledError) as error:
            peer.must_restart = True
            raise self._watchdog.verdict() or self._crash(peer, error) from None
        except BaseException:
            peer.must_restart = True  # the worker is still waiting for an answer
            raise

    def _crash(self, peer: HostPeer, error: Exception) -> Fault:
        words = peer.process.last_words()
        if "Fatal Python error: " in words:
            cause = words.rpartition("Fatal Python error: ")[2].partition("\n")[0][:80]
            frames = tuple(frame for frame in frames_in(words) if frame[0] in self._files)
            return Fault("crash", f"crashed Python ({cause}).", frames)
        if isinstance(error, GarbledError):
            return Fault("crash", "sent the grader something that is not a result. Return values with `return`.")
        return Fault("crash", "ended the process instead of returning. Remove any os._exit() or the like.")

    def _fetch(self, module: str) -> tuple[str | None, dict[str, Any]]:
        source = self.code[module]
        self.imports.add(module)
        return None if module in self._unread else source, dict(self._stand_ins.get(module, {}))


def _names(value: Any) -> list[str]:
    return [name for name in value if type(name) is str] if type(value) in (tuple, list) else []
