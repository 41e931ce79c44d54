"""Source text beside its tree, so that an edit can change one part and leave the layout of the rest."""

import ast
import re
from typing import Any, NamedTuple

Rewrite = tuple[float, str, str]  # a rank, the text that takes a node's place, and the kind of edit

_LINE_END = re.compile(r"(?<=\n)")
_TIGHT = (ast.Name, ast.Constant, ast.Call, ast.Subscript, ast.Attribute, ast.List, ast.Dict, ast.Set, ast.ListComp)


class Edit(NamedTuple):
    rank: float  # the lower, the likelier that it is the repair
    start: int
    end: int
    text: str
    kind: str
    line: int  # it matters only to a run that reaches this line

    def applied_to(self, source: str) -> str:
        return source[: self.start] + self.text + source[self.end :]


class ParsedSource:
    def __init__(self, text: str) -> None:
        self.text, self.tree = text, ast.parse(text)
        self.lines = ["", *_LINE_END.split(text)]
        self.starts = [0]  # of each line, and of what follows the last
        for line in self.lines:
            self.starts.append(self.starts[-1] + len(line))

    def start(self, node: Any) -> int:
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: Any) -> int:
        return self._offset(node.end_lineno, node.end_col_offset)

    def _offset(self, line: int, column: int) -> int:
        text = self.lines[line]  # the parser counts columns in bytes
        return self.starts[line] + (column if text.isascii() else len(text.encode()[:column].decode()))

    def of(self, node: ast.AST) -> str:
        return self.text[self.start(node) : self.end(node)]

    def has_place(self, node: ast.expr) -> bool:
        """Before Python 3.12, the parser may give the wrong one for a part of an f-string."""
        try:
            return ast.dump(ast.parse(self.of(node), mode="eval").body) == ast.dump(node)
        except (SyntaxError, ValueError, IndexError):
            return False

    def operand(self, node: ast.AST) -> str:
        """In brackets, unless nothing can pull it apart."""
        return self.of(node) if isinstance(node, _TIGHT) else f"({self.of(node)})"

    def replacing(self, node: Any, text: str, kind: str = "", rank: float = 0) -> Edit:
        return Edit(rank, self.start(node), self.end(node), text, kind, node.lineno)

    def indent(self, node: ast.stmt) -> str:
        return self.lines[node.lineno][: node.col_offset]

    def has_own_lines(self, node: ast.stmt) -> bool:
        after = self.text[self.end(node) : self.span(node)[1]].strip()
        return not self.indent(node).strip() and after[:1] in ("", "#")

    def span(self, node: ast.stmt) -> tuple[int, int]:
        """Its whole lines, with any decorators."""
        return self.starts[first_line(node)], self.starts[(node.end_lineno or 0) + 1]


def first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
