"""Runs an example under pdb, in a process of its own, stopping where the learner's code begins."""

import __future__

import ast
import bdb
import os
import pdb
import sys
import traceback
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

import msgspec

from grader.sandbox.importer import PACKAGE, Importer, file_name, remember_source


class OwnModules(Importer):
    """As in a grade, a top-level statement that fails or waits for input is skipped."""

    def __init__(self, code: Mapping[str, str]) -> None:
        super().__init__(code, ("numpy",), PACKAGE)
        self.code = code

    def execute(self, module: ModuleType, name: str) -> None:
        file = module.__file__ = str(Path.cwd() / file_name(name))
        remember_source(file, self.code[name])
        flags = 0
        for node in ast.parse(self.code[name]).body:
            with suppress(Exception, SystemExit):
                code = compile(ast.Module([node], []), file, "exec", flags, dont_inherit=True)
                flags |= code.co_flags & __future__.annotations.compiler_flag
                exec(code, vars(module))


class Debugger(pdb.Pdb):
    """Never stops in the example itself, or in a library."""

    files: frozenset[str] = frozenset()

    def stop_here(self, frame: FrameType) -> bool:
        return self.canonic(frame.f_code.co_filename) in self.files and super().stop_here(frame)

    def user_call(self, frame: FrameType, argument_list: Any) -> None:
        """The first line is a better place to stop than the `def`."""


def main(job: str, folder: str) -> None:
    code, exercise, example, runs_script = msgspec.msgpack.decode(Path(job).read_bytes())
    os.chdir(folder)
    debugger = Debugger(stdin=sys.stdin, stdout=sys.stdout)
    debugger.use_rawinput = not runs_script  # a script's example gives it other input
    debugger.files = frozenset(debugger.canonic(file_name(name)) for name in code)
    sys.meta_path.insert(0, OwnModules(code))
    namespace: dict[str, Any] = {}
    if not runs_script:
        with Path(os.devnull).open("r+") as nothing:
            before, sys.stdin, sys.stdout = (sys.stdin, sys.stdout), nothing, nothing
            namespace = dict(vars(import_module(f"{PACKAGE}.{exercise}")))
            sys.stdin, sys.stdout = before
    try:
        debugger.run(compile(example, "<example>", "exec"), namespace)
    except (bdb.BdbQuit, KeyboardInterrupt):
        pass
    except Exception as error:
        print(*traceback.format_exception_only(error), end="")


if __name__ == "__main__":
    main(*sys.argv[1:])
