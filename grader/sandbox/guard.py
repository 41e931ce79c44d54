"""Keeps the trusted process from acting for a student: opening a file that they name, or running what they wrote.

It is an audit hook, so it sees libraries' work as well as the check's own.
"""

import os
import re
import sys
from collections.abc import Iterator
from functools import wraps
from pathlib import PurePath
from types import CodeType, FrameType
from typing import Any, Protocol

from grader.model.course import Course
from grader.remote.calls import Call, Fault, UndecidedError
from grader.remote.exceptions import contents
from grader.sandbox.importer import file_name
from grader.sandbox.outside_paths import OutsidePaths
from grader.sandbox.printed import PrintedText
from grader.sandbox.scratch import Scratch
from grader.sandbox.student_code import StudentCode
from grader.values.table import within

_PATH_EVENTS = """open os.remove os.rename os.rmdir os.mkdir os.listdir os.scandir os.chmod os.chown os.truncate os.link
os.symlink os.stat os.chdir os.utime shutil.rmtree glob.glob sqlite3.connect ctypes.dlopen"""
_READING_EVENTS = ("os.listdir", "os.scandir", "os.stat")
_HARMLESS_EVENTS = ("glob.glob", "os.chdir", "ctypes.dlopen")
_PROCESS_EVENTS = "subprocess.Popen os.system os.exec os.posix_spawn os.spawn os.fork os.startfile"
_TRACING_EVENTS = "sys.settrace sys.setprofile"
_OTHER_EVENTS = "exec import pickle.find_class socket.connect socket.bind socket.sendto"
_CODE_MAKERS = ("collections", "dataclasses", "typing", "unittest.mock", "inspect")  # they run text of their own making
_WAY_ROUND = "Compare plain values instead."


class Subject(Protocol):
    """The code that a check is running against."""

    exercise: str
    key: str  # of the check
    is_trusted: bool  # it is the reference, or there are no secrets
    scratch: Scratch
    calls: list[Call]
    code: StudentCode
    printed: PrintedText

    def stop(self, reason: Fault | UndecidedError) -> BaseException: ...


