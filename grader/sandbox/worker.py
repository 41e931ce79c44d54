"""The untrusted side: the only process in which a student's code runs. Nothing that it says is believed."""

import _thread
import faulthandler
import gc
import io
import os
import random
import signal
import site
import sys
import traceback
from collections.abc import Collection
from contextlib import suppress
from importlib import import_module
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from grader.remote.channel import Channel
from grader.remote.handles import OPERATIONS, Handle
from grader.remote.peer import Frame, Peer
from grader.sandbox.importer import PACKAGE, Importer, file_name

# Each asks a worker to write down where it is. The first waits for Python's next step. The second works inside compiled
# code too, but can crash a worker that is half way into a call.
STACK_SIGNALS: list[int] = [getattr(signal, name) for name in ("SIGUSR2", "SIGUSR1") if hasattr(signal, name)]
_stack_files: list[int] = []
# Around each write to stderr, which shares a file with stdout to keep their order.
ERROR_START, ERROR_END = "\x0e", "\x0f"


class Output(io.RawIOBase):
    """Printing goes to a file that the trusted side empties before each check. What does not fit is dropped."""

    def __init__(self, limit: int, form: str) -> None:
        self.limit, self.form = limit, form.encode()

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        with suppress(OSError):
            if (room := self.limit - os.lseek(1, 0, os.SEEK_END)) > 0:
                os.write(1, self.form % data[:room])
        return len(data)


class Refusal:
    """Follows the Importer, to say exactly why any other module cannot be had."""

    def __init__(self, importer: Importer, offered: str) -> None:
        self.importer, self.offered = importer, offered

    def find_spec(self, name: str, path: Any, target: Any = None) -> None:
        if path is None and not self.importer.is_foreign(name):
            raise ModuleNotFoundError(
                f"No module named {name!r}. It is not among the files handed in, and this course allows only "
                f"the standard library and {self.offered}. Remove the import, or hand in the file if it is yours.",
                name=name,
            )


class Worker(Peer):
    def __init__(self, channel: Channel, packages: Collection[str], offered: str) -> None:
        super().__init__(channel)
        self.importer = Importer((), lambda name: self.forward(None, "source", (name,), {}), packages)
        self.module = ModuleType(PACKAGE)
        self.members: dict[str, Any] = {}
        self.threads = 0
        self.turn = _thread.RLock()  # a student's threads may share one callback
        sys.meta_path[:0] = [self.importer, Refusal(self.importer, offered)]

    def forward(self, handle: Handle | None, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        with self.turn:
            reply = self.request(operation, args, kwargs)
        if reply.error is not None:
            raise reply.error
        return reply.value

    def own(self, id: Any) -> Any:
        if type(id) is int:
            return self.exports[id]
        return self.members[id] if id else self.module

    def perform(self, operation: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        if operation == "load":
            return self.load(*args)
        if operation == "uses":
            return {name: sorted(_reachable(name, vars(self.module))) for name in args}
        try:
            return OPERATIONS[operation](*args, **kwargs)
        finally:
            if _thread._count() > self.threads:
                self.threads = _thread._count()
                self.forward(None, "close_worker", (), {})

    def load(self, exercise: str, modules: tuple[str, ...], seed: int) -> tuple[str, ...]:
        """Import an exercise afresh, and name its functions and classes."""
        self.importer.reset(modules)
        self.forget_objects()
        random.seed(seed)
        np.random.seed(seed)
        self.module = import_module(f"{PACKAGE}.{exercise}")
        self.threads = _thread._count()
        self.members = {
            name: value
            for name, value in vars(self.module).items()
            if callable(value) and not (isinstance(value, type) and issubclass(value, BaseException))
        }
        return tuple(self.members)

    def frames(self, error: BaseException) -> tuple[Frame, ...]:
        files = {file_name(name) for name in self.importer.names}
        frames = [
            (frame.f_code.co_filename, line or 0, frame.f_code.co_name)
            for frame, line in traceback.walk_tb(error.__traceback__)
        ]
        if isinstance(error, SyntaxError) and error.filename:
            frames.append((error.filename, error.lineno or 0, "<module>"))
        return tuple(frame for frame in frames if frame[0] in files)[-100:]


def _reachable(name: str, namespace: dict[str, Any]) -> set[str]:
    """The module's own names that `name` may use, directly or through others."""
    found: set[str] = set()
    pending = [namespace.get(name)]
    while pending:
        value = pending.pop()
        if isinstance(value, CodeType):
            fresh = (namespace.keys() & value.co_names) - found
            found |= fresh
            pending += [*(namespace[other] for other in fresh), *value.co_consts]
        elif isinstance(value, FunctionType) and value.__globals__ is namespace:
            pending.append(value.__code__)
        elif isinstance(value, type) and value.__module__ == namespace["__name__"]:
            pending += [member for member in vars(value).values() if not isinstance(member, type)]
        elif callable(value) and hasattr(value, "__wrapped__"):
            pending.append(value.__wrapped__)
    return found


def prepare_interpreter(output_limit: int) -> None:
    """What every worker needs. Where workers are forked, this is done once, in their parent."""
    site.setquit()
    if STACK_SIGNALS:
        signal.signal(STACK_SIGNALS[0], lambda *_: faulthandler.dump_traceback(_stack_files[0], all_threads=False))
    sys.argv[:] = [""]
    sys.setswitchinterval(0.0005)  # a thread left spinning then slows each call by little
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(Output(output_limit, form), "utf-8", "backslashreplace", write_through=True)  # type: ignore[type-var]
        for form in ("%b", f"{ERROR_START}%b{ERROR_END}")
    )


def serve(worker: Worker, output: int, stack: int) -> None:
    gc.enable()
    os.dup2(output, 1)
    os.dup2(output, 2)
    faulthandler.enable(stack, all_threads=False)
    if STACK_SIGNALS:
        _stack_files.append(stack)
        faulthandler.register(STACK_SIGNALS[1], stack, all_threads=False)
    worker.converse(0, [])
