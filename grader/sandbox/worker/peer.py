"""The worker's end of the conversation: what it does when asked."""

import _thread
import faulthandler
import gc
import os
import signal
import sys
import tempfile
import traceback
from collections.abc import Collection
from importlib import import_module
from types import FrameType, ModuleType
from typing import Any

from grader.remote.channel import Channel
from grader.remote.names import find, is_library, name_of
from grader.remote.peer import Frame, Peer
from grader.sandbox import randomness
from grader.sandbox.awaiting import result_of
from grader.sandbox.backends import host
from grader.sandbox.importer import PACKAGE, file_name
from grader.sandbox.likeness import handle_type, unanswered
from grader.sandbox.surroundings import unshared
from grader.sandbox.surroundings.generators import GlobalGenerator
from grader.sandbox.surroundings.process import GRAD_MODE, Folder
from grader.sandbox.surroundings.provided import ProvidedState
from grader.sandbox.surroundings.setting import Agreement
from grader.sandbox.surroundings.table import SETTINGS
from grader.sandbox.worker import bans, examples, inspecting, repair_search
from grader.sandbox.worker.endless import LoopProver, lasting_stack
from grader.sandbox.worker.loader import Loader
from grader.sandbox.worker.output import MOST_CAPTURED, Output
from grader.sandbox.worker.refusals import REFUSALS, UNSENDABLE
from grader.sandbox.worker.scripts import run_script
from grader.values.handles import OPERATIONS, Handle
from grader.values.table import UnsendableError


