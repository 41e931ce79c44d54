"""A zip as a tree of nodes. Members are unpacked into memory, and only when asked for."""

import stat
import struct
import threading
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, BinaryIO, cast

from grader.files.walk import is_clutter
from grader.intake import limits
from grader.intake.files import NOT_READ, FileNode, is_hidden, too_large
from grader.intake.limits import UnreadableFileError

# What zipfile lets out when the bytes are not what they claim to be.
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, OSError, EOFError, ValueError, OverflowError, RuntimeError)
_ENCRYPTED, _UTF8_NAMES = 0x1, 0x800
# All that is needed to read a member. A class may have 50,000, and this is a sixth of the size of a ZipInfo.
_FIELDS = ("header_offset", "compress_size", "file_size", "CRC", "flag_bits", "compress_type")
_PACKED = struct.Struct("<qQQIHH")
_MAX_PARTS = 2 * limits.FOLDER_DEPTH


PACKED = b"Made by grader pack"  # the zip's comment


def is_packed(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == PACKED
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return False


class _IndexGuard:
    """zipfile reads a zip's whole index in one call, and then builds an object for each name. Refuse a huge one."""

    def __init__(self, file: BinaryIO, limit: int) -> None:
        self.file, self.limit, self.largest_read = file, limit, 0
        self.seek, self.tell = file.seek, file.tell

    def read(self, size: int = -1) -> bytes:
        if size > self.limit:
            raise UnreadableFileError("lists too many files")
        self.largest_read = max(self.largest_read, size)
        return self.file.read(size)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.file, name)

    def __del__(self) -> None:
        self.file.close()


class Archive:
    """Stays open for as long as any of its members is kept, so that a class's index is read once."""

    def __init__(self, node: FileNode, size_limit: int, index_limit: int) -> None:
        file = node.open(size_limit)
        guard = _IndexGuard(file, index_limit)
        try:
            self.stored_size = file.seek(0, 2)
            self.zip = zipfile.ZipFile(cast(IO[bytes], guard))
        except _DAMAGE as error:
            raise UnreadableFileError("is damaged, or is not a zip") from error
        self.index_size, guard.limit = guard.largest_read, self.stored_size
        self.lock = threading.Lock()

    def tree(self, name: str) -> FileNode:
        """Call it once: zipfile's own index is given up on the way."""
        root = FileNode(name, [])
        folders: dict[tuple[int, str], FileNode] = {}
        self.zip.NameToInfo.clear()
        while self.zip.filelist:
            info = self.zip.filelist.pop()
            path = _name_of(info).replace("\\", "/")
            *parents, last = path.split("/", _MAX_PARTS)
            folder = root
            for part in parents:
                if part in ("", "."):
                    continue
                if is_clutter(part) and not is_hidden(part):
                    break
                key = (id(folder), part)
                if key not in folders:
                    folders[key] = FileNode(part, [])
                    (folder.dotted if is_hidden(part) else folder.members).append(folders[key])
                folder = folders[key]
            else:
                if last and is_hidden(last):
                    folder.dotted.append(_Member(last, self, info))
                elif last and not is_clutter(last):
                    folder.members.append(_Member(last, self, info))
        return root


def _name_of(info: zipfile.ZipInfo) -> str:
    if not info.flag_bits & _UTF8_NAMES and not info.filename.isascii():
        with suppress(UnicodeError):  # macOS writes UTF-8 names without saying so
            return info.filename.encode("cp437").decode()
    return info.filename


class _Member(FileNode):
    __slots__ = ("archive", "packed", "stored_name")

    def __init__(self, name: str, archive: Archive, info: zipfile.ZipInfo) -> None:
        self.name, self.archive, self.stored_name = name, archive, info.orig_filename
        self.kind = "link" if stat.S_ISLNK(info.external_attr >> 16) else "file"
        try:
            self.packed = _PACKED.pack(*(getattr(info, field) for field in _FIELDS))
        except struct.error as error:
            raise UnreadableFileError("is damaged") from error

    def unpacked_size(self) -> int:
        return int(_PACKED.unpack(self.packed)[_FIELDS.index("file_size")])

    def read(self, limit: int) -> bytes:
        info = zipfile.ZipInfo(self.stored_name)
        for field, value in zip(_FIELDS, _PACKED.unpack(self.packed), strict=True):
            setattr(info, field, value)
        if self.kind in NOT_READ:
            raise UnreadableFileError(NOT_READ[self.kind])
        if info.flag_bits & _ENCRYPTED:
            raise UnreadableFileError("is encrypted with a password")
        # zipfile cannot bound the output of the other methods, and no system's own zip tool uses them.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnreadableFileError("is packed by a method other than the usual one, deflate")
        if info.file_size > limit:
            raise too_large(limit)
        if info.compress_size > 2 * info.file_size + 1000:  # padding, which takes time and which no limit counts
            raise UnreadableFileError("is damaged in its zip")
        try:
            with self.archive.lock, self.archive.zip.open(info) as file:
                return file.read(info.file_size + 1)
        except (*_DAMAGE, UnreadableFileError) as error:
            raise UnreadableFileError("is damaged in its zip") from error
