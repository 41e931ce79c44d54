"""Every file in one submission, its zips included, within the limits."""

import re
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from grader.files.decoding import decode, decode_python, is_code_guessed
from grader.intake import limits, notebooks
from grader.intake.file_names import OTHER_ARCHIVES, code_stem, is_notebook
from grader.intake.files import NOT_READ, FileNode, InMemory, spend
from grader.intake.limits import RefusedError, UnreadableFileError, megabytes

_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
_ENVIRONMENT_FOLDERS = {"bin", "conda-meta", "etc", "include", "lib", "lib64", "library", "scripts", "share", "ssl"}
_COURSE_FOLDERS = {"checks", "mistakes"}  # mistakes/ has files named like the exercises
_CHECK_FOLDERS = {"samples"}  # beside checks/: the class that `grader demo` grades
_PROJECT_FOLDERS = {"grader", "tests"}  # beside exercises/, in a copy of the course's whole repository

# What a word processor, a browser or Git leaves under the name of a plain file.
_NOT_PLAIN = re.compile(r"\s*(?:\{\\rtf|%PDF-|(?i:<!doctype html|<html)|version https://git-lfs\.)")
_NOTEBOOK = re.compile(r'\s*\{\s*"(?:cells|metadata|nbformat)"\s*:')
_FILES = f"{limits.FILES:,} files"
_HIDDEN_DEPTH = 4  # as far as .grader/stubs/shop/tax/rates.py


def _unwanted_beside(names: set[str]) -> set[str]:
    unwanted = set() if names.isdisjoint(_ENVIRONMENT_MARKS) else _ENVIRONMENT_FOLDERS
    if "exercises" in names:
        unwanted = unwanted | _PROJECT_FOLDERS
    return unwanted | _CHECK_FOLDERS if "checks" in names else unwanted


def searched(children: list[FileNode]) -> list[FileNode]:
    """Those of a folder's entries that a Listing looks into."""
    unwanted = _unwanted_beside({child.name for child in children}) | _COURSE_FOLDERS
    return [child for child in children if child.name.lower() not in unwanted]


def _by_name(entries: Iterable[FileNode]) -> list[FileNode]:
    with suppress(UnreadableFileError):
        return sorted(islice(entries, limits.FILES), key=lambda entry: entry.name)
    return []


class ListedFile(NamedTuple):
    folder: str  # "" or "a/b/"
    node: FileNode

    @property
    def path(self) -> str:
        return self.folder + self.node.name


