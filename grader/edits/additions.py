"""Edits that keep an expression and add to it, such as `len(x)` or `x - 1` for `x`."""

import ast
from collections.abc import Iterator
from typing import Any

from grader.edits.scope import ANYTHING, ARRAY, NUMBER, SEQUENCE, SIZED, TEXT, FunctionScope
from grader.edits.source import ParsedSource, Rewrite

# What may have been left out around a value of each sort. {0} is the value, and {1} the same as an operand.
_WRAPPERS: list[tuple[frozenset[str], float, str, str]] = [
    (SIZED, 3.5, "len({0})", "call"),
    (SEQUENCE, 3.5, "{1}[::-1]", "order"),
    (SIZED - TEXT, 3, "list({0})", "type"),
    (SIZED - TEXT - ARRAY, 4.5, "tuple({0})", "type"),
    (SEQUENCE, 4.5, "{1}[0]", "index"),
    (SEQUENCE, 4.5, "{1}[1]", "index"),
    (SEQUENCE, 5, "{1}[-1]", "index"),
    (SEQUENCE, 4.5, "{1}[1:]", "index"),
    (SEQUENCE, 4.5, "{1}[:-1]", "index"),
    (NUMBER | ARRAY, 5, "-{1}", "sign"),
    (NUMBER | ARRAY, 5.5, "abs({0})", "call"),
    (NUMBER | TEXT, 5.5, "int({0})", "type"),
    (NUMBER, 6, "str({0})", "type"),
    (TEXT, 4, "{1}.lower()", "call"),
    (TEXT, 4.5, "{1}.strip()", "call"),
    (TEXT, 5, "{1}.split()", "call"),
    (ARRAY, 3.5, "{1}.T", "order"),
    (ARRAY, 3.5, "{1}.copy()", "copy"),
    (ARRAY, 4.5, "{1}.astype(float)", "type"),
    (ARRAY, 5, "{1}[:, None]", "index"),
    (NUMBER | ARRAY, 5.5, "(2 * {1})", "constant"),
    (NUMBER | ARRAY, 5.5, "({1} / 2)", "constant"),
    (NUMBER | ARRAY, 5.5, "({1} ** 0.5)", "call"),
    (NUMBER | ARRAY, 5.5, "({1} ** 2)", "call"),
]


def additions(source: ParsedSource, scope: FunctionScope, node: Any, parent: Any) -> Iterator[Rewrite]:
    sorts = scope.sorts(node)
    text, operand = source.of(node), source.operand(node)
    is_looped_over = node is getattr(parent, "iter", None)
    is_joined = isinstance(parent, ast.AugAssign | ast.BinOp) and isinstance(parent.op, ast.Add)
    is_result = isinstance(parent, ast.Return)
    if is_joined or is_result or (isinstance(parent, ast.Call) and source.of(parent.func).endswith(".extend")):
        yield from ((2.5 + 2 * is_result, f"[{text}]", "type"), (3.5 + 2 * is_result, f"({text},)", "type"))
    if isinstance(node, ast.Constant) or sorts <= {"truth"}:
        return
    other_side = parent.left if node is getattr(parent, "right", None) else getattr(parent, "right", node)
    if is_joined and sorts & NUMBER and scope.sorts(other_side) & TEXT:
        yield 1.5, f"str({text})", "type"
    if isinstance(parent, ast.Lambda | ast.Tuple) and sorts & NUMBER:  # a sort key
        yield 2.5, f"-{operand}", "sign"
    if sorts & NUMBER:
        is_bound = isinstance(parent, ast.Slice | ast.Subscript | ast.Return) or _is_range(parent)
        is_tight = isinstance(parent, ast.BinOp | ast.UnaryOp | ast.Attribute)
        rank = 2 if is_bound else 5.5 if is_tight else 4
        for stepped in (f"{text} + 1", f"{text} - 1"):
            yield rank, f"({stepped})" if is_tight else stepped, "bound"
    if isinstance(node, ast.Name) and sorts & NUMBER:
        yield from ((4, f"{name}[{text}]", "index") for name in scope.holding(SEQUENCE) if name != text)
    if isinstance(parent, ast.Call) and isinstance(parent.func, ast.Attribute) and parent.func.attr == "pop":
        yield 2.5, f"{source.operand(parent.func.value)}.index({text})", "index"
    if is_looped_over:
        if sorts & NUMBER:
            yield 2.5, f"range({text})", "loop"
        forms = ("range(len({0}))", "enumerate({0})", "{1}.items()", "{1}.values()")
        forms_here = forms if "dict" in sorts else forms[:2] if sorts & SIZED else ()
        yield from ((2.5, form.format(text, operand), "loop") for form in forms_here)
    if is_result and sorts & SEQUENCE:
        yield from ((3, f"{operand}[:{name}]", "index") for name in scope.holding(NUMBER))
    # A whole value is likelier to need one of these than a part of one.
    is_whole = is_result or is_looped_over or isinstance(parent, ast.Assign | ast.AugAssign)
    extra = (0 if is_whole else 1) + (sorts == ANYTHING) + isinstance(parent, ast.Attribute | ast.Subscript)
    for wanted, rank, form, kind in _WRAPPERS:
        if not sorts.isdisjoint(wanted) and (sorts != ANYTHING or wanted & SEQUENCE or scope.holding(ARRAY)):
            is_copy = form == "list({0})" and sorts == {"list"}
            yield rank + extra, form.format(text, operand), "copy" if is_copy else kind


def _is_range(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "id", "") == "range"
