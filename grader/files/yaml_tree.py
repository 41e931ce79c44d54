"""YAML as a tree of text with line numbers. Scalars stay text, so `no`, `1e-4` and `010` mean what was typed."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from grader.files.decoding import decode, read_capped
from grader.model.errors import FileError

MAX_BYTES = 20_000_000
MAX_DEPTH = 30
MAX_ALIASED_NODES = 100_000

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@dataclass(slots=True)
class YamlNode:
    """A map keeps its (key, value) pairs in order, repeats included."""

    line: int
    text: str | None = None
    items: "list[YamlNode] | None" = None
    pairs: "list[tuple[YamlNode, YamlNode]] | None" = None
    quoted: bool = False
    size: int = 1  # nodes, with aliases expanded
    span: tuple[int, int] = (0, 0)  # where it starts and ends in the source
    in_brackets: bool = False

    @property
    def is_null(self) -> bool:
        return not self.quoted and self.text in ("", "~", "null")


def read(path: Path) -> YamlNode:
    return parse(read_capped(path, MAX_BYTES), path)


def parse(source: str | bytes, file: Path | str) -> YamlNode:
    if len(source) > MAX_BYTES:
        raise FileError(file, None, f"is larger than {MAX_BYTES // 1_000_000} MB. Split it.")
    try:
        return _build(source, file)
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        if error.problem_mark and error.context and "block" in error.context:
            mark = error.problem_mark  # a block's own mark is only where the enclosing map began
        advice = _unseen_cause(source, mark.line if mark else 0)
        advice = advice or "Check the indentation, and quote text that has ': ' or '#'."
        raise FileError(
            file, mark.line + 1 if mark else None, f"is not valid YAML: {error.problem}. {advice}"
        ) from error
    except yaml.reader.ReaderError as error:
        raise FileError(file, None, f"is not plain UTF-8 text ({error.reason}). Save it as UTF-8.") from error


def _unseen_cause(source: str | bytes, line: int) -> str:
    """Characters that look like spaces. YAML may stumble over one only on the next line."""
    lines = (source if isinstance(source, str) else decode(source)).split("\n")[max(line - 1, 0) : line + 1]
    if any("\t" in text[: len(text) - len(text.lstrip())] for text in lines):
        return "Indent with spaces, not tabs."
    return "Replace the no-break space here, or on the line above, with a plain one." * ("\xa0" in "".join(lines))


def _build(source: str | bytes, file: Path | str) -> YamlNode:
    anchors: dict[str, YamlNode] = {}
    open_nodes: list[tuple[Any, int, list[YamlNode]]] = []
    documents: list[YamlNode] = []
    aliased = 0
    events: Iterator[Any] = yaml.parse(source, _Loader)
    for event in events:
        begins, ends = event.start_mark, event.end_mark
        line, anchor = begins.line + 1, None
        if isinstance(event, yaml.ScalarEvent):
            node, anchor = YamlNode(line, event.value), event.anchor
            node.quoted, node.span = bool(event.style), (begins.index, ends.index)
        elif isinstance(event, yaml.CollectionStartEvent):
            if len(open_nodes) == MAX_DEPTH:
                raise FileError(file, line, f"is nested more than {MAX_DEPTH} deep. Flatten it.")
            open_nodes.append((event, line, []))
            continue
        elif isinstance(event, yaml.CollectionEndEvent):
            start, line, children = open_nodes.pop()
            node, anchor = YamlNode(line, size=1 + sum(child.size for child in children)), start.anchor
            node.in_brackets, node.span = bool(start.flow_style), (start.start_mark.index, ends.index)
            if isinstance(start, yaml.MappingStartEvent):
                node.pairs = list(zip(children[::2], children[1::2], strict=True))
            else:
                node.items = children
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise FileError(file, line, f"*{event.anchor} names no anchor. Quote text that starts with '*'.")
            node = anchors[event.anchor]
            aliased += node.size + len(node.text or "") // 100
            if aliased > MAX_ALIASED_NODES:
                raise FileError(file, line, f"has aliases for more than {MAX_ALIASED_NODES:,} values. Use fewer.")
        else:
            continue
        if anchor:
            anchors[anchor] = node
        (open_nodes[-1][2] if open_nodes else documents).append(node)
    documents = [document for document in documents if not document.is_null]
    if len(documents) > 1:
        raise FileError(file, documents[1].line, "holds a second YAML document. Remove the '---' line above it.")
    return documents[0] if documents else YamlNode(1, "")
