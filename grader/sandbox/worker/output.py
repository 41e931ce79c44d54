"""What a worker prints goes to one file, so that its order is kept. The trusted side empties that before each check."""

import io
import os
import re
import site
import sys
from contextlib import suppress
from typing import Any, Literal

MOST_CAPTURED = 8 << 20  # for a check that reads the output, where a report keeps far less

Stream = Literal["stdout", "stderr", "stdin"]
# No text in UTF-8 has these bytes. They mark what was not written to stdout: errors, and the input that a script read.
_END = b"\xff\x01"
_STARTS: dict[Stream, bytes] = {"stderr": b"\xff\x02", "stdin": b"\xff\x03"}
_MARKED = re.compile(b"(\xff[\x02\x03].*?)(?:\xff\x01|\\Z)", re.DOTALL)


class Output(io.RawIOBase):
    """What does not fit is dropped."""

    limit = 0

    def __init__(self, stream: Stream) -> None:
        self._form = _STARTS[stream] + b"%b" + _END if stream in _STARTS else b"%b"

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        with suppress(OSError):
            if (room := self.limit - os.lseek(1, 0, os.SEEK_END)) > 0:
                os.write(1, self._form % data[:room])
        return len(data)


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
