"""The words in a word processor's file. They are only searched for signs of work, and never graded."""

import re
from contextlib import suppress

from grader.intake import limits
from grader.intake.files import FileNode
from grader.intake.limits import RefusedError, UnreadableFileError

_BODIES = {".docx": ("word", "document.xml"), ".odt": ("content.xml",)}
_BREAK = re.compile(r"</(?:w:p|text:p|text:h)>|<(?:w:br|text:line-break)\b[^<>]*>")
_SPACE = re.compile(r"<(?:w:tab|text:tab|text:s)(?: text:c=\"\d+\")?/>")


def is_searchable(name: str) -> bool:
    return name.lower().endswith((*_BODIES,))


def words_in(document: FileNode) -> str:
    """A line for each paragraph. Empty if it cannot be read."""
    from html import unescape

    from grader.intake.archives import Archive  # zipfile is slow to import

    with suppress(UnreadableFileError, RefusedError, StopIteration):
        node = Archive(document, limits.DOCUMENT_BYTES, limits.MB).tree("")
        for name in _BODIES[document.name[document.name.rindex(".") :].lower()]:
            node = next(child for child in node.children() if child.name == name)
        xml = node.read(limits.DOCUMENT_TEXT_BYTES).decode(errors="replace")
        return unescape(re.sub(r"<[^<>]*>", "", _SPACE.sub(" ", _BREAK.sub("\n", xml))))[: limits.FILE_BYTES]
    return ""