class Worker(Peer):
    sends_callbacks = True

    def __init__(self, channel: Channel, packages: Collection[str], scratch: str) -> None:
        super().__init__(channel, packages)
        self.packages, self.scratch = packages, scratch
        self.loader = Loader(packages, scratch, self.tell)
        self.members: dict[str, Any] = {}  # by handle id: the modules, and their functions and classes
        self.member_ids: dict[int, str] = {}
        self.came_by_name: dict[int, tuple[int, Any]] = {}  # by id(): its number on the other side, and itself
        self.object_classes: dict[str, Collection[str]] = {}
        self.settings = Agreement(())
        self.two_way = Agreement(())
        self.generators: Collection[str] = ()  # those of `two_way` that a callback may use too
        self.unshared: Collection[str] = ()
        self.threads = 0
        self.turn = _thread.RLock()  # a student's threads may share one callback

    def serve(self, output: int, stack: int) -> None:
        gc.enable()
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.chdir(self.scratch)
        tempfile.tempdir = os.environ["HOME"] = os.environ["USERPROFILE"] = os.environ["TMPDIR"] = self.scratch
        REFUSALS.tell, REFUSALS.own_files, REFUSALS.scratch = self.tell, self._files, self.scratch
        bans.install(
            lambda number: self.tell("forbidden", number, bool(self.loader.depth) and not self.loader.is_strict)
        )
        faulthandler.enable(stack, all_threads=False)
        if host.stack_signals:
            prover = LoopProver(self._files, self._report_endless)

            def show_stack(number: int, frame: FrameType | None) -> None:
                try:
                    os.write(stack, lasting_stack(frame, self._files()).encode(errors="replace"))
                    prover.watch(frame)
                except (RecursionError, MemoryError):  # the student's code has left no room for either
                    faulthandler.dump_traceback(stack, all_threads=False)

            signal.signal(host.stack_signals[0], show_stack)
            faulthandler.register(host.stack_signals[1], stack, all_threads=False)
        self.channel.send(b"")
        self.converse(0, [])

    # Speaking to the other side.

    def tell(self, event: str, *args: Any) -> Any:
        return self.forward(None, event, args, {})

    def forward(self, handle: Handle | None, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if operation == "extend":
            raise TypeError("a class from the check cannot be extended")
        if operation == "call" and (torch := sys.modules.get("torch")):
            kwargs = {**kwargs, GRAD_MODE: torch.is_grad_enabled()}
        with self.turn:
            if Output.diverted:
                Output.gather()
            if self.generators and handle is not None and (changes := self.two_way.changes(self.generators)):
                self.request("changed", (changes,), {})
            try:
                reply = self.request(operation, args, kwargs)
            except UnsendableError as error:
                self.request("refused", (UNSENDABLE.format(error),), {})
                raise
        if reply.error is not None:
            raise reply.error
        return reply.value

    def lose_track(self) -> None:
        self.aliases.is_paused = True
        self.tell("lost track")

    def _report_endless(self, frame: FrameType) -> None:
        self.tell("endless", self._own_frames(reversed([*traceback.walk_stack(frame)])))

    def frames(self, error: BaseException) -> tuple[Frame, ...]:
        REFUSALS.look_at(error)
        frames = self._own_frames(traceback.walk_tb(error.__traceback__))
        if isinstance(error, SyntaxError) and error.filename in self._files():
            return *frames, (error.filename or "", error.lineno or 0, "<module>")
        return frames

    def _own_frames(self, stack: Any) -> tuple[Frame, ...]:
        files = self._files()
        frames = [(frame.f_code.co_filename, line or 0, frame.f_code.co_name) for frame, line in stack]
        return tuple(frame for frame in frames if frame[0] in files)[-100:]

    def _files(self) -> set[str]:
        return {file_name(name) for name in self.loader.names}

    # How objects cross.

    def own(self, id: Any) -> Any:
        if type(id) is int:
            return self.exports[id]
        if id not in self.members:  # a handle from before the modules were loaded afresh
            self.do_import(id.partition(":")[0], False)
        return self.members.get(id)

    def refer_to_object(self, value: Any) -> tuple[Any, ...]:
        if id(value) in self.came_by_name:
            return "yours by name", self.came_by_name[id(value)][0]
        if name := name_of(value, self.libraries):
            return "object", self.export(value), type(value).__name__, *name
        if id(value) in self.member_ids:
            return "member", self.member_ids[id(value)]
        return super().refer_to_object(value)

    def origin_of(self, error: BaseException) -> Any:
        return None if is_library(type(error).__module__, self.libraries) else self.export(error)

    def resolve_object(self, word: str, *details: Any) -> Any:
        if word == "yours":
            return self.own(*details)
        if word == "name":
            found = _imported(*details[1:])
            self.came_by_name[id(found)] = details[0], found
            return found
        number, kind, abilities, *class_name = details
        handle = self.handle(number, kind, _imported(*class_name) if class_name else None, handle_type(kind, abilities))
        return result_of(handle) if kind == "coroutine" else handle  # asyncio accepts only a real one

    # The requests.

    def perform(self, operation: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        before = (
            unshared.values_of(self.unshared, self._answering) if self.unshared and operation in OPERATIONS else None
        )
        try:
            return (OPERATIONS.get(operation) or getattr(self, f"do_{operation}"))(*args, **kwargs)
        finally:
            for name, value in unshared.values_of(before, self._answering).items() if before else ():
                if before and value != before[name]:
                    self.tell("unshared", name)
            if Output.diverted:
                Output.gather()
            if unanswered:
                self.tell("unanswered", unanswered.pop())
                unanswered.clear()
            if self.two_way.settings and (changes := self.two_way.changes()):
                self.tell("changed", changes)
            if _thread._count() > self.threads:
                self.threads = _thread._count()
                if operation != "import":
                    self.tell("restart")

    def do_open(self, modules: Any, provided: Any, object_classes: Any, settings: Any, watched: Any) -> None:
        """Forget the student's modules, so that each is imported afresh."""
        self.loader.reset(modules)
        self.libraries = {*self.packages, *provided[0]}
        ProvidedState.names = provided[1]
        self.object_classes, self.unshared = dict(object_classes), watched
        self.aliases.clear()
        self.forget_objects()
        for table in (self.members, self.member_ids, self.came_by_name, self.object_types):
            table.clear()
        if not self.settings.settings:
            self.settings = Agreement(SETTINGS[name](self.scratch, self.tell) for name in settings)
            self.two_way = Agreement(setting for setting in self.settings.settings.values() if setting.is_two_way)
            self.generators = [name for name in settings if issubclass(SETTINGS[name], GlobalGenerator)]
            self.two_way.changes(self.generators)

    def do_begin(self, seed: int) -> None:
        randomness.reseed(seed)
        os.chdir(self.scratch)
        self.two_way.changes([*self.generators, Folder.name])  # the check's process sends its own next
        inspecting.forget_pictures()

    def do_arrange(self, changes: Any, output_limit: int, is_paused: bool) -> None:
        Output.limit, self.aliases.is_paused = output_limit, is_paused
        Output.divert((1, 2) if output_limit == MOST_CAPTURED else (), self.scratch)
        self.do_set(changes)
        self.two_way.changes()

    def do_set(self, changes: Any) -> None:
        for name, value in changes:
            self.settings.settings[name].write(value)
        self.two_way.changes([name for name, _ in changes])

    def do_import(self, name: str, again: bool) -> tuple[tuple[str, str], ...]:
        """Its functions and classes, each with the name of its type."""
        module = import_module(f"{PACKAGE}.{name}")
        if again:
            self._run_strictly(vars(module), name)
        inspecting.note_demo_figures()
        self.members[f"{name}:"], self.member_ids[id(module)] = module, f"{name}:"
        listed = []
        for member, value in [*vars(module).items()]:
            is_class = issubclass(type(value), type)
            if callable(value) and not (is_class and issubclass(value, BaseException)):
                self.members[f"{name}:{member}"] = value
                self.member_ids.setdefault(id(value), f"{name}:{member}")
                listed.append((member, type(value).__name__))
                if is_class and not is_library(value.__module__, self.packages):
                    wanted = self.object_classes.get(name)
                    if inspecting.stays_an_object(value) if wanted is None else member in wanted:
                        self.object_types.add(value)
        return tuple(listed)

    def do_main(self, name: str, run_name: str) -> dict[str, Any]:
        module = ModuleType(run_name)
        module.__package__ = f"{PACKAGE}.{name}".rpartition(".")[0]
        self._run_strictly(vars(module), name)
        return {name: value for name, value in vars(module).items() if not name.startswith("__")}

    def _run_strictly(self, namespace: dict[str, Any], name: str) -> None:
        was_strict, self.loader.is_strict = self.loader.is_strict, True
        try:
            self.loader.run(namespace, name)
        finally:
            self.loader.is_strict = was_strict

    def do_script(self, name: str, args: tuple[str, ...], stdin: bytes) -> int:
        Output.divert((2,), self.scratch)
        return run_script(self.loader, self.frames, name, args, stdin)

    def do_library(self, name: tuple[str, str], /, *args: Any, **kwargs: Any) -> Any:
        function = _imported(*name)
        return function(*args, **kwargs)

    def do_inspect(self, question: str, /, *args: Any) -> Any:
        home = next(module for module in (inspecting, examples, repair_search) if hasattr(module, question))
        return getattr(home, question)(*args)


def _imported(module: str, path: str) -> Any:
    try:
        import_module(module)
    except Exception:
        return None
    return find(module, path) if module in sys.modules else None
