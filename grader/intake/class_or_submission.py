"""Is this folder one submission, or a class?

It is told from the names at its top wherever they decide it, since what lies further in is the students' to choose.
"""

import re
from contextlib import suppress
from itertools import filterfalse, islice

from grader.intake.file_names import OTHER_ARCHIVES, Catalogue
from grader.intake.files import FileNode
from grader.intake.limits import RefusedError
from grader.intake.listing import Listing

_MANY_WORDS = re.compile(r"submissions|subs|students|repos|repositories|clones|handins|uploads|gradebook")
_CLASS_WORDS = re.compile(r"class|classroom|cohort|section|batch|inbox")
_COPY_WORDS = re.compile(r"archive|attempt|backup|copy|drafts?|handout|old|original|solutions|starter|v|version")
_PART_WORDS = re.compile(
    r"(?:answer|asset|assignment|check|code|doc|exercise|fig|figure|file|folder|helper|image|mistake|note|notebook"
    r"|output|part|plot|project|question|report|result|sample|screenshot|script|sheet|solution|task|test|tool|util)s?"
    r"|course|data|env|ex|final|homework|hw|img|lab|lesson|lib|main|master|my|new|of|pset|python|q|quiz|quizzes|source"
    rf"|src|untitled|venv|week|work|written|{_COPY_WORDS.pattern}"
)
_LAYOUT_FOLDERS = ("exercises", "quizzes")
_PICTURES_AND_DATA = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".csv", ".npy", ".npz")


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", name.lower())


def stem_of(node: FileNode) -> str:
    """A folder's name, or a file's without its extension."""
    if node.kind == "folder":
        return node.name
    return re.sub(r"(?<=.)\.(?:zip|py|py\.txt|ipynb|rar|7z|tgz|tar(?:\.\w+)?)$", "", node.name, flags=re.I)


def could_be_student(node: FileNode) -> bool:
    return node.kind in ("folder", "link") or node.name.lower().endswith((".zip", *OTHER_ARCHIVES))


def is_named_as_class(name: str) -> bool:
    """True for "lab2-submissions" and "section B", and false for "ada-section-b"."""
    words = [word for word in _words(name) if len(word) > 1 and not _PART_WORDS.fullmatch(word)]
    return any(map(_MANY_WORDS.fullmatch, words)) or (bool(words) and all(map(_CLASS_WORDS.fullmatch, words)))


def _holds_only_pictures(node: FileNode) -> bool:
    with suppress(RefusedError):
        files = Listing(node).files
        return bool(files) and all(file.node.name.lower().endswith(_PICTURES_AND_DATA) for file in files)
    return False


class FolderClassifier:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.course_words = {*_words(" ".join([catalogue.course.settings.title, *catalogue.items]))}

    def is_work(self, node: FileNode) -> bool:
        return node.kind != "folder" and self.catalogue.item_of(node.name) is not None

    def is_named_as_part(self, node: FileNode) -> bool:
        """True for "src", "ex1" or "homework 2 final", which name a part of someone's work and not a person."""
        words = _words(stem_of(node))
        return bool(words) and all(word in self.course_words or _PART_WORDS.fullmatch(word) for word in words)

    def is_class(self, name: str, children: list[FileNode]) -> bool:
        # A zip beside the folder that it was made from counts once.
        containers = [*{stem_of(it): it for it in children if could_be_student(it) and not self.is_work(it)}.values()]
        people = [child for child in containers if not self.is_named_as_part(child)]
        signs_of_one = any(map(self.is_work, children))
        layout_folders = sum(child.name.lower() in _LAYOUT_FOLDERS for child in containers)
        if signs_of_one or layout_folders:
            # Either a class with a loose file in it, or a submission with packages and old copies in it.
            needed = 1 if is_named_as_class(name) else signs_of_one + layout_folders + 1
            with_work = (person for person in people if self._items_in(person))
            return len(people) >= needed and len([*islice(with_work, needed)]) == needed
        if is_named_as_class(name):
            return bool(containers)
        return len([*islice(filterfalse(_holds_only_pictures, people), 2)]) > 1 or self._repeat_an_item(containers)

    def _repeat_an_item(self, containers: list[FileNode]) -> bool:
        """Whatever they are called, two folders with the same exercise are two students, unless one is a copy."""
        originals = [node for node in containers if not any(map(_COPY_WORDS.fullmatch, _words(node.name)))]
        seen: set[str] = set()
        for node in originals if len(originals) > 1 else ():
            items = self._items_in(node)
            if seen & items:
                return True
            seen |= items
        return False

    def _items_in(self, node: FileNode) -> set[str]:
        """What cannot be looked into may hold anything."""
        with suppress(RefusedError):
            listing = Listing(node)
            if not listing.closed:
                return {item for file in listing.files if (item := self.catalogue.item_of(file.node.name))}
        return {*self.catalogue.items}
