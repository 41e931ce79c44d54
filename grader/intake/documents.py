"""The words in a word processor's file, or an LMS's text box. They are searched, and never graded."""

import re
from contextlib import suppress

from grader.intake import limits
from grader.intake.files import FileNode
from grader.intake.limits import RefusedError, UnreadableFileError

_BODIES = {".docx": ("word", "document.xml"), ".odt": ("content.xml",)}
_TEXT_BOX = "text.html"  # how the name ends in Moodle's downloads and Canvas's
_BREAK = re.compile(r"</(?:w:p|text:p|text:h|p|div|li)>|<(?:w:br|text:line-break|br|pre)\b[^<>]*>")
_SPACE = re.compile(r"<(?:w:tab|text:tab|text:s)(?: text:c=\"\d+\")?/>")


def is_searchable(name: str) -> bool:
    return name.lower().endswith((*_BODIES, _TEXT_BOX))


def words_in(document: FileNode) -> str:
    """A line for each paragraph. Empty if it cannot be read."""
    from html import unescape

    with suppress(UnreadableFileError, RefusedError, StopIteration):
        xml = _body_of(document).read(limits.DOCUMENT_TEXT_BYTES).decode(errors="replace")
        text = unescape(re.sub(r"<[^<>]*>", "", _SPACE.sub(" ", _BREAK.sub("\n", xml))))
        return text[: limits.FILE_BYTES].replace("\xa0", " ")
    return ""


def _body_of(document: FileNode) -> FileNode:
    if document.name.lower().endswith(_TEXT_BOX):
        return document
    from grader.intake.archives import Archive  # zipfile is slow to import

    node = Archive(document, limits.DOCUMENT_BYTES, limits.MB).tree("")
    for name in _BODIES[document.name[document.name.rindex(".") :].lower()]:
        node = next(child for child in node.children() if child.name == name)
    return node
