"""A file's bytes, and its text."""

import re
import tokenize
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from contextlib import suppress
from io import BytesIO, StringIO
from pathlib import Path

from grader.model.errors import FileError


def read_bytes(path: Path, remedy: str = "Fix that and try again.") -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise FileError(path, None, f"cannot be read ({error.strerror}). {remedy}") from error


def read_capped(path: Path, limit: int) -> bytes:
    """At most one byte more than `limit`, so that the caller can refuse a larger file without reading it all."""
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise FileError(path, None, f"cannot be read ({error.strerror}). Check the name and the folder.") from error


def decode(data: bytes) -> str:
    """The text of a file as people save one, with "\\n" for its line ends."""
    text = data.decode() if data.isascii() else _decode_any(data)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _decode_any(data: bytes) -> str:
    import logging

    from bs4.dammit import UnicodeDammit  # takes a tenth of a second to import, and most files are ASCII

    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # its warning names no file
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def looks_garbled(text: str) -> bool:
    """As text in another alphabet does, when it was not UTF-8 and so was read as Windows-1252."""
    return not text.isascii() and bool(re.search("[\x80-\xff]{4}|£[\xa1-\xfe]|\ufffd", text))


def decode_python(data: bytes) -> str:
    """Python source, as its `coding:` line declares. One that Python itself would refuse is read as any other text."""
    return decode(_as_declared(data))


def is_code_guessed(data: bytes) -> bool:
    """Whether Python source does not say what its encoding is, and that matters to more than its comments."""
    if data.isascii() or data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return False
    with suppress(UnicodeError):
        _as_declared(data).decode()
        return False
    tokens = tokenize.generate_tokens(StringIO(decode(data)).readline)
    with suppress(SyntaxError, tokenize.TokenError):
        return not all(token.string.isascii() for token in tokens if token.type != tokenize.COMMENT)
    return True


def _as_declared(data: bytes) -> bytes:
    """In UTF-8, if it has a `coding:` line that works."""
    with suppress(SyntaxError, LookupError, ValueError):
        # Python finds the line in a file's bytes, whatever else they hold.
        encoding = tokenize.detect_encoding(BytesIO(data[:4096].decode("latin-1").encode()).readline)[0]
        if b"# coding".decode(encoding) == "# coding" and not data.startswith(BOM_UTF8):
            return data.decode(encoding).encode()
    return data
