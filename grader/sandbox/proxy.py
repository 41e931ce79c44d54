"""One student's code as a check sees it: modules whose every use is a recorded request to a worker."""

import hashlib
import os
import re
import tempfile
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, ClassVar

from grader.remote.calls import Call, Fault, UndecidedError
from grader.remote.channel import ChannelClosedError, GarbledError
from grader.remote.exceptions import contents
from grader.remote.peer import Reply
from grader.sandbox.host_peer import HostPeer
from grader.sandbox.importer import file_name
from grader.sandbox.printed import PrintedText
from grader.sandbox.proxy_setup import ProxySetup
from grader.sandbox.refused import Refused
from grader.sandbox.student_code import StandIns, StudentCode
from grader.sandbox.student_module import StudentModule
from grader.sandbox.surroundings.provided import ProvidedState
from grader.sandbox.surroundings.setting import Agreement
from grader.sandbox.watchdog import Watch
from grader.sandbox.worker.output import MOST_CAPTURED, Stream
from grader.values.handles import Handle
from grader.values.table import Undo, UnsendableError, handles_in, identical, snapshot

_ATTRIBUTE_OPERATIONS = frozenset({"getattr", "setattr", "delattr"})
_RUNNING_FUNCTIONS = ("generator", "_GeneratorContextManager", "coroutine")  # what these do is their function's doing
_STRANGER = frozenset({"equal to nothing that a student makes"})
_PATH = type(Path())
_MAY_DRIFT = re.compile("rand|uuid|secrets|chdir")  # code without these needs no fresh seed or folder for each check
_MOST_ALIAS_WORK = 20_000_000  # list entries looked at in one check: about half a second


