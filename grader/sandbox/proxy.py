"""One student's code as a check sees it: modules whose every use is a recorded request to a worker."""

import os
import tempfile
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, ClassVar

from grader.remote.calls import Call, Fault, UndecidedError
from grader.remote.exceptions import contents
from grader.sandbox.importer import file_name
from grader.sandbox.printed import PrintedText
from grader.sandbox.proxy_setup import ProxySetup
from grader.sandbox.refused import Refused
from grader.sandbox.stateless_scripts import is_stateless
from grader.sandbox.student_code import StandIns, StudentCode
from grader.sandbox.student_module import StudentModule
from grader.sandbox.surroundings.generators import GlobalGenerator
from grader.sandbox.watchdog import Watch
from grader.sandbox.worker.output import MOST_CAPTURED, Stream
from grader.sandbox.worker_link import WorkerLink
from grader.values.handles import Handle
from grader.values.table import Undo, handles_in, identical, snapshot

_ATTRIBUTE_OPERATIONS = frozenset({"getattr", "setattr", "delattr"})
_RUNNING_FUNCTIONS = ("generator", "_GeneratorContextManager", "coroutine")  # what these do is their function's doing
_STRANGER = frozenset({"equal to nothing that a student makes"})
_PATH = type(Path())


class Proxy:
    """Starts a worker when one is needed, and another after a crash. Use it between `begin` and `end`."""

    active: ClassVar["Proxy | None"] = None

    def __init__(self, code: Mapping[str, str | None], setup: ProxySetup, *, is_trusted: bool = False) -> None:
        """None in `code` is an exercise that was not handed in."""
        self.setup, self.is_trusted = setup, is_trusted
        self.access, self.guard = setup.access, setup.guard
        self.provided = [name for name in setup.provided if "__" not in name]
        self.scratch = setup.new_scratch()
        self.code = StudentCode({**code, **setup.provided}, setup.required, self.scratch, self.stop)
        self.exercise = ""
        self.has_hung = False  # in any worker
        self.absent: Collection[tuple[str, str]] = ()  # missing names that give a handle, which fails when used
        # These are about the latest check.
        self.calls: list[Call] = []
        self._has_read_data = False  # from an attribute
        self.printed = PrintedText(self.stop)
        self.changed_unshared: set[str] = set()
        self.refused = Refused(self.access.course, self.code, is_trusted=is_trusted)
        self.changes = Undo()  # of what the student's code changed
        self.stopped: Fault | UndecidedError | None = None
        self.time_used = 0.0  # as a share of the limits
        self.can_retry = False  # a statement that hung or crashed will be skipped from now on
        self.withheld: Collection[str] = ()  # functions whose changes to arguments and input files are not kept
        self.before_comparing: Callable[[Call], None] | None = None
        self._link = WorkerLink(setup, self, self.code, self.scratch.path)
        self._watch: Watch | None = None
        self._handles: dict[str, Handle] = {}
        self._modules: dict[str, StudentModule] = {}
        self._members: dict[str, dict[str, Handle]] = {}  # of each module that the worker has imported
        self.key = ""

    # Workers and modules.

    def open(self, exercise: str, stand_ins: StandIns) -> None:
        """From now on each module is imported afresh."""
        if exercise != self.exercise:
            self._link.close_kept()
        self.exercise, self.code.stand_ins = exercise, stand_ins
        self.refused.forget_import()
        self._members.clear()
        if self._link.peer:
            self._link.peer.is_open = False

    def close_worker(self) -> None:
        self._link.close()
        self._members.clear()

    def close(self) -> None:
        self.close_worker()
        os.chdir(os.path.dirname(self.scratch.path))
        self.scratch.remove()

    @property
    def has_run(self) -> bool:
        """Whether there is a worker, which has then run some of this code."""
        return self._link.peer is not None

    @property
    def is_spent(self) -> bool:
        """Whether the worker, and every object in it, must be given up."""
        return self._link.peer is not None and self._link.peer.must_restart

    def spend(self) -> None:
        if self._link.peer:
            self._link.peer.must_restart = True

    def has_imported(self, name: str) -> bool:
        return name in self._members

    def module(self, name: str, *, again: bool = False) -> StudentModule:
        """Imports it unless that is done. With `again`, its statements run once more."""
        if name not in self._modules:
            self._modules[name] = StudentModule(name, self.member(f"{name}:", "module"))
        if again or name not in self._members:
            call = Call("load", "", (), {}, module=name)
            before = self.scratch.paths()
            try:
                listed = self._recorded(call, "import", (name, again), {})
            except Fault as fault:
                self.can_retry = not again and self.code.stray_lines.blame(fault)
                raise
            finally:
                self.code.stray_lines.end_import()
            self.calls.remove(call)
            pairs = [pair for pair in listed if [*map(type, pair)] == [str, str]] if type(listed) is tuple else []
            self._members[name] = {member: self.member(f"{name}:{member}", kind) for member, kind in pairs}
            self.scratch.keep(self.scratch.paths() - before)
        return self._modules[name]

    def member(self, id: str, kind: str = "") -> Any:
        module, _, name = id.partition(":")
        if id not in self._handles:
            self._handles[id] = Handle(self, id, kind[:100] or "function", name[:100])
        elif kind:
            object.__setattr__(self._handles[id], "handle_kind", kind[:100])
        return self._handles[id] if name or kind else self._modules[module]

    # One check.

    def begin(self, key: str, share: float = 1.0, *, may_start_worker: bool = True) -> None:
        """`key` names the check, and `share` is how much of the time limits it gets."""
        if self.is_spent:
            self.close_worker()
        self.key, self.calls, self.stopped, self.can_retry = key, [], None, False
        self._has_read_data = False
        self.printed.begin()
        self.changed_unshared.clear()
        self.access.refused = self.refused.in_check = ""
        if not self._link.peer and not may_start_worker:
            self.stopped = Fault("misuse", "could not be used after an earlier failure.")
        os.chdir(self.setup.folder or self.scratch.path)
        tempfile.tempdir = self.scratch.path
        for setting in self.setup.settings:
            setting.scratch = self.scratch.path
        self._watch = self.setup.watchdog.start(Watch(share, self.scratch, self.code.files))
        self._link.begin_check(key)
        Proxy.active = self
        self.guard.watch(self)

    def end(self) -> None:
        try:
            if not self.stopped:
                self._link.catch_up()
        except Fault:
            pass
        finally:
            self.setup.watchdog.stop()
            Proxy.active, self.guard.is_on = None, False
        watch, self._watch = self._watch, None
        assert watch
        self.time_used = watch.used
        self.has_hung |= watch.fault is not None and watch.fault.kind == "hang"
        if fault := watch.fault or ((excess := self.scratch.excess()) and Fault("crash", excess)):
            self.stop(fault)
        if fault:
            self._link.close_kept()
        if self._link.peer:
            self._link.peer.must_restart |= bool(fault) or self._link.peer.aliases.is_paused
            self.changes.take_over(self._link.peer.changes)

    def stop(self, reason: Fault | UndecidedError) -> BaseException:
        """The check ends with this, even if it catches it. Returns what to raise."""
        self.stopped = self.stopped or reason
        return self.stopped

    def cpu_seconds(self) -> float:
        return self._link.peer.process.cpu_seconds() if self._link.peer else 0.0

    def output(self, limit: int) -> str:
        return self.printed.text(self._link.peer.process if self._link.peer else None, limit)

    # Requests.

    def forward(self, handle: Handle, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        label, module = handle.handle_label, ""
        if operation in _ATTRIBUTE_OPERATIONS:
            if operation != "getattr" and self.stopped:
                return None  # a patch is being undone, and those after it must be too
            if handle.handle_kind == "module" and type(handle.handle_id) is str and not label:
                module, name = handle.handle_id[:-1], args[1]
                if (module, name) in self.absent and operation == "getattr":
                    return Handle(Absent(self, module, name), f"{module}:{name}", "absent", name)
                if name in (members := self._members.get(module, {})):
                    if operation == "getattr":
                        return members[name]
                    del members[name]
            label = f"{label.partition('.')[0]}.{args[1]}" if label else args[1]
        elif operation == "extend":
            advice = (
                "Put the subclass in a `provided` module, or give the student's class what it needs as an argument."
            )
            raise self.stop(UndecidedError(f"A check cannot extend {label}, which lives in another process. {advice}"))
        elif operation == "await":
            operation, args = "inspect", ("finish", *args)
        elif operation not in ("call", "inspect", "library") and handle.handle_kind not in _RUNNING_FUNCTIONS:
            label = f"{label.partition('.')[0]}.__{operation}__"
        if self.setup.data_beside_checks:
            args, kwargs = (*map(self._as_data, args),), {name: self._as_data(one) for name, one in kwargs.items()}
        call = Call(operation, label, snapshot(args), snapshot(kwargs) if kwargs else kwargs, module=module)
        if operation in ("eq", "ne"):
            self._before_comparing(call, args[0])
        return self._recorded(call, operation, args, kwargs)

    def ask(self, operation: str, label: str, /, *args: Any, classes: bool = False, **kwargs: Any) -> Any:
        """A request that no handle stands for. With `classes`, those of libraries come back as themselves."""
        call = Call(operation, label, snapshot(args), snapshot(kwargs))
        return self._recorded(call, operation, args, kwargs, wants_classes=classes)

    def ask_aside(self, question: str, *args: Any) -> Any:
        """For feedback, outside any check. None if it fails."""
        self.begin("")
        try:
            return self.ask("inspect", "", question, *args)
        except (Exception, Fault):
            return None
        finally:
            self.end()

    def run_script(self, args: tuple[str, ...], stdin: bytes) -> tuple[int, list[tuple[Stream, str]]]:
        """In a worker that is as good as new. Its exit code, and what it printed and read."""
        before = self._link, self._members
        self._link, self._members = self._link.for_script(f"{self.key} {len(self.calls)}"), {}
        call = Call("script", file_name(self.exercise), (self.exercise, args, stdin), {}, module=self.exercise)
        try:
            code = self._recorded(call, "script", call.args, {})
            assert self._link.peer
            dialogue = self.printed.take(self._link.peer.process)
            call.value = "".join(text for stream, text in dialogue if stream == "stdout")
            self.printed.of_script = "".join(text for _, text in dialogue).encode()
            is_as_new = not self.is_spent and is_stateless(self.code.sources[self.exercise] or "")
            before[0].keep(self._link) if is_as_new else self.close_worker()
            return code if type(code) is int else 1, dialogue
        except BaseException:
            self.printed.of_script = self._link.peer.process.output(MOST_CAPTURED) if self._link.peer else b""
            self.close_worker()
            raise
        finally:
            self._link, self._members = before

    def _as_data(self, value: Any) -> Any:
        """The path of a file beside the checks, which a worker cannot read, becomes that of its copy in `data`."""
        name = self.setup.data_beside_checks.get(str(value)) if type(value) is str or type(value) is _PATH else None
        return type(value)(os.path.join(self.scratch.path, name)) if name else value

    def _before_comparing(self, call: Call, first: Any) -> None:
        if hook := self.before_comparing:
            self.before_comparing = None
            try:
                hook(call)
            finally:
                self.before_comparing = hook
        trial = Call(call.operation, call.label, (first, _STRANGER), {})
        try:
            answer = self._recorded(trial, call.operation, trial.args, {})
        except Exception:
            answer = None
        if type(answer) is Handle or answer is (call.operation == "eq"):
            trial.error = Fault("misuse", "says that the object is equal to anything at all.")
            raise self.stop(trial.error)
        self.calls.pop()

    def _recorded(
        self, call: Call, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any], *, wants_classes: bool = False
    ) -> Any:
        if self.stopped or not self._watch:
            raise self.stopped or Fault("misuse", "was used outside a check.")
        self.calls.append(call)
        serving, self.guard.serving = self.guard.serving, 0
        try:
            return self._perform(call, operation, args, kwargs, wants_classes)
        except Fault as fault:
            call.error, call.frames = self.stop(fault), fault.frames
            raise call.error from None
        finally:
            self.guard.serving = serving
            self._has_read_data |= call.operation == "getattr" and type(call.value) is not Handle

    def _perform(
        self, call: Call, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any], wants_classes: bool
    ) -> Any:
        is_captured = self.printed.is_captured
        peer, scratch = self._link.ready(is_captured), self.scratch
        if scratch.written:
            scratch.hand_over()
        inputs = None
        if self.withheld and call.label in self.withheld:
            (args, kwargs), inputs = snapshot((args, kwargs)), scratch.read_inputs()
        peer.label, peer.wants_classes = call.label, wants_classes
        handles_seen, changes_seen = peer.handles_seen, peer.changes_seen
        call.callbacks = peer.callbacks = []
        if is_captured:
            peer.process.clear_output()
        reply = self._link.request(peer, operation, args, kwargs, call)
        call.has_objects = peer.handles_seen > handles_seen
        call.had_surroundings = (
            bool(scratch.inputs)
            or peer.settings.is_unusual
            # As by `board.grid[0][0] = 1`, which is no call.
            or (peer.aliases.has_edited and (self._has_read_data or call.operation == "getattr"))
            or any(type(one) in (str, _PATH) and str(one).startswith(scratch.path) for one in call.args)
        )
        if peer.injected_handles:
            call.injected_handles, peer.injected_handles = peer.injected_handles, []
        if is_captured and operation != "script":
            self.printed.echo(peer.process)
        if inputs is not None:
            scratch.restore_inputs(inputs)
        else:
            if peer.changes_seen > changes_seen and not identical((args, kwargs), (call.args, call.kwargs)):
                call.after = snapshot((args, kwargs))
            if scratch.inputs and scratch.changed_inputs():
                call.changed_later = True
        if self.stopped:
            raise self.stopped
        if reply.error is not None:
            call.error, call.frames = reply.error, reply.frames
            peer.must_restart |= isinstance(reply.error, MemoryError)
            call.injected_handles = [*call.injected_handles, *handles_in(contents(reply.error))]
            raise reply.error
        try:
            call.value = snapshot(reply.value)
        except RecursionError:
            raise Fault("misuse", "gave a value that contains itself.") from None
        return reply.value

    def hear(self, event: str, args: list[Any]) -> Any:
        """What the worker tells of its own accord."""
        assert self._link.peer
        match event, *args:
            case "endless", tuple(frames):
                self.setup.watchdog.look_sooner()
                frames = tuple(one for one in frames if [*map(type, one)] == [str, int, str])
                problem = "never ends: a loop comes round again, and nothing has changed that could stop it."
                raise Fault("hang", problem, tuple(one for one in frames if one[0] in self.code.files), is_proven=True)
            case "unshared", str(name) if name in self.setup.unshared:
                return self.changed_unshared.add(name)
            case "refused", str(action):
                return self.refused.note(action, is_importing=self._is_importing)
            case "refused path", str(path), bool(is_writing):
                return self.refused.note_path(path, is_writing=is_writing, is_importing=self._is_importing)
            case "chmod" | "utime", str(path), tuple(values), dict(named):
                return self.scratch.stamp(event, path, [*values, *named.values()], in_ns="ns" in named)
            case "changed", tuple(changes) if self._link.peer.generators and self.calls:
                args = [self._without_withheld(changes, self.calls[-1])]
            case _ if event in StudentCode.EVENTS:
                return self.code.hear(event, args)
        return self._link.peer.hear(event, args)

    @property
    def _is_importing(self) -> bool:
        return bool(self.calls) and self.calls[-1].operation == "load"

    def _without_withheld(self, changes: tuple[Any, ...], call: Call) -> tuple[Any, ...]:
        """A generator counts as an argument, since to seed it is to choose the check's next inputs."""
        assert self._link.peer
        others = tuple(change for change in changes if change[0] not in self._link.peer.generators)
        call.changed_later |= len(others) < len(changes) and call.operation != "library"
        if call.label not in self.withheld:
            return changes
        for name in {change[0] for change in changes}.intersection(self._link.peer.generators):
            if isinstance(generator := self._link.peer.settings.settings[name], GlobalGenerator):
                generator.move_on()
        return others


class Absent:
    """The owner of a name that the student's module lacks. A check that uses it fails, and no other does."""

    def __init__(self, proxy: Proxy, module: str, name: str) -> None:
        self.proxy, self.module, self.name = proxy, module, name

    def forward(self, handle: Handle, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if self.proxy.absent and operation in ("call", "getattr", "getitem"):
            return handle  # the checks are still being collected
        fault = Fault("absent", "is missing.")
        self.proxy.calls.append(Call("getattr", self.name, (), {}, self.module, error=fault))
        raise self.proxy.stop(fault)
