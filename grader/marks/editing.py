"""Changing entries in the text of a marks file. All that the instructor typed around them stays as typed."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
import yaml

from grader.marks.file import parse_marks
from grader.model.errors import FileError
from grader.model.marks import FORMAT, SECTIONS, Entry, EntryKey, Marks, distinct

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
# hints:
#   GROUP: What should happen when the list is empty?

marks:
"""

Changes = Mapping[EntryKey, tuple[Entry, ...]]  # what each key is to have: an entry, none, or several that disagree
_Splice = tuple[int, int, str]  # the start and end of some text, and what takes its place

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def edited(text: str, changes: Changes, path: Path) -> str:
    """Raises FileError unless the result differs in just those entries."""
    text = text if text.endswith("\n") else f"{text}\n" if text else NEW_FILE
    before = parse_marks(text, path)
    sections = sections_in(text)
    splices = [(*_span(sections["format"][1]), str(FORMAT))] if "format" in sections else []
    for name in SECTIONS:
        if own := {key: entries for key, entries in changes.items() if key[0] == name}:
            splices += _splices(text, name, sections.get(name, (None, None)), getattr(before, name), own)
    for start, end, new in sorted(splices, key=lambda splice: splice[:2])[::-1]:
        text = text[:start] + new + text[end:]
    if not _says(text, path, before, changes):
        cause = "is laid out in a way that review cannot safely add to. Write `marks:` as a list, with no aliases."
        raise FileError(path, None, cause)
    return text


def sections_in(text: str) -> dict[str, tuple[Any, Any]]:
    """Each one's key and value, as YAML nodes."""
    root = yaml.compose(text, _Loader)
    return {key.value: (key, value) for key, value in root.value} if isinstance(root, yaml.MappingNode) else {}


def extent(text: str, node: Any) -> tuple[int, list[str]]:
    """Where a node's last value ends, and the comments before that."""
    position, comments = node.start_mark.index, []
    for start, end in _pieces(node):
        if text[start:end].startswith(("|", ">")):  # a block of text: its first line may hold a comment
            start, end = text.index("\n", start), start + len(text[start:end].rstrip())
        comments += re.findall(r"#.*", text[position:start])
        position = max(position, end)
    return position, comments


def _says(text: str, path: Path, before: Marks, changes: Changes) -> bool:
    try:
        after = parse_marks(text, path)
    except FileError:
        return False
    rest = [msgspec.structs.replace(marks, format=0, **dict.fromkeys(SECTIONS, ())) for marks in (before, after)]
    wanted = before.entries | {key: distinct(entries) for key, entries in changes.items()}
    return rest[0] == rest[1] and after.entries == {key: entries for key, entries in wanted.items() if entries}


def _splices(text: str, name: str, section: Any, old: tuple[Entry, ...], changes: Changes) -> Iterator[_Splice]:
    """An entry takes the place of the one that it replaces. A new one goes first, away from any comment."""
    unplaced = {key: [*map(render_entry, entries)] for key, entries in changes.items()}
    key, listing = section
    is_flow = bool(old and listing.flow_style)
    for node, entry in zip(listing.value if old else (), old, strict=True):
        if entry.key in changes:
            yield (_in_brackets if is_flow else _in_lines)(text, node, unplaced.pop(entry.key, []))
    if not (new := [line for lines in unplaced.values() for line in lines]):
        return
    if is_flow:
        yield listing.start_mark.index + 1, listing.start_mark.index + 1, "".join(f"{line},\n    " for line in new)
        return
    column = listing.start_mark.column if old else key.start_mark.column + 2 if key else 2
    lines = "".join(f"{' ' * column}- {line}\n" for line in new)
    if not key:
        end = closing.start() if (closing := re.search(r"^\.\.\.\s", text, re.M)) else len(text)
        yield end, end, f"\n{name}:\n{lines}"
        return
    if not old:  # nothing yet, spelt as a blank, `null` or `[]`
        yield *_span(listing), ""
    below = text.index("\n", key.end_mark.index) + 1
    yield below, below, lines


def _in_lines(text: str, node: Any, lines: list[str]) -> _Splice:
    dash = text.rindex("-", 0, node.start_mark.index)
    start, (end, comments) = text.rfind("\n", 0, dash) + 1, extent(text, node)
    new = "\n".join(text[start:dash] + line for line in (*comments, *(f"- {line}" for line in lines)))
    return start, end + (not new and text[end] == "\n"), new


def _in_brackets(text: str, node: Any, lines: list[str]) -> _Splice:
    end, comments = extent(text, node)
    comma = None if lines else re.compile(r"\s*,").match(text, end)
    return node.start_mark.index, comma.end() if comma else end, "\n    ".join([*comments, ", ".join(lines)])


def _span(node: Any) -> tuple[int, int]:
    return node.start_mark.index, node.end_mark.index


def _pieces(node: Any) -> Iterator[tuple[int, int]]:
    """The span of each scalar and closing bracket, in order."""
    if isinstance(node, yaml.ScalarNode):
        yield _span(node)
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


def render_entry(entry: Entry) -> str:
    """On one line, so that no merge of lines can mix two entries."""
    fields = msgspec.to_builtins(entry)
    text = yaml.dump(fields, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=2**30, default_flow_style=True)
    return text.rstrip("\n")
