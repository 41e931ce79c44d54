"""Telling apart several files that could be the same thing."""

from grader.files import yaml_tree
from grader.model.errors import FileError


def essence(text: str, prose: bool = False) -> str:
    """Without blank lines, trailing spaces or whole-line comments, which editors and notebook exports change."""
    lines = (line.rstrip() for line in text.split("\n"))
    return "\n".join(line for line in lines if line and (prose or not line.lstrip().startswith("#")))


def is_blank_sheet(text: str) -> bool:
    try:
        sheet = yaml_tree.parse(text, "")
    except FileError:
        return False
    answers = [sheet] if sheet.pairs is None else [answer for _, answer in sheet.pairs]
    return all(
        answer.is_null or not (answer.items or answer.pairs or (answer.text or "").strip()) for answer in answers
    )
