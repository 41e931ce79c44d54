"""Reading the marks file."""

import re
from functools import lru_cache
from pathlib import Path

from grader.files import yaml_records, yaml_tree
from grader.files.decoding import decode, read_capped
from grader.files.versioned import NewerFormatError
from grader.marks.late import is_after_deadline
from grader.model.course import LatePolicy
from grader.model.errors import FileError
from grader.model.marks import FORMAT, Marks
from grader.model.times import parse_time


def load_marks(path: Path, late: LatePolicy | None = None) -> Marks:
    """Empty if there is no such file."""
    if not path.exists():
        return Marks()
    marks = parse_marks(text := decode(read_capped(path, yaml_tree.MAX_BYTES)), path)
    for student, extension in marks.extensions.items():
        if late and extension.until and not is_after_deadline(parse_time(extension.until), late):
            cause = f"this extension ends before the deadline, {late.deadline}. Correct its date, or remove it."
            raise FileError(path, yaml_records.find(tree_of(text, path), "extensions", student).line, cause)
    return marks


@lru_cache(maxsize=1)  # what one save checks is what the next edits
def tree_of(text: str, path: Path) -> yaml_tree.YamlNode:
    return yaml_tree.parse(text, path)


@lru_cache(maxsize=2)  # what one save checks is what the next starts from, and what the open pages are shown
def parse_marks(text: str, path: Path) -> Marks:
    if conflict := re.search(r"^<{7} ", text, re.M):
        cause = (
            "holds an unfinished git merge. Delete git's <<<<<<<, ======= and >>>>>>> lines. "
            "Keep the marks of both sides: `grader review` shows any that disagree."
        )
        raise FileError(path, text.count("\n", 0, conflict.start()) + 1, cause)
    tree = tree_of(text, path)
    sections = {key.text: value for key, value in tree.pairs or ()}
    if "format" in sections and yaml_records.convert(sections["format"], int, path) > FORMAT:
        raise NewerFormatError(path, None, "was written by a newer rope-grader. Upgrade to read it.")
    marks = yaml_records.convert(tree, Marks, path)
    for student, time in marks.submitted.items():
        try:
            parse_time(time)
        except ValueError as error:
            raise FileError(path, yaml_records.find(tree, "submitted", student).line, str(error)) from None
    return marks
