"""The branches of a cloned repository. Only the one that is checked out has files to read."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from grader.intake import limits
from grader.intake.files import FileNode
from grader.intake.limits import UnreadableFileError

_BRANCH = re.compile(r"^(\w{40,64}) refs/(heads|remotes/[^/\s]+)/(\S+)$", re.M)
_NOT_FOR_WORK = ("HEAD", "feedback")  # GitHub Classroom makes the second in every repository
_MOST_ENTRIES = 200


def other_branch(git: FileNode) -> str:
    """One that is at another commit. Empty if none is, or if a commit and not a branch was checked out."""
    with suppress(UnreadableFileError):
        entries = {child.name: child for child in islice(git.children(), _MOST_ENTRIES)} if git.kind == "folder" else {}
        head, packed = (_text(entries[name]) if name in entries else "" for name in ("HEAD", "packed-refs"))
        loose = islice(_loose(entries["refs"], "refs"), _MOST_ENTRIES) if "refs" in entries else ()
        commits = {(home, name): commit for commit, home, name in _BRANCH.findall("\n".join([packed, *loose]))}
        own = head.removeprefix("ref: refs/heads/")
        if commit := commits.get(("heads", own)):
            others = (name for (_, name), at in commits.items() if at != commit and name not in (own, *_NOT_FOR_WORK))
            return min(others, default="")
    return ""


def _loose(node: FileNode, path: str) -> Iterator[str]:
    """A line for each file, as packed-refs would have it. A folder gives an empty one, and so counts too."""
    yield f"{_text(node)} {path}" if node.kind == "file" else ""
    if node.kind == "folder" and path.count("/") < limits.FOLDER_DEPTH and path != "refs/tags":
        for child in node.children():
            yield from _loose(child, f"{path}/{child.name}")


def _text(node: FileNode) -> str:
    return node.read(limits.FILE_BYTES).decode(errors="replace").strip()
