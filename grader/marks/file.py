"""Reading the marks file."""

from pathlib import Path

from grader.files import yaml_records, yaml_tree
from grader.files.versioned import NewerFormatError
from grader.files.yaml_tree import YamlNode
from grader.model.errors import FileError
from grader.model.marks import FORMAT, MarkKey, Marks
from grader.model.times import parse_time


def load_marks(path: Path) -> Marks:
    """Empty if there is no such file."""
    return marks_from(yaml_tree.read(path), path) if path.exists() else Marks()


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
