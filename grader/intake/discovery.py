"""From the paths on the command line to one Source for each student. No student's work is read here."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from math import inf
from pathlib import Path

from grader.files.walk import is_clutter
from grader.intake import limits, lms
from grader.intake.class_or_submission import FolderClassifier, could_be_student, is_named_as_class, stem_of
from grader.intake.file_names import OTHER_ARCHIVES, catalogue_of, code_stem
from grader.intake.files import DiskRules, FileNode, Kind, OnDisk
from grader.intake.limits import UnreadableFileError
from grader.intake.source import Discovered, Source
from grader.intake.student_ids import IdRequest, assign_ids
from grader.model.course import Course
from grader.model.errors import UserError
from grader.model.text import listed, visible

_MAX_ENCLOSING_FOLDERS = 4
_SAMPLED_STUDENTS = 15


def discover(paths: Sequence[Path], course: Course, ignore: Sequence[Path] = ()) -> Discovered:
    """`ignore` holds what is nobody's work, such as the output folder and the roster."""
    ignored = frozenset(os.path.realpath(path) for path in ignore)
    rules = DiskRules(ignored)
    roots = {root.path: root for root in (_root(path, course, rules) for path in paths)}
    search = _Search(FolderClassifier(catalogue_of(course)))
    search.add_paths([root for root in roots.values() if len(roots) == 1 or root.path not in ignored], ignored)
    sources, clashes = assign_ids(search.requests)
    rules.links = _usual_links(sources)
    return Discovered(sources=sources, notes=[visible(note) for note in (*search.notes, *clashes)])


def _root(path: Path, course: Course, rules: DiskRules) -> OnDisk:
    """A path that the instructor typed is followed, even if it is a link."""
    if not path.exists():
        raise UserError(f"{path} does not exist. Give a submission, a folder of them, or an LMS download.")
    real = path.resolve()
    kind: Kind = "folder" if real.is_dir() else "file" if real.is_file() else "special"
    # Some installers hard-link the bundled course's files.
    trusted = kind == "file" or any(real.is_relative_to(course.root / folder) for folder in ("solutions", "exercises"))
    name = real.name if path.name in ("", "..") else path.name
    return OnDisk(name, str(real), kind, DiskRules(rules.ignored, inf) if trusted else rules)


