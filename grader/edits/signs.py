"""Edits that put another operator or comparison in the place of one."""

import ast
from collections.abc import Iterator

from grader.edits.scope import FunctionScope
from grader.edits.source import Edit, ParsedSource

SIGNS: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"}
SIGNS |= {ast.Pow: "**", ast.MatMult: "@", ast.BitXor: "^", ast.BitAnd: "&", ast.BitOr: "|"}
SIGNS |= {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
SIGNS |= {ast.Is: "is", ast.IsNot: "is not", ast.In: "in", ast.NotIn: "not in"}
# In place of each sign, the others that it may have been meant for, the likeliest first.
_OTHER_SIGNS = {"+": "- *", "-": "+", "*": "/ + ** @", "/": "// * %", "//": "/ %", "%": "// /", "**": "*", "@": "*"}
_OTHER_SIGNS |= {"^": "**", "&": "|", "|": "&", "is": "==", "is not": "!=", "in": "==", "not in": "!="}
_OTHER_SIGNS |= {"<": "<= > >= != ==", "<=": "< >= > ==", ">": ">= < <= != ==", ">=": "> <= < =="}
_OTHER_SIGNS |= {"==": "!= <= >= < > in", "!=": "== < >"}


def other_signs(
    source: ParsedSource, scope: FunctionScope, left: ast.expr, op: ast.AST, right: ast.expr
) -> Iterator[Edit]:
    sign = SIGNS.get(type(op), "")
    at = source.text.find(sign, source.end(left), source.start(right))
    if at < 0:
        return
    kind = "comparison" if isinstance(op, ast.cmpop) else "operator"
    for place, other in enumerate(_OTHER_SIGNS.get(sign, "").split()):
        may_be_vast = other == "**" and sign == "*" and getattr(right, "value", None) not in range(10)
        if may_be_vast or (other == "@" and "array" not in scope.sorts(left)):
            continue
        text = f" {other} " if other.isalpha() else other
        yield Edit(min(1 + 1.2 * place, 4.5), at, at + len(sign), text, kind, left.end_lineno or 0)
