"""The trusted end of the conversation with one worker."""

import io
import sys
from collections.abc import Collection
from contextlib import nullcontext
from enum import Enum
from types import ModuleType, WrapperDescriptorType
from typing import Any, Protocol

from grader.remote.calls import MOST_CALLBACKS_KEPT, Callback, Fault, UndecidedError
from grader.remote.names import find, is_library, name_of
from grader.remote.peer import Peer
from grader.sandbox.access_policy import WORKER_OPERATIONS, AccessPolicy
from grader.sandbox.guard import Guard
from grader.sandbox.importer import REFERENCES
from grader.sandbox.likeness import abilities_of
from grader.sandbox.printed import PrintedText
from grader.sandbox.student_module import StudentModule, handle_of
from grader.sandbox.surroundings.generators import GlobalGenerator
from grader.sandbox.surroundings.messages import show_record, show_warning
from grader.sandbox.surroundings.process import GRAD_MODE
from grader.sandbox.surroundings.setting import Agreement
from grader.sandbox.worker_process import WorkerProcess
from grader.values.handles import OPERATIONS, Handle
from grader.values.table import Undo, handles_in, overwrite, snapshot

# `type(result)` may give the real class from these modules. Calling one of them does nothing outside Python.
_INERT_MODULES = "abc builtins collections collections.abc dataclasses enum functools itertools re types typing"
_BUFFERED_FILES = frozenset({io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom})