def _usual_links(sources: list[Source]) -> int:
    """`cp -l` and backup tools link every student's files alike, which no one student can bring about."""
    counts = sorted(_links_in(source.root) or 1 for source in sources[:: len(sources) // _SAMPLED_STUDENTS + 1])
    return counts[(len(counts) - 1) // 2] if len(counts) > 1 else 1


def _links_in(node: FileNode, depth: int = limits.FOLDER_DEPTH) -> int:
    """How many hard links its first file has. Zero if it has none on disk."""
    with suppress(OSError, UnreadableFileError):
        if node.kind == "file" and isinstance(node, OnDisk):
            return Path(node.path).lstat().st_nlink
        if node.kind == "folder" and depth:
            return next(filter(None, (_links_in(child, depth - 1) for child in node.children())), 0)
    return 0


def _one(node: FileNode, origin: str, named: bool = False) -> IdRequest:
    return IdRequest(Source(student=stem_of(node), root=node), origin + node.name, named)


class _Search:
    def __init__(self, classifier: FolderClassifier) -> None:
        self.classifier = classifier
        self.requests: list[IdRequest] = []
        self.notes: list[str] = []

    def add_paths(self, roots: list[OnDisk], ignored: frozenset[str]) -> None:
        if download := self._download([*roots]):  # as in `grader grade download/*`
            self._add_class("", download)
            return
        classes = {root: self._class_in(root, alone=len(roots) == 1) for root in roots}
        count = sum(found is not None for found in classes.values())
        if 0 < count < len(roots) - count and _are_a_whole_folder(roots, ignored):
            # As in `grader grade class/*`, where a student's subfolders must not pass for classmates.
            classes = {root: found if is_named_as_class(root.name) else None for root, found in classes.items()}
        for root, found in classes.items():
            if found is not None:
                self._add_class(f"{root.name}/", found)
            elif could_be_student(root) or code_stem(root.name) or self.classifier.is_work(root) or len(roots) == 1:
                self.requests.append(_one(root, f"{Path(root.path).parent.name}/", named=True))
            else:
                self.notes.append(f"{root.name} is not a folder, a zip or an exercise, and was not graded.")

    def _class_in(self, root: OnDisk, alone: bool) -> lms.Download | None:
        """None if `root` is one submission."""
        node: FileNode = root
        if root.is_zip:
            from grader.intake.archives import Archive  # zipfile is slow to import

            with suppress(UnreadableFileError):  # reading it as one submission will say why
                node = Archive(root, sys.maxsize, limits.CLASS_ZIP_INDEX_BYTES).tree(stem_of(root))
        if node.kind != "folder":
            if alone and root.name.lower().endswith((".zip", *OTHER_ARCHIVES)) and is_named_as_class(stem_of(root)):
                raise UserError(f"{root.path} is damaged, or is not a zip. Download it again, or unpack it first.")
            return None
        name = node.name
        for _ in range(_MAX_ENCLOSING_FOLDERS):
            try:
                children = sorted(filter(_is_no_environment, node.children()), key=lambda child: child.name)
            except UnreadableFileError:
                return None
            if not children and node is root and is_named_as_class(name):
                raise UserError(f"{root.path} is empty. Put a folder or zip for each student in it.")
            if download := self._download(children):
                return download
            inner = self._enclosed(name, children, root.is_zip)
            if inner is None:
                return lms.Download([], children) if self.classifier.is_class(name, children) else None
            node, name = inner, name if is_named_as_class(name) else inner.name
        return None

    def _enclosed(self, name: str, children: list[FileNode], zipped: bool) -> FileNode | None:
        """The one folder that holds everything, unless it is the only student in a class."""
        containers = [child for child in children if could_be_student(child) or self.classifier.is_work(child)]
        if len(containers) != 1 or (inner := containers[0]).kind != "folder" or inner.name.lower() == "exercises":
            return None
        if not is_named_as_class(name) or is_named_as_class(inner.name):
            return inner
        with suppress(UnreadableFileError):
            inside = list(inner.children())
            if (zipped or self.classifier.is_named_as_part(inner)) and (
                self._download(inside) or self.classifier.is_class("", inside)
            ):
                return inner
        return None

    def _download(self, nodes: list[FileNode]) -> lms.Download | None:
        """A few names that happen to fit an LMS's pattern, among other work, do not make a download."""
        download = lms.recognise(nodes)
        if download and (others := sum(map(self._may_hold_work, download.rest))):
            students = sum(any(map(self._may_hold_work, source.root.children())) for source in download.sources)
            return download if students > others else None
        return download

    def _may_hold_work(self, node: FileNode) -> bool:
        return could_be_student(node) or self.classifier.is_work(node)

    def _add_class(self, origin: str, found: lms.Download) -> None:
        self.requests += [IdRequest(source, origin + source.root.name) for source in found.sources]
        unassigned = []
        for node in found.rest:
            if could_be_student(node):
                self.requests.append(_one(node, origin))
            else:
                unassigned.append(origin + node.name)
        if unassigned:
            self.notes.append(f"In no student's folder or zip, and not graded: {listed(unassigned)}.")


def _is_no_environment(node: FileNode) -> bool:
    named_so = node.kind == "folder" and node.name in ("venv", "env")
    return not (named_so and any(child.name == "pyvenv.cfg" for child in node.children()))


def _are_a_whole_folder(roots: list[OnDisk], ignored: frozenset[str]) -> bool:
    given = {Path(root.path) for root in roots}
    parent, *others = {path.parent for path in given}
    with suppress(OSError):
        unnamed = (path for path in parent.iterdir() if path not in given and str(path) not in ignored)
        return not others and all(is_clutter(path.name) for path in unnamed)
    return False
