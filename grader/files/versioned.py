"""JSON records that carry the version of their format."""

from pathlib import Path
from typing import TypeVar

import msgspec

from grader.files import atomic
from grader.model.errors import FileError

T = TypeVar("T")


class NewerFormatError(FileError):
    """Written by a later release, so it must not be overwritten."""


class _Header(msgspec.Struct):
    format: int


def read(path: Path, record: type[T], newest_format: int, remedy: str = "Run `grader grade` again.") -> T:
    try:
        data = path.read_bytes()
        if msgspec.json.decode(data, type=_Header).format > newest_format:
            raise NewerFormatError(path, None, "was written by a newer rope-grader. Upgrade to read it.")
        return msgspec.json.decode(data, type=record)
    except (OSError, msgspec.DecodeError) as error:
        raise FileError(path, None, f"is not readable ({error}). {remedy}") from error


def write(path: Path, record: msgspec.Struct) -> None:
    atomic.write(path, msgspec.json.format(msgspec.json.encode(record), indent=1) + b"\n")