class Proxy:
    """Starts a worker when one is needed, and another after a crash. Use it between `begin` and `end`."""

    active: ClassVar["Proxy | None"] = None

    def __init__(self, code: Mapping[str, str | None], setup: ProxySetup, *, is_trusted: bool = False) -> None:
        """None in `code` is an exercise that was not handed in."""
        self.setup, self.is_trusted = setup, is_trusted
        self.access, self.guard = setup.access, setup.guard
        self.provided = [name for name in setup.provided if "__" not in name]
        self.scratch = setup.new_scratch()
        self.code = StudentCode({**code, **setup.provided}, self.scratch, self.stop)
        self.exercise = ""
        self.has_run = False  # whether the present worker has run any of this code
        self.has_hung = False  # in any worker
        self.absent: Collection[tuple[str, str]] = ()  # missing names that give a handle, which fails when used
        # These are about the latest check.
        self.calls: list[Call] = []
        self.printed = PrintedText(self.stop)
        self.changed_unshared: set[str] = set()
        self.refused = Refused(self.access.course, is_trusted=is_trusted)
        self.changes = Undo()  # of what the student's code changed
        self.stopped: Fault | UndecidedError | None = None
        self.time_used = 0.0  # as a share of the limits
        self.can_retry = False  # a statement that hung or crashed will be skipped from now on
        self.withheld: Collection[str] = ()  # functions whose changes to arguments and input files are not kept
        self.before_comparing: Callable[[Call], None] | None = None
        source = "\n".join(filter(None, self.code.sources.values()))
        self._may_drift = setup.has_packages or bool(_MAY_DRIFT.search(source))
        self._settings = [one for one in setup.settings if one.matters_for(source, has_packages=setup.has_packages)]
        self._peer: HostPeer | None = None
        self._watch: Watch | None = None
        self._handles: dict[str, Handle] = {}
        self._modules: dict[str, StudentModule] = {}
        self._members: dict[str, dict[str, Handle]] = {}  # of each module that the worker has imported
        self._seed: int | None = None
        self.key = ""

    # Workers and modules.

    def open(self, exercise: str, stand_ins: StandIns) -> None:
        """From now on each module is imported afresh."""
        self.exercise, self.code.stand_ins = exercise, stand_ins
        self.refused.in_import = ""
        self._members.clear()
        if self._peer:
            self._peer.is_open = False

    def close_worker(self) -> None:
        if self._peer:
            self.setup.watchdog.remove(self._peer.process)
            self._peer.close()
        self._peer, self.has_run = None, False
        self._members.clear()

    def close(self) -> None:
        self.close_worker()
        os.chdir(os.path.dirname(self.scratch.path))
        self.scratch.remove()

    @property
    def is_spent(self) -> bool:
        """Whether the worker, and every object in it, must be given up."""
        return self._peer is not None and self._peer.must_restart

    def spend(self) -> None:
        if self._peer:
            self._peer.must_restart = True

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
        self.printed.begin()
        self.changed_unshared.clear()
        self.access.refused = self.refused.in_check = ""
        if not self._peer and not may_start_worker:
            self.stopped = Fault("misuse", "could not be used after an earlier failure.")
        self._seed = self._seed_for(key) if self._may_drift else None
        os.chdir(self.setup.folder or self.scratch.path)
        tempfile.tempdir = self.scratch.path
        for setting in self.setup.settings:
            setting.scratch = self.scratch.path
        self._watch = self.setup.watchdog.start(Watch(share, self.scratch, self.code.files))
        if self._peer:
            self._peer.process.clear_output()
            self._peer.aliases.work = 0
            self.setup.watchdog.add(self._peer.process)
        Proxy.active = self
        self.guard.watch(self)

    def end(self) -> None:
        try:
            if self._peer and self._peer.aliases.is_paused and not self.stopped:
                self._catch_up(self._peer)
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
        if self._peer:
            self._peer.must_restart |= bool(fault) or self._peer.aliases.is_paused
            self.changes.take_over(self._peer.changes)

    def stop(self, reason: Fault | UndecidedError) -> BaseException:
        """The check ends with this, even if it catches it. Returns what to raise."""
        self.stopped = self.stopped or reason
        return self.stopped

    def cpu_seconds(self) -> float:
        return self._peer.process.cpu_seconds() if self._peer else 0.0

    def output(self, limit: int) -> str:
        return self.printed.text(self._peer.process if self._peer else None, limit)

    def _seed_for(self, key: str) -> int:
        # One way from the checks' seed, which the worker must not be able to work out.
        return int.from_bytes(hashlib.sha256(f"worker {self.setup.seed} {key}".encode()).digest()[:4], "little")

    def _catch_up(self, peer: HostPeer) -> None:
        """Shared values were too large to follow. That did not matter if none has changed."""
        peer.aliases.is_paused, peer.aliases.is_late, peer.aliases.work = False, True, 0
        held = [*peer.aliases.values.values()]  # the check has ended, and would release them before the worker looked
        if peer.aliases.has_changed():
            peer.lose_track()
        else:
            self._ready_peer()
        held.clear()
        peer.aliases.is_late = False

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
        """In a worker of its own. Its exit code, and what it printed and read."""
        before = self._peer, self._members, self.has_run, self._seed
        self._peer, self._members, self._seed = None, {}, self._seed_for(f"{self.key} {len(self.calls)}")
        call = Call("script", file_name(self.exercise), (self.exercise, args, stdin), {}, module=self.exercise)
        try:
            code = self._recorded(call, "script", call.args, {})
            assert self._peer
            dialogue = self.printed.take(self._peer.process)
            call.value = "".join(text for stream, text in dialogue if stream == "stdout")
            self.printed.of_script = "".join(text for _, text in dialogue).encode()
            return code if type(code) is int else 1, dialogue
        except BaseException:
            self.printed.of_script = self._peer.process.output(MOST_CAPTURED) if self._peer else b""
            raise
        finally:
            self.close_worker()
            self._peer, self._members, self.has_run, self._seed = before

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

    def _perform(
        self, call: Call, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any], wants_classes: bool
    ) -> Any:
        is_captured = self.printed.is_captured
        peer, scratch = self._ready_peer(is_captured, is_script=operation == "script"), self.scratch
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
        reply = self._request(peer, operation, args, kwargs, call)
        call.has_objects = peer.handles_seen > handles_seen
        call.had_surroundings = bool(scratch.inputs) or peer.settings.is_unusual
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

    def _ready_peer(self, is_captured: bool = False, *, is_script: bool = False) -> HostPeer:
        """With a worker that knows the modules, and has the surroundings as the check has them now."""
        peer, setup = self._peer, self.setup
        if not peer:
            with setup.watchdog.paused():
                process = setup.start_worker(self.scratch.path)
            # A script shows its own warnings and log records, as it would in a terminal.
            settings = Agreement(setting for setting in self._settings if setting.steers_code or not is_script)
            peer = self._peer = HostPeer(process, self, {*setup.libraries, *self.provided}, settings)
            setup.watchdog.add(process)
        if not peer.is_open:
            peer.aliases.clear()
            peer.forget_objects()
            peer.is_open = self.has_run = True
            provided = (*self.provided,), ProvidedState.names
            classes = tuple((name, (*found,)) for name, found in setup.object_classes.items())
            followed = (*peer.settings.settings,), setup.unshared
            self._request(peer, "open", ((*self.code.sources,), provided, classes, *followed), {})
        if self._seed is not None:
            seed, self._seed = self._seed, None
            self._request(peer, "begin", (seed,), {})
            peer.settings.values.update(dict.fromkeys(peer.generators))
        limit = MOST_CAPTURED if is_captured or is_script else setup.watchdog.limits.output_kb << 10
        told = limit, peer.aliases.work > _MOST_ALIAS_WORK
        if (changes := peer.settings.changes()) or told != peer.told:
            if told[1] and not peer.aliases.is_paused:
                peer.send_news()
            peer.told, peer.aliases.is_paused = told, told[1]
            if error := self._request(peer, "arrange", (changes, *told), {}).error:
                raise self.stop(
                    UndecidedError(f"What the check has set or patched cannot be set for the student's code: {error}.")
                )
        return peer

    def _request(
        self, peer: HostPeer, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any], call: Call | None = None
    ) -> Reply:
        try:
            return peer.request(operation, args, kwargs, call)
        except UnsendableError as error:
            peer.must_restart = True
            raise Fault("misuse", f"gave a value that {error}.") from None
        except (ChannelClosedError, GarbledError) as error:
            peer.must_restart = True
            raise self.setup.watchdog.verdict() or peer.process.crash(error, self.code.files) from None
        except BaseException:
            peer.must_restart = True  # the worker is still waiting for an answer
            raise

    def hear(self, event: str, args: list[Any]) -> Any:
        """What the worker tells of its own accord."""
        assert self._peer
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
            case "changed", tuple(changes) if self._peer.generators and self.calls:
                args = [self._without_withheld(changes, self.calls[-1])]
            case _ if event in StudentCode.EVENTS:
                return self.code.hear(event, args)
        return self._peer.hear(event, args)

    @property
    def _is_importing(self) -> bool:
        return bool(self.calls) and self.calls[-1].operation == "load"

    def _without_withheld(self, changes: tuple[Any, ...], call: Call) -> tuple[Any, ...]:
        """A generator counts as an argument, since to seed it is to choose the check's next inputs."""
        assert self._peer
        others = tuple(change for change in changes if change[0] not in self._peer.generators)
        call.changed_later |= len(others) < len(changes) and call.operation != "library"
        return others if call.label in self.withheld else changes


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
