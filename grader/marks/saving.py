"""Saving one decision in the marks file, while other markers and editors may be saving theirs."""

from pathlib import Path

from filelock import FileLock, Timeout

from grader.files import atomic
from grader.files.decoding import decode
from grader.marks.editing import edited
from grader.marks.file import parse_marks
from grader.model.errors import UserError
from grader.model.marks import Entry, EntryKey, distinct

LOCK_SECONDS = 20


def save_entries(path: Path, key: EntryKey, seen: tuple[Entry, ...], wanted: tuple[Entry, ...]) -> bool:
    """Put `wanted` in place of `seen`. False, with nothing changed, if the file has some other decision there.

    It is on the disk when this returns. Saving the same again is harmless.
    """
    path = path.resolve()  # a link to the file stays a link
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(f".{path.name}.lock"), timeout=LOCK_SECONDS):
            while True:
                text = decode(data := _bytes(path))
                present = parse_marks(text, path).entries.get(key, ())
                if _say_the_same(present, wanted):
                    return True
                if not _say_the_same(present, seen):
                    return False
                text = edited(text, {key: wanted}, path)
                if _bytes(path) == data:  # an editor takes no lock
                    atomic.write(path, text.replace("\n", "\r\n") if b"\r\n" in data else text, durable=True)
                    return True
    except Timeout:
        raise UserError(f"Another grader is writing to {path}. Try again in a moment.") from None
    except OSError as error:
        raise UserError(f"Cannot write to {path}: {error.strerror}. Fix that, then try again.") from error


def _say_the_same(one: tuple[Entry, ...], other: tuple[Entry, ...]) -> bool:
    return len(distinct(one)) == len(distinct(other)) == len(distinct(one + other))


def _bytes(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""
