"""Writing a set of files into a folder that may hold someone's work."""

import os
from collections.abc import Mapping
from pathlib import Path

from grader.files import atomic
from grader.model.errors import UserError
from grader.model.text import listed


def write_folder(dest: Path, files: Mapping[str, bytes]) -> None:
    """Write nothing if that would change a file."""
    present = {name for name in files if os.path.lexists(dest / name)}
    if clashes := sorted(name for name in present if not _holds(dest / name, files[name])):
        raise UserError(
            f"{dest} already has a different {listed(clashes, 3)}, so nothing was written. Choose a new folder."
        )
    for name in files.keys() - present:
        atomic.write(dest / name, files[name])


def _holds(path: Path, content: bytes) -> bool:
    try:
        return path.is_file() and path.read_bytes() == content
    except OSError:
        return False
