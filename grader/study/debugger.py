"""Runs an example under pdb, in a process of its own, stopping where the learner's code begins."""

import bdb
import os
import pdb
import sys
import traceback
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from types import FrameType
from typing import Any

import msgspec

from grader.sandbox.importer import PACKAGE, file_name, remember_source
from grader.sandbox.source_names import is_only_called
from grader.sandbox.worker.loader import Loader


def load_as_in_a_grade(code: Mapping[str, str], example: str) -> None:
    """From now on these modules are imported with their stray lines skipped."""

    def answer(event: str, module: str, *details: Any) -> Any:
        if event == "replaced":
            return f"{details[-1]}(" in example or is_only_called(details[-1], code[module])
        return (code[module],) if event == "source" else None

    for name, source in code.items():
        remember_source(str(Path.cwd() / file_name(name)), source)  # where pdb looks
    finders = sys.meta_path[:]
    Loader(("numpy",), str(Path.cwd()), answer).reset(code)
    sys.meta_path += finders  # nothing is confined here, so any installed package will do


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
    load_as_in_a_grade(code, example)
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
