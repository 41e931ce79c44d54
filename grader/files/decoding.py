"""A file's bytes, and its text."""

from pathlib import Path

from grader.model.errors import FileError


def read_capped(path: Path, limit: int) -> bytes:
    """At most one byte more than `limit`, so that the caller can refuse a larger file without reading it all."""
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise FileError(path, None, f"cannot be read ({error.strerror}). Check the name and the folder.") from error


def decode(data: bytes) -> str:
    """The text of a file as people save one, with "\\n" for its line ends."""
    if not data:
        return ""
    from bs4.dammit import UnicodeDammit  # slow to import, and many commands read no such file

    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n")
