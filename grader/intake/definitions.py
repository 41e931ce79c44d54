"""The functions and classes in code or prose, found by their look, since neither need compile."""

import re
from functools import lru_cache
from typing import NamedTuple

from grader.files import syntax

_START = re.compile(r"(?:async +)?(?:def|class) +(\w+) *[(:]")
_NO_WORK = re.compile(r"(\"{3}|'{3})(?s:.*?)\1|\.\.\.|\bpass\b|raise NotImplementedError.*")
_STRING_OR_COMMENT = re.compile(
    r"""(#.*|\"\"\"(?s:.*?)\"\"\"|\'\'\'(?s:.*?)\'\'\')|"[^"\n]*"|'[^'\n]*'"""  # the group is a remark
)
_DEEPEST = 4  # so that a line is copied a bounded number of times


class Definition(NamedTuple):
    name: str
    lines: tuple[str, ...]  # without comments, blank lines or its margin

    @property
    def has_body(self) -> bool:
        """False for a signature, as instructions and notes show one."""
        body = "\n".join(self.lines[1:]) or self.lines[0].rpartition(":")[2]
        return bool(_NO_WORK.sub("", body).strip())

    @property
    def essence(self) -> str:
        text = "\n".join(self.lines)
        return syntax.essence(tree) if (tree := syntax.parsed(text)) else text

    @property
    def is_method(self) -> bool:
        return "(self" in self.lines[0]


def without_remarks(code: str) -> str:
    """Without comments, and with docstrings and other triple-quoted strings left out."""
    return _STRING_OR_COMMENT.sub(lambda found: " " if found[1] else found[0], code)


def without_strings(code: str) -> str:
    """Or comments."""
    return _STRING_OR_COMMENT.sub(" ", code)


@lru_cache(maxsize=64)
def definitions_in(text: str, nested: bool = False) -> tuple[Definition, ...]:
    """In order. With `nested`, those that are indented too, such as methods."""
    found: list[tuple[str, int, list[str]]] = []
    unfinished: list[tuple[str, int, list[str]]] = []
    for line in text.expandtabs(4).split("\n") if "def " in text or "class " in text else ():
        code = line.strip()
        if not code or code[0] == "#":
            continue
        indent = len(line) - len(line.lstrip())
        while unfinished and indent <= unfinished[-1][1] and code[0] != ")":
            unfinished.pop()
        if (nested or not indent) and len(unfinished) < _DEEPEST and (start := _START.match(code)):
            unfinished.append((start[1], indent, []))
            found.append(unfinished[-1])
        for _, margin, lines in unfinished:
            lines.append(" " * (indent - margin) + code)
    return tuple(Definition(name, (*lines,)) for name, _, lines in found)
