"""What a worker prints goes to one file, so that its order is kept. The trusted side empties that before each check."""

import io
import os
import re
import site
import sys
from contextlib import suppress
from typing import IO, Any, ClassVar, Literal

MOST_CAPTURED = 8 << 20  # for a check that reads the output, where a report keeps far less

Stream = Literal["stdout", "stderr", "stdin", "descriptor 1", "descriptor 2"]
# No text in UTF-8 has these bytes. They mark what was not written to `sys.stdout`.
_END = b"\xff\x01"
_STARTS: dict[Stream, bytes] = {"stderr": b"\xff\x02", "stdin": b"\xff\x03"}
_STARTS |= {"descriptor 1": b"\xff\x04", "descriptor 2": b"\xff\x05"}
DESCRIPTORS: dict[Stream, int] = {"descriptor 1": 1, "descriptor 2": 2}
_MARKED = re.compile(b"(\xff[\x02-\x05].*?)(?:\xff\x01|\\Z)", re.DOTALL)


class Output(io.RawIOBase):
    """What does not fit is dropped."""

    limit = 0
    # While a check reads the output, what is written straight to a descriptor waits in a file of its own.
    diverted: ClassVar[dict[Stream, IO[bytes]]] = {}
    _descriptor = 1  # of the one file
    _spare = -1

    def __init__(self, stream: Stream) -> None:
        self._form = _STARTS[stream] + b"%b" + _END if stream in _STARTS else b"%b"
        self._number = 2 if stream == "stderr" else 1

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._number

    def write(self, data: Any) -> int:
        if self.diverted:
            self.gather()
        self._append(data)
        return len(data)

    def _append(self, data: Any) -> None:
        with suppress(OSError):
            if (room := self.limit - os.lseek(self._descriptor, 0, os.SEEK_END)) > 0:
                os.write(self._descriptor, self._form % data[:room])

    @classmethod
    def divert(cls, numbers: tuple[int, ...], scratch: str) -> None:
        if numbers == tuple(map(DESCRIPTORS.get, cls.diverted)):
            return
        if cls._spare < 0:
            cls._spare = os.dup(1)
        for stream, number in DESCRIPTORS.items():
            if file := cls.diverted.pop(stream, None):
                file.close()
                os.dup2(cls._spare, number)
            if number in numbers:
                # On Windows it has a name, which must not show among the student's files.
                folder = os.path.dirname(scratch) if os.name == "nt" else scratch
                cls.diverted[stream] = file = _temporary_file(folder, number)
                os.dup2(file.fileno(), number)
        cls._descriptor = cls._spare if 1 in numbers else 1

    @classmethod
    def gather(cls) -> None:
        for stream, file in cls.diverted.items():
            with suppress(OSError):
                if file.tell():
                    file.seek(0)
                    cls(stream)._append(file.read(cls.limit))
                    file.truncate(file.seek(0))


def _temporary_file(folder: str, number: int) -> IO[bytes]:
    """Without `tempfile` or `open`, which the check may have patched."""
    path = os.path.join(folder, f"output-{os.getpid()}-{number}")
    flags = os.O_RDWR | os.O_CREAT | os.O_EXCL | getattr(os, "O_TEMPORARY", 0) | getattr(os, "O_BINARY", 0)
    file = io.FileIO(os.open(path, flags, 0o600), "r+")
    if os.name != "nt":
        os.unlink(path)
    return file


def prepare(limit: int) -> None:
    Output.limit = limit
    site.setquit()
    streams: tuple[Stream, ...] = ("stdout", "stderr")
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__ = [  # type: ignore[misc, assignment]
        io.TextIOWrapper(Output(stream), "utf-8", "backslashreplace", "\n", write_through=True)  # type: ignore[type-var]
        for stream in streams
    ]


def split(written: bytes) -> list[tuple[Stream, str]]:
    parts: list[tuple[Stream, str]] = []
    for part in filter(None, _MARKED.split(written)):
        stream = next((stream for stream, start in _STARTS.items() if part.startswith(start)), None)
        parts.append((stream or "stdout", part[2 if stream else 0 :].decode(errors="replace")))
    return parts
