"""Is this folder one submission, or a class?

One student has each item once, so folders side by side that hold the same item are different students'. Where that
does not settle it, nothing is guessed.
"""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from itertools import combinations, takewhile

from grader.intake.file_names import OTHER_ARCHIVES, Catalogue, is_picture_or_data
from grader.intake.files import FileNode
from grader.intake.limits import RefusedError
from grader.intake.listing import ListedFile, Listing, searched
from grader.model.text import listed

_SAMPLED_STUDENTS = 15
_MOST_SCRIPTS = 30
_MOST_COPIES = 8  # that one student would keep of their work
_LEAST_OWN_LINES = 10  # fewer may well be alike by chance
_EXTENSION = re.compile(r"(?<=.)\.(?:zip|py|py\.txt|ipynb|rar|7z|tgz|tar(?:\.\w+)?)$", re.I)
_DOWNLOADED_AGAIN = re.compile(r"(?<=.)(?: ?\(\d\d?\)|(?: -)? copy(?: \d)?)$", re.I)
# These words never make a folder one student's. They only keep hw-old beside hw from being proof of a second student.
_COPY_WORDS = "attempt|backup|copy|draft|final|handout|old|original|starter|version"
_COPY_WORD = re.compile(rf"(?<![a-z])(?:(?:{_COPY_WORDS})\W?\d?|v\d\d?)(?![a-z\d])", re.I)


class TwoReadingsError(Exception):
    """The message says what the two readings are."""


class FewStudentsError(TwoReadingsError):
    """If it is a class, its students are plain to see."""


def stem_of(node: FileNode) -> str:
    """A folder's name, or a file's without its extension."""
    return node.name if node.kind == "folder" else _EXTENSION.sub("", node.name)


def owner_of(name: str) -> str:
    """The folder ada, ada.zip and "ada (1).zip" all have one."""
    return _DOWNLOADED_AGAIN.sub("", _EXTENSION.sub("", name))


def _person_in(name: str) -> str:
    """Empty for a name such as backup, which says only that it is a copy."""
    return _COPY_WORD.sub("", owner_of(name)).strip(" _-.()")


def could_be_student(node: FileNode) -> bool:
    return node.kind in ("folder", "link") or node.name.lower().endswith((".zip", *OTHER_ARCHIVES))


def is_called_submissions(name: str) -> bool:
    return "submissions" in name.lower()


