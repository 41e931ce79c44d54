"""From the paths on the command line to one Source for each student."""

import os
import sys
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from grader.files.walk import is_clutter
from grader.intake import limits, lms
from grader.intake.class_or_submission import (
    FewStudentsError,
    FolderClassifier,
    TwoReadingsError,
    could_be_student,
    is_called_submissions,
    owner_of,
    sample_of,
    stem_of,
)
from grader.intake.file_names import OTHER_ARCHIVES, catalogue_of, code_stem
from grader.intake.files import DiskRules, FileNode, Kind, OnDisk
from grader.intake.limits import UnreadableFileError
from grader.intake.source import Discovered, Source
from grader.intake.student_ids import IdRequest, assign_ids
from grader.model.course import Course
from grader.model.errors import UserError
from grader.model.text import listed, visible

Layout = Literal["one", "class"]  # what the instructor says that each PATH is

_MAX_ENCLOSING_FOLDERS = 6


def discover(
    paths: Sequence[Path],
    course: Course,
    ignore: Sequence[Path] = (),
    layout: Layout | None = None,
    enrolled: Collection[str] = (),
    earlier: Mapping[str, str] | None = None,
) -> Discovered:
    """`ignore` holds what is nobody's work, such as the output folder and the roster.

    `enrolled` holds the roster's ids, and `earlier` the place of each student that the output folder has.
    """
    ignored = frozenset(os.path.realpath(path) for path in ignore)
    rules = DiskRules(ignored)
    roots = {root.path: root for root in (_root(path, course, rules) for path in paths)}
    known = {student.lower() for student in (*enrolled, *(earlier or ()))}
    search = _Search(FolderClassifier(catalogue_of(course)), layout, {*enrolled}, known)
    search.add_paths([root for root in roots.values() if len(roots) == 1 or root.path not in ignored], ignored)
    sources, clashes = assign_ids(search.requests, earlier or {})
    rules.links = _usual_links(sources)
    classmates = frozenset(known | {source.student.lower() for source in sources})
    sample = tuple(sample_of([source.root for source in sources]))
    vouched = {student.lower() for student in enrolled}
    return Discovered(
        sources=[
            replace(
                source,
                classmates=classmates,
                class_sample=sample,
                may_be_section=source.may_be_several and not layout and source.student.lower() not in vouched,
            )
            for source in sources
        ],
        notes=[visible(note) for note in (*search.notes, *clashes)],
    )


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
    counts = sorted(_links_in(root) or 1 for root in sample_of([source.root for source in sources]))
    return counts[(len(counts) - 1) // 2] if len(counts) > 1 else 1


def _links_in(node: FileNode, depth: int = limits.FOLDER_DEPTH) -> int:
    """How many hard links its first file has. Zero if it has none on disk."""
    with suppress(OSError, UnreadableFileError):
        if node.kind == "file" and isinstance(node, OnDisk):
            return Path(node.path).lstat().st_nlink
        if node.kind == "folder" and depth:
            return next(filter(None, (_links_in(child, depth - 1) for child in node.children())), 0)
    return 0


class _Search:
    def __init__(
        self, classifier: FolderClassifier, layout: Layout | None, enrolled: set[str], known: set[str]
    ) -> None:
        self.classifier, self.layout, self.enrolled, self.known = classifier, layout, enrolled, known
        self.requests: list[IdRequest] = []
        self.notes: list[str] = []

    def add_paths(self, roots: list[OnDisk], ignored: frozenset[str]) -> None:
        if self.layout != "one" and (download := self._download([*roots])):  # as in `grader grade download/*`
            self._add_class("", str(Path(roots[0].path).parent), download)
            return
        folders = Counter(Path(root.path).parent for root in roots if self.classifier.is_work(root))
        if not self.layout and (shared := [folder for folder, files in folders.items() if files > 1]):
            raise UserError(
                f"Several files of {shared[0]} were given, and each PATH is graded apart. If they are one student's, "
                "give their folder. If each is a student's whole work, add --one."
            )
        readings = {root: self._reading(root, alone=len(roots) == 1) for root in roots}
        count = sum(found is not None for found in readings.values())
        if 0 < count < len(roots) - count and _are_a_whole_folder(roots, ignored):
            # As in `grader grade class/*`, where a student's subfolders must not pass for classmates.
            readings = {root: found if is_called_submissions(root.name) else None for root, found in readings.items()}
        for root, found in readings.items():
            folder = Path(root.path).parent
            if isinstance(found, TwoReadingsError):
                raise UserError(str(found))
            if found is not None:
                self._add_class(f"{root.name}/", root.path, found)
            elif could_be_student(root) or code_stem(root.name) or self.classifier.is_work(root) or len(roots) == 1:
                source = Source(student=stem_of(root), root=root, place=str(folder), may_be_several=not self.layout)
                self.requests.append(IdRequest(source, f"{folder.name}/{root.name}", named=True))
            else:
                self.notes.append(f"{root.name} is not a folder, a zip or an exercise, and was not graded.")

    def _reading(self, root: OnDisk, alone: bool) -> lms.Download | TwoReadingsError | None:
        """None if `root` is one submission."""
        if self.layout == "one":
            return None
        said_class = self.layout == "class"
        node = _opened(root)
        if node.kind != "folder":
            is_archive = root.name.lower().endswith((".zip", *OTHER_ARCHIVES))
            if is_archive and (said_class or (alone and is_called_submissions(root.name))):
                raise UserError(f"{root.path} is damaged, or is not a zip. Download it again, or unpack it first.")
            if said_class:
                raise UserError(f"{root.path} is a file, so it cannot be a class. Give a folder, or leave out --class.")
            return None
        if (said_class or is_called_submissions(root.name)) and _children(node) == []:
            raise UserError(f"{root.path} is empty. Put a folder or zip for each student in it.")
        try:
            return self._class_in(node, root.path, said_class, _MAX_ENCLOSING_FOLDERS)
        except TwoReadingsError as error:
            return error

    def _class_in(self, node: FileNode, path: str, said_class: bool, depth: int) -> lms.Download | None:
        """`path` is the nearest that the instructor could type. Raises TwoReadingsError."""
        if not depth or (children := _children(node)) is None:
            return None
        if download := self._download(children):
            return download
        is_settled = said_class or is_called_submissions(node.name)
        if inner := self.classifier.enclosed(children):
            found = self._class_within(node, inner, path, said_class, depth - 1)
            if found or not is_settled:
                return found
        try:
            if not (said_class or self.classifier.is_class(children, is_settled)):
                return None
            if not is_settled and node.name.lower() in self.known:
                raise TwoReadingsError("looks like a class, but has the id of a student")
        except TwoReadingsError as error:
            raise TwoReadingsError(f"{path} {error}. Say which: grade {path} with --one or with --class.") from None
        if not said_class:
            self._require_students(path, students := self.classifier.students_among(children))
            is_known = any(owner_of(student.name).lower() in self.known for student in students)
            if not (is_settled or is_known) and self.classifier.may_be_copies(students):
                raise FewStudentsError(
                    f"{path} could be a class with {listed([it.name for it in students])} in it, or one student's "
                    f"copies of their work. Say which: grade {path} with --class or with --one."
                )
        return lms.Download([], children)

    def _class_within(
        self, outer: FileNode, inner: FileNode, path: str, said_class: bool, depth: int
    ) -> lms.Download | None:
        """The class in `outer`'s only folder, unless that folder may be a class's only student."""
        inner_path = inner.path if isinstance(inner, OnDisk) else path
        node = _opened(inner)
        if node.kind != "folder":
            return None
        is_settled = said_class or is_called_submissions(outer.name)
        if not is_settled or is_called_submissions(inner.name):
            found = self._class_in(node, inner_path, said_class, depth)
            if not (found or is_settled or outer.name.lower() in self.known) and node.name.lower() in self.known:
                raise TwoReadingsError(
                    f"{path} could be one student's work, or a class with only {node.name} in it. "
                    "Say which, with --one or --class."
                )
            return found
        is_zipped = not isinstance(outer, OnDisk)  # zipping a folder encloses all that it holds
        try:
            found = self._class_in(node, inner_path, False, depth)
        except FewStudentsError:
            found = self._class_in(node, inner_path, True, depth)
        except TwoReadingsError:
            return self._class_in(node, inner_path, said_class, depth) if is_zipped else None
        is_enclosed = is_zipped or not is_called_submissions(outer.name)
        return found if found and (found.sources or is_enclosed) else None

    def _require_students(self, path: str, students: list[FileNode]) -> None:
        if sections := self.classifier.sections_among(students):
            raise TwoReadingsError(
                f"In {path}, {listed(sections)} could each be one student's work or a class. If they are classes, "
                f"give each as a PATH, as in {Path(path, '*')}. If they are students, add --class. "
                "If it is all one student's, add --one."
            )
        if files := self.classifier.split_files(students):
            raise TwoReadingsError(
                f"In {path}, {listed(files)} hold different exercises, so they could be one student's or two. "
                "Put each student's files in a folder. Or say which, with --one or --class."
            )

    def _download(self, nodes: list[FileNode]) -> lms.Download | None:
        """A few names that happen to fit an LMS's pattern, among other work, do not make a download."""
        download = lms.recognise(nodes, self.enrolled)
        if download and (others := sum(map(self._may_hold_work, download.rest))):
            students = sum(any(map(self._may_hold_work, source.root.children())) for source in download.sources)
            return download if students > others else None
        return download

    def _may_hold_work(self, node: FileNode) -> bool:
        return could_be_student(node) or self.classifier.is_work(node)

    def _add_class(self, origin: str, place: str, found: lms.Download) -> None:
        if found.doubt:
            raise UserError(visible(found.doubt))
        self.requests += [IdRequest(replace(it, place=place), origin + it.root.name) for it in found.sources]
        owners: dict[str, list[FileNode]] = {}
        students = self.classifier.students_among(found.rest)
        for node in sorted(students, key=lambda node: (len(stem_of(node)), node.kind != "folder")):
            owners.setdefault(owner_of(node.name), []).append(node)
        for root, *copies in owners.values():
            source = Source(student=stem_of(root), root=root, copies=(*copies,), place=place, may_be_several=True)
            self.requests.append(IdRequest(source, origin + root.name))
        if unassigned := sorted(origin + node.name for node in {*found.rest} - {*students}):
            self.notes.append(f"In no student's folder or zip, and not graded: {listed(unassigned)}.")


def _opened(node: FileNode) -> FileNode:
    """A zip on disk as a folder. One that is damaged stays a file: reading it as a submission will say why."""
    if node.is_zip and isinstance(node, OnDisk):
        from grader.intake.archives import Archive  # zipfile is slow to import

        with suppress(UnreadableFileError):
            return Archive(node, sys.maxsize, limits.CLASS_ZIP_INDEX_BYTES).tree(stem_of(node))
    return node


def _children(node: FileNode) -> list[FileNode] | None:
    try:
        return sorted(filter(_is_no_environment, node.children()), key=lambda child: child.name)
    except UnreadableFileError:
        return None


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
