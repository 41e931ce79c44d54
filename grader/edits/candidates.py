"""Every small edit to a piece of code, the likeliest first."""

import ast
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import Any

from grader.edits.expressions import ExpressionEdits
from grader.edits.scope import FunctionScope, Seen
from grader.edits.slips import slips
from grader.edits.source import Edit, ParsedSource
from grader.edits.statements import StatementEdits

MOST_RANK = 7

_SLIP_KINDS: dict[type, str] = {ast.Constant: "constant", ast.Call: "call", ast.UnaryOp: "sign", ast.Attribute: "order"}
_SLIP_KINDS |= {ast.BinOp: "operator", ast.Compare: "comparison", ast.Break: "loop", ast.Continue: "loop"}
_UNEDITED = (ast.Raise, ast.Assert, ast.pattern)  # within


def candidates(text: str, seen: Seen, module_names: Collection[str]) -> list[Edit]:
    """`text` is whole statements, and ends with a new line."""
    source = ParsedSource(text)
    found = [*_undone_slips(source)]
    for node in source.tree.body:
        for part in node.body if isinstance(node, ast.ClassDef) else [node]:
            scope = FunctionScope(part, seen, module_names)
            found += _within(part, ExpressionEdits(source, scope), StatementEdits(source, scope), ())
            found += _renamings(source, scope)
    found.sort()
    distinct: dict[str, Edit] = {}
    for edit in found:
        if edit.rank < MOST_RANK:
            distinct.setdefault(edit.applied_to(text).replace(" (", "("), edit)
    distinct.pop(text.replace(" (", "("), None)
    return [*distinct.values()]


def _undone_slips(source: ParsedSource) -> Iterator[Edit]:
    """Those of `verify --mutate` that the other edits do not cover."""
    for old, new in slips(source.tree):
        is_negation = isinstance(new, ast.UnaryOp) and new.operand is old
        is_covered = isinstance(old, ast.BinOp | ast.AugAssign) or isinstance(new, ast.Pass)
        if isinstance(old, ast.Compare) and not is_negation:
            is_covered = not any(isinstance(op, ast.In | ast.NotIn | ast.Is | ast.IsNot) for op in old.ops)
        if not is_covered:
            kind = "condition" if is_negation else _SLIP_KINDS.get(type(old), "condition")
            yield source.replacing(old, ast.unparse(new), kind, 3 if is_negation else 1.5)


def _within(
    node: Any, expressions: ExpressionEdits, statements: StatementEdits, loops: Sequence[ast.stmt]
) -> Iterator[Edit]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        yield from statements.of_function(node)
    for field, value in ast.iter_fields(node):
        if field in ("annotation", "returns", "decorator_list"):
            continue
        children = value if isinstance(value, list) else [value]
        inner = (*loops, node) if field == "body" and isinstance(node, ast.For | ast.While) else loops
        if children and isinstance(children[0], ast.stmt):
            yield from statements.of_block(children, node, inner)
        for child in children:
            if isinstance(child, ast.JoinedStr):
                for part in child.values:
                    if isinstance(part, ast.FormattedValue) and expressions.source.has_place(part.value):
                        yield from expressions.of(part.value, part)
                        yield from _within(part.value, expressions, statements, inner)
            elif isinstance(child, ast.AST) and not isinstance(child, _UNEDITED):
                if isinstance(child, ast.expr):
                    yield from expressions.of(child, node)
                yield from _within(child, expressions, statements, inner)


def _renamings(source: ParsedSource, scope: FunctionScope) -> Iterator[Edit]:
    """A name that is misspelt in the same way more than once."""
    for wrong in scope.undefined:
        uses = sorted(scope.uses[wrong], key=source.start)
        for name in scope.variables if len(uses) > 1 else ():
            between = (source.text[source.end(one) : source.start(other)] for one, other in pairwise(uses))
            text = name + "".join(part + name for part in between)
            yield Edit(1, source.start(uses[0]), source.end(uses[-1]), text, "name", uses[0].lineno)
