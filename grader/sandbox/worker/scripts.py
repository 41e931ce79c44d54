"""Run a student's file as `python FILE ARGS` would. Afterwards the worker is fit only for a stateless script."""

import atexit
import gc
import io
import os
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from types import ModuleType
from typing import Any, NoReturn

from grader.sandbox.importer import PACKAGE, file_name
from grader.sandbox.worker import output
from grader.sandbox.worker.bans import ForbiddenError
from grader.sandbox.worker.loader import Loader, forget_compiled
from grader.sandbox.worker.output import Output


class _EchoedInput(io.TextIOWrapper):
    """Copies what is read to the output's file, as a terminal would show it."""

    def read(self, size: int | None = -1, /) -> str:
        return _echo(super().read(size))

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        return _echo(super().readline(size))


def _echo(text: str) -> str:
    Output("stdin").write(text.encode(errors="replace"))
    return text


def _exit(code: int) -> NoReturn:
    raise SystemExit(code)


def run_script(
    loader: Loader, frames: Callable[[BaseException], Any], name: str, args: Sequence[str], stdin: bytes
) -> int:
    """The exit code."""
    if loader.is_strict:  # an earlier run may have closed or changed the streams
        output.prepare(Output.limit)
    with tempfile.TemporaryFile() as file:  # a real one, for a program that opens descriptor 0
        file.write(stdin)
        file.seek(0)
        os.dup2(file.fileno(), 0)
    # Under both names, as in Python, so that a script can wrap its buffer again without closing it.
    vars(sys)["__stdin__"] = sys.stdin = _EchoedInput(open(0, "rb", closefd=False), "utf-8")  # noqa: SIM115
    sys.argv = [file_name(name), *args]
    sys.modules["os"]._exit = _exit  # type: ignore[attr-defined]
    sys.modules["__main__"] = ModuleType("__main__")
    sys.modules["__main__"].__package__ = f"{PACKAGE}.{name}".rpartition(".")[0]
    loader.is_strict = True
    forget_compiled()  # so that each run shows the compiler's warnings
    atexit._clear()
    code = 0
    try:
        loader.run(vars(sys.modules["__main__"]), name)
    except SystemExit as ending:
        if ending.code is not None and not isinstance(ending.code, int):
            print(ending.code, file=sys.stderr)
        code = ending.code & 0xFF if isinstance(ending.code, int) else int(ending.code is not None)
    except BaseException as error:
        if (
            isinstance(error, NotImplementedError | ForbiddenError)
            or not frames(error)
            or isinstance(error, SyntaxError)
        ):
            raise  # not written, not handed in, or not Python: no check should take that for the program's answer
        stack = traceback.StackSummary.from_list(
            [(file, line, name, None) for file, line, name in frames(error)]
        ).format()
        lines = ["Traceback (most recent call last):\n", *stack, *traceback.format_exception_only(error)]
        sys.stderr.write("".join(lines))
        code = 1
    _shut_down()
    return code


def _shut_down() -> None:
    for thread in threading.enumerate():
        if thread is not threading.current_thread() and not thread.daemon and "ThreadPool" not in thread.name:
            thread.join()
    atexit._run_exitfuncs()
    _flush_files()
    sys.modules["__main__"] = ModuleType("__main__")
    if gc.collect():  # which runs each `__del__`, as Python does last of all
        _flush_files()


def _flush_files() -> None:
    for value in gc.get_objects():  # only those made since the fork, as the rest are frozen
        if issubclass(type(value), io.TextIOWrapper | io.BufferedWriter | io.BufferedRandom):
            with suppress(Exception):
                value.flush()  # Python does, for a file that is never closed
