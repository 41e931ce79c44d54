"""Changing entries in the text of a marks file. All that the instructor typed around them stays as typed."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
import yaml

from grader.files.yaml_tree import YamlNode
from grader.marks.file import parse_marks, tree_of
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
Section = tuple[YamlNode, YamlNode]  # its key and its value
_Splice = tuple[int, int, str]  # the start and end of some text, and what takes its place


def edited(text: str, changes: Changes, path: Path) -> str:
    """Raises FileError unless the result differs in just those entries."""
    text = text if text.endswith("\n") else f"{text}\n" if text else NEW_FILE
    before = parse_marks(text, path)
    sections = sections_in(text, path)
    splices = [(*sections["format"][1].span, str(FORMAT))] if "format" in sections else []
    for name in SECTIONS:
        if own := {key: entries for key, entries in changes.items() if key[0] == name}:
            splices += _splices(text, name, sections.get(name), getattr(before, name), own)
    for start, end, new in sorted(splices, key=lambda splice: splice[:2])[::-1]:
        text = text[:start] + new + text[end:]
    if not _says(text, path, before, changes):
        cause = "is laid out in a way that review cannot safely add to. Write `marks:` as a list, with no aliases."
        raise FileError(path, None, cause)
    return text


def sections_in(text: str, path: Path) -> dict[str | None, Section]:
    return {key.text: (key, value) for key, value in tree_of(text, path).pairs or ()}


def extent(text: str, node: YamlNode) -> tuple[int, list[str]]:
    """Where a node's last value ends, and the comments before that."""
    position, comments = node.span[0], []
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


def _splices(
    text: str, name: str, section: Section | None, old: tuple[Entry, ...], changes: Changes
) -> Iterator[_Splice]:
    """An entry takes the place of the one that it replaces. A new one goes first, away from any comment."""
    unplaced = {key: [*map(render_entry, entries)] for key, entries in changes.items()}
    key, listing = section or (None, YamlNode(0))
    for node, entry in zip(listing.items or (), old, strict=True):
        if entry.key in changes:
            yield (_in_brackets if listing.in_brackets else _in_lines)(text, node, unplaced.pop(entry.key, []))
    if not (new := [line for lines in unplaced.values() for line in lines]):
        return
    if old and listing.in_brackets:
        yield listing.span[0] + 1, listing.span[0] + 1, "".join(f"{line},\n    " for line in new)
        return
    column = _column(text, listing) if old else _column(text, key) + 2 if key else 2
    lines = "".join(f"{' ' * column}- {line}\n" for line in new)
    if not key:
        end = closing.start() if (closing := re.search(r"^\.\.\.\s", text, re.M)) else len(text)
        yield end, end, f"\n{name}:\n{lines}"
        return
    if not old:  # nothing yet, spelt as a blank, `null` or `[]`
        yield *listing.span, ""
    below = text.index("\n", key.span[1]) + 1
    yield below, below, lines


def _in_lines(text: str, node: YamlNode, lines: list[str]) -> _Splice:
    dash = text.rindex("-", 0, node.span[0])
    start, (end, comments) = text.rfind("\n", 0, dash) + 1, extent(text, node)
    new = "\n".join(text[start:dash] + line for line in (*comments, *(f"- {line}" for line in lines)))
    return start, end + (not new and text[end] == "\n"), new


def _in_brackets(text: str, node: YamlNode, lines: list[str]) -> _Splice:
    end, comments = extent(text, node)
    comma = None if lines else re.compile(r"\s*,").match(text, end)
    return node.span[0], comma.end() if comma else end, "\n    ".join([*comments, ", ".join(lines)])


def _column(text: str, node: YamlNode) -> int:
    return node.span[0] - text.rfind("\n", 0, node.span[0]) - 1


def _pieces(node: YamlNode) -> Iterator[tuple[int, int]]:
    """The span of each scalar and closing bracket, in order."""
    if node.text is not None:
        yield node.span
    for child in node.items or chain.from_iterable(node.pairs or ()):
        yield from _pieces(child)
    if node.in_brackets:
        yield node.span[1] - 1, node.span[1]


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
