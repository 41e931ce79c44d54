"""Saving one mark. Only that mark's text changes, so all that the instructor typed around it stays as typed."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
import yaml
from filelock import FileLock, Timeout

from grader.files import atomic, yaml_tree
from grader.files.decoding import decode
from grader.marks.file import marks_from
from grader.model.errors import FileError, UserError
from grader.model.marks import FORMAT, Mark, Marks

NEW_FILE = f"""\
# The instructor's decisions. Edit this file freely and commit it: every regrade applies it again.
format: {FORMAT}

# overrides:
#   STUDENT:
#     ITEM: {{score: 8, reason: Shown working in office hours}}
# extensions:
#   STUDENT: {{until: 2030-02-03 17:00, reason: Illness}}
# submitted:
#   STUDENT: 2030-02-01 09:30
# dropped:
#   ITEM: [CHECK]

marks:
"""
LOCK_SECONDS = 20

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def save_mark(path: Path, mark: Mark) -> None:
    """Add `mark`, or replace the mark that its answer has. It is on the disk when this returns."""
    path = path.resolve()  # a link to the file stays a link
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(f".{path.name}.lock"), timeout=LOCK_SECONDS):
            while not _try_to_save(path, mark):
                pass
    except Timeout:
        raise UserError(f"Another grader is writing to {path}. Try again in a moment.") from None
    except OSError as error:
        raise UserError(f"Cannot write to {path}: {error.strerror}. Fix that, then try again.") from error


def _try_to_save(path: Path, mark: Mark) -> bool:
    """False if an editor, which takes no lock, saved the file meanwhile."""
    data = _bytes(path)
    text = decode(data) or NEW_FILE
    before = _parse(text, path)
    if before.by_answer.get(mark.key) == mark:
        return True
    edited = _edit(text if text.endswith("\n") else text + "\n", before, mark)
    if not _says(edited, path, before, mark):
        cause = "is laid out in a way that review cannot safely add to. Write `marks:` as a list, with no aliases."
        raise FileError(path, None, cause)
    if _bytes(path) != data:
        return False
    atomic.write(path, edited.replace("\n", "\r\n") if b"\r\n" in data else edited, durable=True)
    return True


def _bytes(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


@lru_cache(maxsize=1)  # what one save checks is what the next one starts from
def _parse(text: str, path: Path) -> Marks:
    return marks_from(yaml_tree.parse(text, path), path)


def _says(edited: str, path: Path, before: Marks, mark: Mark) -> bool:
    """Whether the edit changed that one mark and nothing else."""
    try:
        after = _parse(edited, path)
    except FileError:
        return False
    same_rest = msgspec.structs.replace(after, marks=()) == msgspec.structs.replace(before, marks=())
    return same_rest and after.by_answer == before.by_answer | {mark.key: mark}


def _edit(text: str, before: Marks, mark: Mark) -> str:
    root = yaml.compose(text, _Loader)
    sections = root.value if isinstance(root, yaml.MappingNode) else []
    key, entries = next(((key, value) for key, value in sections if key.value == "marks"), (None, None))
    if key is None or entries is None:
        return f"{text}\nmarks:\n  - {_render(mark, 4, flow=False)}\n"
    if mark.key not in before.by_answer:
        return _insert(text, key, entries, mark)
    for entry, old in reversed(list(zip(entries.value, before.marks, strict=True))):
        if old.key == mark.key:
            start, column = entry.start_mark.index, entry.start_mark.column
            end, comments = _extent(text, entry)
            kept = "".join(f"{comment}\n{' ' * column}" for comment in comments)
            text = text[:start] + kept + _render(mark, column, flow=bool(entries.flow_style)) + text[end:]
    return text


def _insert(text: str, key: Any, entries: Any, mark: Mark) -> str:
    """A new mark goes first, where it cannot come between an entry and the comments on it."""
    start = entries.start_mark.index
    if entries.value and getattr(entries, "flow_style", False):
        return f"{text[: start + 1]}{_render(mark, 0, flow=True)},\n    {text[start + 1 :]}"
    if isinstance(entries, yaml.SequenceNode) and entries.value:
        column = entries.start_mark.column
    else:  # nothing yet, spelt as a blank, `null` or `[]`
        column, text = key.start_mark.column + 2, text[:start] + text[entries.end_mark.index :]
    line = text.index("\n", key.end_mark.index) + 1
    return f"{text[:line]}{' ' * column}- {_render(mark, column + 2, flow=False)}\n{text[line:]}"


def _extent(text: str, entry: Any) -> tuple[int, list[str]]:
    """Where an entry's last value ends, and the comments before that."""
    position, comments = entry.start_mark.index, []
    for start, end in _pieces(entry):
        if text[start:end].startswith(("|", ">")):  # a block of text: its first line may hold a comment
            start, end = text.index("\n", start), start + len(text[start:end].rstrip())
        comments += re.findall(r"#.*", text[position:start])
        position = max(position, end)
    return position, comments


def _pieces(node: Any) -> Iterator[tuple[int, int]]:
    """The span of each scalar and closing bracket, in order."""
    if isinstance(node, yaml.ScalarNode):
        yield node.start_mark.index, node.end_mark.index
        return
    for child in node.value:
        for part in child if isinstance(child, tuple) else (child,):
            yield from _pieces(part)
    if node.flow_style:
        yield node.end_mark.index - 1, node.end_mark.index


class _Dumper(yaml.SafeDumper):
    """Each text is kept on one line, with anything unprintable spelt out."""

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, style if value.isprintable() else '"')

    def ignore_aliases(self, data: Any) -> bool:
        return True


def _render(mark: Mark, column: int, *, flow: bool) -> str:
    fields = msgspec.to_builtins(mark)
    text = yaml.dump(fields, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**30, default_flow_style=flow)
    return text.rstrip("\n").replace("\n", "\n" + " " * column)
