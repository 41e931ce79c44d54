"""Going through a folder, without what tools leave in it."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

_CLUTTER = {"__macosx", "__pycache__", "node_modules", "site-packages", "desktop.ini", "thumbs.db"}


def is_clutter(name: str) -> bool:
    """Left by a tool, and never anyone's work."""
    return (name[0] == "." and name != "..") or name.lower() in _CLUTTER


def walk(top: Path, skip: Collection[Path] = ()) -> Iterator[Path]:
    """Every folder and file from `top` down, without what tools leave behind."""
    seen = set()
    for name, folders, files in os.walk(top, followlinks=True):
        folder = Path(name)
        if folder in skip or folder.resolve() in seen or (folder != top and "pyvenv.cfg" in files):
            folders.clear()
            continue
        seen.add(folder.resolve())
        folders[:] = sorted(child for child in folders if not is_clutter(child))
        yield folder
        yield from (folder / file for file in sorted(files) if not is_clutter(file))