class Guard:
    def __init__(self, course: Course) -> None:
        self._course = course
        exercises = course.settings.exercises
        self._solutions = {str(file(name)): name for name in exercises for file in (course.reference, course.stub)}
        self._subject: Subject | None = None
        self.is_on = False
        self.serving = 0  # callbacks in progress, whose arguments the student chose
        self.allowed_code: Any = None
        self.files_read: set[str] = set()  # outside the scratch folder, for a regrade to watch
        self.outside = OutsidePaths(course.root)
        self._forget()
        handlers = dict.fromkeys(_PATH_EVENTS.split(), self._on_path)
        handlers |= dict.fromkeys(_PROCESS_EVENTS.split(), self._on_process)
        handlers |= dict.fromkeys(_TRACING_EVENTS.split(), self._on_tracing)
        handlers |= dict.fromkeys(_OTHER_EVENTS.split(), self._on_other)

        def hook(event: str, args: tuple[Any, ...]) -> None:
            if event in handlers and self.is_on:
                frame = sys._getframe(1)
                handlers[event](event, args, _asker(frame.f_back if event == "os.stat" else frame, course))

        sys.addaudithook(hook)
        _audit_stat()

    def watch(self, subject: Subject | None) -> None:
        self._subject, self.is_on = subject, True
        self.outside.begin()
        self._forget()

    def note_their_text(self) -> None:
        """The check has been given something that the student's code wrote, by a way that this cannot see."""
        self._has_read_their_file = True

    def _forget(self) -> None:
        self._texts: set[str] = set()
        self._calls_read = 0
        self._has_read_their_file = self._has_other_data = False

    def _refuse(self, reason: str) -> BaseException:
        if self.serving:
            return PermissionError("the check does not use files or run code on a student's behalf")
        return self._subject.stop(UndecidedError(reason)) if self._subject else UndecidedError(reason)

    def _on_path(self, event: str, args: tuple[Any, ...], asker: str) -> None:
        if event == "ctypes.dlopen" and not os.path.dirname(args[0] or ""):
            return  # a bare name is one of the system's libraries
        for given in args[: 2 if event in ("os.rename", "os.link", "os.symlink") else 1]:
            if not isinstance(given, str | bytes | PurePath):
                if self.serving and asker == "course" and event == "open":
                    raise self._refuse("")
            elif (
                asker != "scratch"
                and (asker == "course" or event != "os.stat")
                and (path := os.fsdecode(given)) not in (os.devnull, ":memory:")
            ):
                if self._subject and (inside := self._subject.scratch.locate(path)):
                    self._on_scratch(event, inside, args, asker)
                elif asker in ("course", "import"):
                    self._on_outside(event, path, args, asker)

    def _on_scratch(self, event: str, path: str, args: tuple[Any, ...], asker: str) -> None:
        assert self._subject
        scratch = self._subject.scratch
        if event == "ctypes.dlopen" or (asker == "import" and event == "open"):
            raise self._refuse("It imports a file from the scratch folder. Import the exercise by its name.")
        if event == "os.stat":
            return
        if event != "open" or args[2] & (os.O_WRONLY | os.O_RDWR):
            scratch.written.add(path)
        elif (source := self._subject.code.source_of(os.path.relpath(path, scratch.path))) is not None:
            scratch.put(path, source.encode())  # the check has asked for the student's file, as by `__file__`
            self._has_read_their_file = True
        elif asker == "course" and not scratch.is_input(path):
            self._has_read_their_file = True

    def _on_outside(self, event: str, path: str, args: tuple[Any, ...], asker: str) -> None:
        real = os.path.realpath(path)
        is_reading = not args[2] & 3 if event == "open" else event in _READING_EVENTS
        if event == "open" and real in self._solutions:
            name = self._solutions[real]
            advice = f"Import {name} and use `inspect.getsource({name})`, or run it with the `run` fixture."
            raise self._refuse(f"It opens the course's {file_name(name)}, not the student's. {advice}")
        if asker == "course" and event != "os.stat":
            if self.serving:
                raise self._refuse("")
            if self._subject and any(_leads_to(text, path, real, self._subject.scratch) for text in self._given()):
                raise self._subject.stop(Fault("misuse", "gave a path that leads out of its folder."))
            if (subject := self._subject) and not self.outside.allow(
                real,
                subject.exercise,
                subject.key,
                is_trusted=subject.is_trusted,
                is_reading=is_reading or event in _HARMLESS_EVENTS,
            ):
                cause = "It uses a file outside the scratch folder that it does not use for the reference"
                raise self._refuse(f"{cause}, so the student's code may have named it. Read the submission.")
        if (is_reading or event == "sqlite3.connect") and asker == "course":
            self.files_read.add(real + os.sep * (event in ("os.listdir", "os.scandir")))

    def _on_process(self, event: str, args: tuple[Any, ...], asker: str) -> None:
        if asker == "course" and (self.serving or not _is_library_helper(sys._getframe(2), self._course)):
            raise self._refuse("It starts a process, which would not be confined. Use the `run` fixture for a script.")

    def _on_tracing(self, event: str, args: tuple[Any, ...], asker: str) -> None:
        if asker == "course" and not _is_library_helper(sys._getframe(2), self._course):
            raise self._refuse("A tracer or profiler cannot see the student's code. Count calls with `mock.patch`.")

    def _on_other(self, event: str, args: tuple[Any, ...], asker: str) -> None:
        if event == "import":
            if args[1] and self._subject and self._subject.scratch.locate(args[1]):
                raise self._refuse("It imports a file from the scratch folder. Import the exercise by its name.")
        elif asker != "course" or not self._subject:
            return
        elif event == "pickle.find_class":
            if self.serving or self._given() or self._has_other_data or self._has_read_their_file:
                raise self._refuse(
                    f"It unpickles what a student may have made, which would run their code. {_WAY_ROUND}"
                )
        elif event != "exec":
            if self.serving:
                raise self._refuse("")
        elif args[0] is not self.allowed_code and sys._getframe(2).f_globals.get("__name__") not in _CODE_MAKERS:
            words = {word for text in self._given() for word in re.findall(r"\w+", text)}
            if self.serving or self._has_read_their_file or not words.isdisjoint(_words_in(args[0])):
                raise self._refuse(f"It runs text that came from the student's code. {_WAY_ROUND}")

    def _given(self) -> set[str]:
        """Every text and path that the student's code has given this check."""
        assert self._subject
        calls = self._subject.calls
        for call in calls[max(self._calls_read - 1, 0) :]:  # the last may not have ended by then
            errors = contents(call.error) if call.error else ()
            self._has_other_data |= bool(call.callbacks)
            for value in within((call.value, call.after, errors, [asked[:2] for asked in call.callbacks])):
                if isinstance(value, str | PurePath):
                    self._texts.add(str(value))
                elif isinstance(value, bytes | bytearray):
                    self._texts.add(value.decode(errors="replace"))
        self._calls_read = len(calls)
        return self._texts.union(*(text.split() for text in self._subject.printed.echoed))


