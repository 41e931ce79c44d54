"""Reading the marks file."""

from pathlib import Path

from grader.files import yaml_records, yaml_tree
from grader.files.versioned import NewerFormatError
from grader.files.yaml_tree import YamlNode
from grader.marks.late import is_after_deadline
from grader.model.course import LatePolicy
from grader.model.errors import FileError
from grader.model.marks import FORMAT, MarkKey, Marks
from grader.model.times import parse_time


def load_marks(path: Path, late: LatePolicy | None = None) -> Marks:
    """Empty if there is no such file."""
    if not path.exists():
        return Marks()
    marks = marks_from(tree := yaml_tree.read(path), path)
    for student, extension in marks.extensions.items():
        if late and extension.until and not is_after_deadline(parse_time(extension.until), late):
            cause = f"this extension ends before the deadline, {late.deadline}. Correct its date, or remove it."
            raise FileError(path, yaml_records.find(tree, "extensions", student).line, cause)
    return marks


def marks_from(tree: YamlNode, path: Path) -> Marks:
    sections = {key.text: value for key, value in tree.pairs or ()}
    if "format" in sections and yaml_records.convert(sections["format"], int, path) > FORMAT:
        raise NewerFormatError(path, None, "was written by a newer rope-grader. Upgrade to read it.")
    marks = yaml_records.convert(tree, Marks, path)
    for student, time in marks.submitted.items():
        try:
            parse_time(time)
        except ValueError as error:
            raise FileError(path, yaml_records.find(tree, "submitted", student).line, str(error)) from None
    if len(marks.by_answer) < len(marks.marks):
        _refuse_contradictions(marks, sections.get("marks", tree), path)
    return marks


def _refuse_contradictions(marks: Marks, section: YamlNode, path: Path) -> None:
    """Merging two markers' files can leave two marks for one answer. That is harmless only if they agree."""
    lines = [entry.line for entry in section.items or [section] * len(marks.marks)]
    first: dict[MarkKey, int] = {}
    for index, mark in enumerate(marks.marks):
        earlier = first.setdefault(mark.key, index)
        if marks.marks[earlier] != mark:
            raise FileError(path, lines[index], f"this answer has another mark on line {lines[earlier]}. Keep one.")