def sample_of(students: list[FileNode]) -> list[FileNode]:
    return students[:: len(students) // _SAMPLED_STUDENTS + 1]


def side_by_side(listing: Listing, catalogue: Catalogue) -> dict[str, list[str]]:
    """By item, the places within one submission that each hold it, as different students' would."""
    places: dict[tuple[str, str], dict[str, str]] = {}
    found = _items_in(listing, catalogue)
    copies = Counter(item for _, item in found)
    for file, item in found:
        parts = file.path.split("/") if copies[item] > 1 else []
        for depth, part in enumerate(parts):
            if (person := _person_in(part)) and not (catalogue.is_own_name(person) or catalogue.item_of(part)):
                places.setdefault((item, "/".join(parts[:depth])), {}).setdefault(person, "/".join(parts[: depth + 1]))
    return {item: [*owners.values()] for (item, _), owners in places.items() if len(owners) > 1}


def split_between(files: Mapping[str, str], catalogue: Catalogue) -> dict[str, str]:
    """By item, its folder, if folders that the course does not name share the items out. `files` has their paths."""
    parts = {item: path.split("/") for item, path in files.items()}
    depth = len([*takewhile(lambda names: len({*names}) == 1, zip(*parts.values(), strict=False))])
    folders = {item: path[depth] for item, path in parts.items() if len(path) > depth + 1}
    strange = {
        item: name
        for item, name in folders.items()
        if not (catalogue.is_own_name(owner_of(name)) or catalogue.name_within(name))
    }
    return strange if len({*map(owner_of, strange.values())}) > 1 else {}


def has_folders(node: FileNode, names: set[str]) -> bool:
    """Whether it uses two of these names too, which makes them parts of the work and not people."""
    with suppress(RefusedError):
        return len(names.intersection(part for file in Listing(node).files for part in file.path.split("/"))) > 1
    return False


def _items_in(listing: Listing, catalogue: Catalogue) -> list[tuple[ListedFile, str]]:
    """By their names or, where no exercise goes by its name, by what Python files define."""
    found = [(file, item) for file in listing.files if (item := catalogue.item_of(file.node.name, file.folder))]
    if not any(item in catalogue.exercises for _, item in found):
        scripts = [file for file in listing.files if catalogue.is_script(file.node.name)][:_MOST_SCRIPTS]
        found += [(file, item) for file in scripts for item in catalogue.exercises_in(listing.text_or_nothing(file))]
    return found


class FolderClassifier:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self._items = cache(self._items_of)

    def is_work(self, node: FileNode) -> bool:
        return node.kind != "folder" and self.catalogue.item_of(node.name) is not None

    def is_script(self, node: FileNode) -> bool:
        return node.kind == "file" and self.catalogue.is_script(node.name)

    def is_own(self, node: FileNode) -> bool:
        """Named as the course names a part of the work: ex1_turn.py, exercises/ or ex1/."""
        return self.is_work(node) or (could_be_student(node) and self.catalogue.is_own_name(stem_of(node)))

    def enclosed(self, children: list[FileNode]) -> FileNode | None:
        """The one folder or zip that holds everything."""
        entries = [it for it in children if could_be_student(it) or self.is_work(it) or self.is_script(it)]
        inner = entries[0] if len(entries) == 1 else None
        return inner if inner and (inner.kind == "folder" or inner.is_zip) and not self.is_own(inner) else None

    def is_class(self, children: list[FileNode], called_submissions: bool) -> bool:
        """Raises TwoReadingsError."""
        children = searched(children)
        own = [child for child in children if self.is_own(child)]
        others = [*{owner_of(it.name): it for it in children if could_be_student(it) and not self.is_own(it)}.values()]
        scripts = [*{owner_of(it.name): it for it in children if self.is_script(it)}.values()]
        if called_submissions:
            if any(map(self._items, (*others, *scripts))) or (not own and (others or scripts)):
                return True
            if parts := [it for it in own if could_be_student(it) and not self.catalogue.is_course_folder(it.name)]:
                raise TwoReadingsError(_either(parts))
            return False
        originals = [*{person: node for node in others if (person := _person_in(node.name))}.values()]
        if self._share_an_item(originals, 3 if own else 2):
            return True
        strangers = [it for it in scripts if not own or not self.catalogue.name_within(it.name)]
        if self._share_an_item([*strangers, *(() if own else others)], 2):
            raise TwoReadingsError(_either([*others, *strangers]))
        rivals = [it for it in originals if self._items(it)] if own else [it for it in others if not _is_nobody(it)]
        if len(rivals) > 1:
            raise TwoReadingsError(_either(rivals))
        return False

    def may_be_copies(self, students: list[FileNode]) -> bool:
        """Whether they could all be one student's: there are only two, or their code is much the same."""
        if len({owner_of(node.name) for node in students}) > _MOST_COPIES:
            return False
        holders = [*{owner_of(node.name): node for node in students if self._items(node)}.values()]
        if len(holders) < 3:
            return True
        *others, longest = sorted(map(self._own_lines, holders), key=len)
        alike = all(5 * len(lines & longest) >= 4 * len(lines) for lines in others)
        return alike and len(others[-1]) >= _LEAST_OWN_LINES

    def _own_lines(self, node: FileNode) -> set[str]:
        listing, lines = Listing(node), set()
        for file, item in _items_in(listing, self.catalogue):
            if item in self.catalogue.exercises:
                texts = listing.text_or_nothing(file), self.catalogue.starters[item]
                written, stub = ({*map(str.strip, text.split("\n"))} for text in texts)
                lines |= written - stub
        return lines

    def students_among(self, children: list[FileNode]) -> list[FileNode]:
        """In a class: each folder and zip, and each Python file that is someone's whole submission."""
        folders = [child for child in children if could_be_student(child) and not self.is_work(child)]
        scripts = [child for child in children if self.is_script(child) and (not folders or self._items(child))]
        return [*folders, *scripts]

    def split_files(self, students: list[FileNode]) -> list[str]:
        """Two lone files with no exercise in common, which may well be one student's."""
        kinds = {self._items(node): node.name for node in reversed(students) if self.is_script(node)}
        pairs = combinations([items for items in kinds if items], 2)
        return next((sorted([kinds[one], kinds[other]]) for one, other in pairs if not one & other), [])

    def sections_among(self, students: list[FileNode]) -> list[str]:
        """Their names, if most of them look like classes themselves. A few such are held when they are read."""
        sample, sections = sample_of(students), []
        for node in sample:
            with suppress(RefusedError):
                if not side_by_side(Listing(node), self.catalogue):
                    continue
            sections.append(node.name)
        return sections if 2 * len(sections) > len(sample) else []

    def _share_an_item(self, nodes: list[FileNode], count: int) -> bool:
        holders = dict.fromkeys(self.catalogue.items, 0)
        for node in nodes if len(nodes) >= count else ():
            for item in self._items(node):
                holders[item] += 1
                if holders[item] == count:
                    return True
        return False

    def _items_of(self, node: FileNode) -> frozenset[str]:
        with suppress(RefusedError):
            return frozenset(item for _, item in _items_in(Listing(node), self.catalogue))
        return frozenset()


def _either(nodes: list[FileNode]) -> str:
    return f"could be one student's work, or a class with {listed([node.name for node in nodes])} in it"


def _is_nobody(node: FileNode) -> bool:
    with suppress(RefusedError):
        names = [file.node.name for file in Listing(node).files]
        return bool(names) and all(is_picture_or_data(name) or name.startswith("test_") for name in names)
    return False