def _audit_stat() -> None:
    """Python raises no event for this, and whether a file exists can decide a check."""
    real_os = sys.modules["os"]
    stat = real_os.stat

    @wraps(stat)
    def audited(path: Any, *args: Any, **kwargs: Any) -> Any:
        sys.audit("os.stat", path)
        return stat(path, *args, **kwargs)

    real_os.stat = audited  # type: ignore[attr-defined]
    for able in (real_os.supports_dir_fd, real_os.supports_fd, real_os.supports_follow_symlinks):
        able.update([audited] if stat in able else [])


def _asker(frame: FrameType | None, course: Course) -> str:
    """Who wants this done: the course's code, an import, or the grader itself."""
    while frame:
        module = str(frame.f_globals.get("__name__"))
        if "importlib._bootstrap" in module or module.startswith("_frozen_importlib"):
            return "import"
        if module == "grader.sandbox.access_policy" or course.owns(frame.f_code.co_filename):
            return "course"
        if module == "linecache" or (
            module.startswith("grader.") and not module.endswith(("handles", "library_calls"))
        ):
            return module.rpartition(".")[2]
        frame = frame.f_back
    return "course"


def _is_library_helper(frame: FrameType | None, course: Course) -> bool:
    """Whether an installed library does this for itself, as Matplotlib does to list fonts."""
    while frame and not course.owns(frame.f_code.co_filename):
        top = str(frame.f_globals.get("__name__")).partition(".")[0]
        if top in ("matplotlib", "joblib", "torch", "numpy", "platform", "ctypes", "hypothesis"):
            return True
        frame = frame.f_back
    return False


def _leads_to(text: str, path: str, real: str, scratch: Scratch) -> bool:
    if len(text) > 4096 or "\0" in text:
        return False
    if text == path or (".." in PurePath(text).parts and ".." in PurePath(path).parts):
        return True
    if not os.path.isabs(text) or scratch.locate(text):
        return False
    named = PurePath(os.path.realpath(text))
    near = named.parent if len(named.parts) > 2 else named
    return named.is_relative_to(real) or (len(near.parts) > 1 and PurePath(real).is_relative_to(near))


def _words_in(code: Any) -> Iterator[str]:
    yield from getattr(code, "co_names", ())
    for constant in getattr(code, "co_consts", ()):
        if isinstance(constant, CodeType):
            yield from _words_in(constant)
        elif isinstance(constant, str):
            yield from re.findall(r"\w+", constant)