class Listing:
    """Raises RefusedError past a limit."""

    def __init__(self, root: FileNode) -> None:
        self.files: list[ListedFile] = []
        self.closed: list[str] = []  # why some folder or zip, which may hold work, could not be looked in
        self.archives: list[str] = []  # those among them that are not zips
        self.skipped: list[str] = []  # links and devices
        self.course_copies: set[str] = set()  # folders that hold a course's checks
        self.guessed: set[ListedFile] = set()  # of the code read so far, that whose encoding had to be guessed
        self._notebooks: dict[ListedFile, notebooks.Notebook] = {}
        self._passed_over: list[tuple[str, FileNode]] = []  # folders of an environment or of the course's checks
        self._folders: list[tuple[str, FileNode]] = []  # those that were searched, each with its own path
        self._search_left = limits.TEXT_BYTES
        self._files_left, self._zips_left, self._index_left = limits.FILES, limits.ZIPS, limits.ZIP_INDEX_BYTES
        self._stored_left, self._unpacked_left = limits.ZIP_BYTES, limits.UNPACKED_BYTES
        self._read_left, self._text_left = limits.READ_BYTES, limits.TEXT_BYTES
        self._texts: dict[ListedFile, str] = {}
        self._walk(root if root.kind == "folder" else FileNode("", [root]), "", 0)

    def text(self, file: ListedFile) -> str:
        """Raises UnreadableFileError."""
        if file not in self._texts:
            notebook = is_notebook(file.node.name)
            data = file.node.read(limits.NOTEBOOK_BYTES if notebook else limits.FILE_BYTES)
            self._read_left = spend(self._read_left, len(data), f"{megabytes(limits.READ_BYTES)} of code and notebooks")
            is_code = code_stem(file.node.name) is not None
            text = decode_python(data) if is_code and not notebook else decode(data)
            if notebook or (is_code and _NOTEBOOK.match(text)):
                self._notebooks[file] = notebooks.read_notebook(text)
                text = self._notebooks[file].module
            elif "\0" in text or _NOT_PLAIN.match(text):
                raise UnreadableFileError("is not plain text, whatever its name says")
            elif is_code:
                text = notebooks.read_python(text)
                self.guessed.update([file] * is_code_guessed(data))
            self._text_left = spend(self._text_left, len(text), f"{megabytes(limits.TEXT_BYTES)} of code and answers")
            self._texts[file] = text
        return self._texts[file]

    def text_or_nothing(self, file: ListedFile) -> str:
        try:
            return self.text(file)
        except UnreadableFileError:
            return ""

    def prose(self, file: ListedFile) -> str:
        """A notebook's Markdown and raw cells."""
        return self._notebook(file).prose

    def written_by(self, file: ListedFile) -> list[ListedFile]:
        """The files that a notebook makes with %%writefile."""
        written = self._notebook(file).written.items()
        return [ListedFile(f"{file.path}/", InMemory(name, body.encode())) for name, body in written]

    def misplaced_in(self, file: ListedFile) -> list[tuple[str, str]]:
        """A notebook's functions and classes that its cells may not leave as the student meant, each with why."""
        return self._notebook(file).misplaced

    def _notebook(self, file: ListedFile) -> notebooks.Notebook:
        self.text_or_nothing(file)
        return self._notebooks.get(file) or notebooks.Notebook("", "", "", {}, [])

    def all_text(self, file: ListedFile) -> str | None:
        """To be searched, and never graded: it has every cell of a notebook. None if the file cannot be read."""
        if file in self._texts:
            return self._notebooks[file].source if file in self._notebooks else self._texts[file]
        if self._search_left > 0:
            with suppress(UnreadableFileError):
                notebook = is_notebook(file.node.name)
                data = file.node.read(limits.NOTEBOOK_BYTES if notebook else limits.FILE_BYTES)
                # Most of a large notebook is pictures.
                self._search_left -= min(len(data), limits.FILE_BYTES) + len(data) // 10
                return notebooks.read_notebook(decode(data)).source if notebook else decode(data)
        return None

    def passed_over(self) -> list[ListedFile]:
        """What lies near the top of hidden folders, and of the others that were not searched."""
        due = deque((folder, node, 1) for folder, node in self._passed_over)
        due += ((folder, node, _HIDDEN_DEPTH) for folder, node in self._hidden if node.name != ".git")
        files: list[ListedFile] = []
        for _ in range(limits.FILES):
            if not due:
                break
            folder, node, depth = due.popleft()
            if node.kind == "file":
                files.append(ListedFile(folder, node))
            elif node.kind == "folder" and depth and len(due) < limits.FILES:
                below = 0 if node.name.lower() in _ENVIRONMENT_FOLDERS else depth - 1
                due += ((f"{folder}{node.name}/", child, below) for child in _by_name(node.children()))
        copies = tuple(folder for folder in self.course_copies if folder.lower().endswith("solutions/"))
        return [file for file in files if not file.folder.startswith(copies)]

    def repositories(self) -> list[FileNode]:
        """The .git of each folder that was searched."""
        return [node for _, node in self._hidden if node.name == ".git"]

    @cached_property
    def _hidden(self) -> list[tuple[str, FileNode]]:
        return [(folder, child) for folder, node in self._folders for child in _by_name(node.hidden())]

    def _walk(self, node: FileNode, folder: str, zip_depth: int) -> None:
        if folder.count("/") > limits.FOLDER_DEPTH:
            raise RefusedError(f"has folders nested more than {limits.FOLDER_DEPTH} deep")
        self._folders.append((folder, node))
        children = []
        try:
            for child in node.children():
                self._files_left = spend(self._files_left, 1, _FILES)
                children.append(child)
        except UnreadableFileError as error:
            self.closed.append(f"{folder or 'The folder'} {error}.")
        children.sort(key=lambda child: child.name)
        names = {child.name for child in children}
        unwanted = _unwanted_beside(names)
        for child in children:
            name = child.name.lower()
            if child.kind == "file":
                if size := child.unpacked_size():
                    unpacked = f"{megabytes(limits.UNPACKED_BYTES)} when unpacked"
                    self._unpacked_left = spend(self._unpacked_left, size, unpacked)
                if name.endswith(".zip"):
                    self._enter_zip(child, folder, zip_depth + 1)
                elif name.endswith(OTHER_ARCHIVES):
                    self.closed.append(f"{folder}{child.name} is not a zip, the only kind of archive that is read.")
                    self.archives.append(f"{folder}{child.name}")
                else:
                    self.files.append(ListedFile(folder, child))
            elif name in unwanted:
                if child.kind == "folder" and not names >= _PROJECT_FOLDERS:  # the project's tests have answers
                    self._passed_over.append((folder, child))
            elif child.kind != "folder":
                self.files.append(ListedFile(folder, child))
                may_hold_work = name.endswith(".zip") or (child.kind == "link" and "." not in name)
                (self.closed if may_hold_work else self.skipped).append(f"{folder}{child.name} {NOT_READ[child.kind]}.")
            elif name in _COURSE_FOLDERS:
                self.course_copies.add(folder)
                self._passed_over += [(folder, child)] if name == "checks" or "checks" not in names else []
            else:
                self._walk(child, f"{folder}{child.name}/", zip_depth)

    def _enter_zip(self, node: FileNode, folder: str, zip_depth: int) -> None:
        from grader.intake.archives import Archive  # zipfile is slow to import

        if zip_depth > limits.ZIP_DEPTH:
            raise RefusedError(f"has zips nested more than {limits.ZIP_DEPTH} deep")
        self._zips_left = spend(self._zips_left, 1, f"{limits.ZIPS} zips")
        try:
            archive = Archive(node, limits.ZIP_BYTES, limits.ZIP_INDEX_BYTES)
            tree = archive.tree(node.name)
        except UnreadableFileError as error:
            self.closed.append(f"{folder}{node.name} {error}.")
            return
        self._stored_left = spend(self._stored_left, archive.stored_size, f"{megabytes(limits.ZIP_BYTES)} of zips")
        self._index_left = spend(self._index_left, archive.index_size, _FILES)
        self._walk(tree, f"{folder}{node.name}/", zip_depth)
