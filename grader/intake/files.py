"""Files and folders, on disk or in memory, with one interface. Paths are plain strings, as pathlib is too slow here."""

import os
import re
import stat
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from io import BytesIO
from typing import BinaryIO, Literal

from grader.files.walk import is_clutter
from grader.intake import limits
from grader.intake.limits import RefusedError, UnreadableFileError

Kind = Literal["file", "folder", "link", "special"]

NOT_READ: dict[Kind, str] = {
    "link": "is a symbolic link, and links are never followed",
    "special": "is a pipe, socket or device, which is never read",
}
_OPEN_FLAGS = sum(getattr(os, flag, 0) for flag in ("O_RDONLY", "O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))
_ONLY_FOR_TOOLS = re.compile(r"\.(?:_.*|git.+|hg|svn|.*cache|tox|nox|idea|virtual_documents|ds_store|\.?)", re.I | re.S)


def is_hidden(name: str) -> bool:
    """Such as .grader, .git and .ipynb_checkpoints, where someone's work may well have been saved."""
    return name[0] == "." and not _ONLY_FOR_TOOLS.fullmatch(name)


class FileNode:
    """A folder held in memory, and the base of every other kind."""

    __slots__ = ("dotted", "kind", "members", "name")

    def __init__(self, name: str, members: "list[FileNode]") -> None:
        self.name, self.members = name, members
        self.kind: Kind = "folder"
        self.dotted: list[FileNode] = []

    @property
    def is_zip(self) -> bool:
        return self.kind == "file" and self.name.lower().endswith(".zip")

    def unpacked_size(self) -> int:
        """What a zip's index says of a file in it."""
        return 0

    def children(self) -> "Iterable[FileNode]":
        return self.members

    def hidden(self) -> "Iterable[FileNode]":
        """A folder's entries that `children` leaves out, but in which someone may have saved work."""
        return self.dotted

    def read(self, limit: int) -> bytes:
        raise UnreadableFileError("is a folder")

    def open(self, limit: int) -> BinaryIO:
        return BytesIO(self.read(limit))


class InMemory(FileNode):
    __slots__ = ("data",)

    def __init__(self, name: str, data: bytes) -> None:
        self.name, self.data, self.kind = name, data, "file"

    def read(self, limit: int) -> bytes:
        return self.data


def too_large(limit: int) -> UnreadableFileError:
    return UnreadableFileError(f"is larger than the limit of {limits.megabytes(limit)}")


def _failed(error: OSError) -> UnreadableFileError:
    return UnreadableFileError(f"cannot be read ({error.strerror})")


@dataclass
class DiskRules:
    """Shared by all that lies under one path."""

    ignored: frozenset[str] = frozenset()  # real paths
    links: float = 1  # a file with more hard links than this may be someone else's


class OnDisk(FileNode):
    __slots__ = ("path", "rules")

    def __init__(self, name: str, path: str, kind: Kind, rules: DiskRules) -> None:
        self.name, self.path, self.kind, self.rules = name, path, kind, rules

    def children(self) -> Iterable[FileNode]:
        return self._entries(lambda name: not is_clutter(name))

    def hidden(self) -> Iterable[FileNode]:
        return self._entries(is_hidden)

    def _entries(self, is_wanted: Callable[[str], bool]) -> Iterable[FileNode]:
        try:
            with os.scandir(self.path) as entries:
                for entry in entries:
                    if is_wanted(entry.name) and entry.path not in self.rules.ignored:
                        yield OnDisk(entry.name, entry.path, _kind_of(entry), self.rules)
        except OSError as error:
            raise _failed(error) from error

    def read(self, limit: int) -> bytes:
        descriptor, size = self._open(limit)
        try:
            data = os.read(descriptor, size)
            while len(data) < size and (more := os.read(descriptor, size - len(data))):
                data += more
            return data
        except OSError as error:
            raise _failed(error) from error
        finally:
            os.close(descriptor)

    def open(self, limit: int) -> BinaryIO:
        return os.fdopen(self._open(limit)[0], "rb")

    def _open(self, limit: int) -> tuple[int, int]:
        if self.kind in NOT_READ:
            raise UnreadableFileError(NOT_READ[self.kind])
        try:
            descriptor = os.open(self.path, _OPEN_FLAGS)
        except OSError as error:
            raise _failed(error) from error
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            fault = UnreadableFileError(NOT_READ["special"])
        elif status.st_nlink > self.rules.links:
            fault = UnreadableFileError("is a hard link, so it may be someone else's file")
        elif status.st_size > limit:
            fault = too_large(limit)
        else:
            return descriptor, status.st_size
        os.close(descriptor)
        raise fault


def _kind_of(entry: os.DirEntry[str]) -> Kind:
    if entry.is_file(follow_symlinks=False):
        return "file"
    if entry.is_dir(follow_symlinks=False):
        if sys.platform == "win32":
            junction = entry.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
            return "link" if junction else "folder"
        return "folder"
    return "link" if entry.is_symlink() else "special"


def spend(left: int, cost: int, what: str) -> int:
    """What remains of one of a submission's allowances."""
    if cost > left:
        raise RefusedError(f"holds more than {what}")
    return left - cost