class Listener(Protocol):
    access: AccessPolicy
    guard: Guard
    printed: PrintedText
    provided: list[str]

    def forward(self, handle: Handle, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any: ...

    def hear(self, event: str, args: list[Any]) -> Any: ...

    def member(self, id: str) -> Any: ...

    def stop(self, reason: Fault | UndecidedError) -> BaseException: ...


class HostPeer(Peer):
    rejects_huge_values = True

    def __init__(
        self, process: WorkerProcess, owner: Listener, libraries: Collection[str], settings: Agreement
    ) -> None:
        super().__init__(process.channel, libraries)
        self.process, self.owner, self.settings = process, owner, settings
        self.must_restart = False  # it should not be given another check
        self.is_closed = self.is_open = False
        self.told: tuple[int, bool] | None = None  # its limit on output, and whether to pause its aliases
        self.wants_classes = False  # the check has asked for an object's class
        self.changes = Undo()  # of what the student has changed
        self.changes_seen = 0
        self.injected_handles: list[Handle] = []
        self.callbacks: list[Callback] = []  # the first few that the request in hand has made
        self.generators = [name for name, one in settings.settings.items() if isinstance(one, GlobalGenerator)]
        self._named: list[Any] = []
        self._files: list[Any] = []
        self._shown_as: dict[type, tuple[str, ...]] = {}

    def close(self) -> None:
        self.is_closed = True
        self.process.close()

    def forward(self, handle: Handle, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if self.is_closed or self.handles.get(handle.handle_id) is not handle:  # type: ignore[arg-type]
            raise Fault("misuse", "could not be used, because the object was lost in an earlier failure.")
        return self.owner.forward(handle, operation, args, kwargs)

    def perform(self, operation: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        owner = self.owner
        owner.printed.echo(self.process)
        if operation not in OPERATIONS and operation not in WORKER_OPERATIONS:
            return owner.hear(operation, args)
        if GRAD_MODE in kwargs:
            has_grad, torch = kwargs.pop(GRAD_MODE) is True, sys.modules.get("torch")
            with torch.set_grad_enabled(has_grad) if torch else nullcontext():
                return self.perform(operation, args, kwargs)
        is_kept = operation == "call" and len(self.callbacks) < MOST_CALLBACKS_KEPT
        question = (snapshot(args), snapshot(kwargs) if kwargs else {}) if is_kept else None
        if operation == "setattr":
            self.injected_handles += handles_in(args[2:])
        owner.guard.serving += 1
        try:
            value = owner.access.perform(operation, args, kwargs, self.export_ids)
        except Exception as error:
            self.callbacks += [(question[0], question[1], None, error)] if question else []
            raise
        finally:
            owner.guard.serving -= 1
            if self.generators and (changes := self.settings.changes(self.generators)):
                self.request("set", (changes,), {})
        if self._files or type(value) in _BUFFERED_FILES:
            self._flush_files(value)
        if question:
            self.callbacks.append((question[0], question[1], snapshot(value), None))
        return value

    def _flush_files(self, value: Any) -> None:
        """Those that a spy on `open` made. Python would flush one as it is dropped, but its handle keeps it."""
        self._files = [file for file in (*self._files, value) if type(file) in _BUFFERED_FILES and not file.closed]
        for file in self._files:
            file.flush()

    def hear(self, event: str, args: list[Any]) -> None:
        match event, *args:
            case ["restart"]:
                self.must_restart = True
            case "unanswered", str(kind):
                self.owner.access.refused = kind[:100]
            case ["lost track"]:
                self.lose_track()
            case "changed", tuple(changes):
                self.settings.accept(changes)
            case "warn", message, filename, line:
                show_warning(message, filename, line)
            case "log", str(logger), tuple(fields), tuple(values), error:
                show_record(logger, fields, values, error)
            case _:
                raise TypeError("no such request")

    def passes_on(self, error: BaseException) -> bool:
        return isinstance(error, Exception | SystemExit | KeyboardInterrupt)

    def change(self, target: Any, content: Any) -> None:
        self.changes_seen += 1
        try:
            self.changes.save(target)
            overwrite(target, content)
        except Exception:
            raise Fault("misuse", "changed an argument in a way that the check does not allow.") from None

    def change_shared(self, key: int, content: Any) -> None:
        if self.aliases.is_late:
            self.lose_track()
        self.injected_handles += handles_in(content)
        if source_call := self.aliases.source_calls.get(key):
            source_call.changed_later = True
        if key in self.aliases.received:  # it is the student's own, so it is not put back after the check
            overwrite(self.shared[key], content)
        else:
            super().change_shared(key, content)

    def lose_track(self) -> None:
        self.must_restart = True
        cause = "The check and the student's code both hold a value that changes, and is too large to keep in step."
        self.owner.stop(UndecidedError(f"{cause} Use a smaller one or fewer calls, or pass a copy."))

    def remember(self, description: Any, kind: type) -> None:
        """Not the reference's classes, which the student's would be taken for, nor orders to a test framework."""
        top = kind.__module__.partition(".")[0]
        if top != REFERENCES and top not in sys.stdlib_module_names and issubclass(kind, Exception | tuple):
            super().remember(description, kind)

    def refer_to_object(self, value: Any) -> tuple[Any, ...]:
        if type(value) is StudentModule:
            return "yours", handle_of(value).handle_id
        if name := name_of(value, self.libraries):
            self._named.append(value)
            return "name", len(self._named) - 1, *name
        kind = object if issubclass(type(value), type | ModuleType) else value.__class__
        if kind not in self._shown_as:
            names = (name for base in kind.__mro__ if (name := name_of(base, self.libraries)))
            shared = (name for name in names if name[0] not in ("builtins", "unittest.mock", "torch._C"))
            self._shown_as[kind] = next(shared, ())
        return *super().refer_to_object(value), abilities_of(value), *self._shown_as[kind]

    def resolve_object(self, word: str, *details: Any) -> Any:
        match word, *details:
            case "member", str(id):
                self.handles_seen += 1
                return self.owner.member(id)
            case "yours by name", int(number):
                return self._named[number]
            case "object", _, _, str(module), str(path) if is_library(module, self.libraries):
                if self._is_inert(found := find(module, path), module):
                    return found
        return super().resolve_object(word, *details)

    def _is_inert(self, found: Any, module: str) -> bool:
        """Whether the worker may name it. A function would run here, with all of this process's rights."""
        top = module.partition(".")[0]
        if isinstance(found, Enum) or (isinstance(found, type) and module in self.owner.provided):
            return True
        is_safe = module in _INERT_MODULES.split() or top not in sys.stdlib_module_names
        return self.wants_classes and is_safe and isinstance(found, type | WrapperDescriptorType)
