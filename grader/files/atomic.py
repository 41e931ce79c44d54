"""Writes that leave a file whole: all of the old content, or all of the new."""

import os
import threading
from pathlib import Path

from grader.model.errors import GraderError

PARTIAL_SUFFIX = ".partial"


def write(path: Path, content: str | bytes, *, durable: bool = False) -> None:
    """Replace `path`. Use `durable` for what cannot be computed again, so that it survives a power cut too."""
    partial = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}{PARTIAL_SUFFIX}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            partial.replace(path)
        except BaseException:
            partial.unlink(missing_ok=True)
            raise
    except OSError as error:
        raise GraderError(
            f"Could not write {path}: {error.strerror}. Nothing was lost; fix that and run the same command again."
        ) from error
