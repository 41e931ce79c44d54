"""Small changes to code, each the kind of slip that a person makes. Most of them undo themselves."""

import ast
import copy
from collections.abc import Iterator
from typing import Any

_BOTH_WAYS = [
    *[(ast.Add, ast.Sub), (ast.Mult, ast.Div), (ast.BitAnd, ast.BitOr), (ast.LShift, ast.RShift), (ast.And, ast.Or)],
    *[(ast.Lt, ast.LtE), (ast.Gt, ast.GtE), (ast.Eq, ast.NotEq), (ast.Is, ast.IsNot), (ast.In, ast.NotIn)],
]
OTHER_OPERATOR: dict[type, type] = {
    **dict(_BOTH_WAYS),
    **{second: first for first, second in _BOTH_WAYS},
    ast.FloorDiv: ast.Div,
    ast.Mod: ast.FloorDiv,
    ast.Pow: ast.Mult,
    ast.MatMult: ast.Mult,
    ast.BitXor: ast.BitOr,
}
_CONFUSABLE = "sin cos, min max, minimum maximum, argmin argmax, any all, zeros ones, tril triu, floor ceil"
_OTHER_NAME = {pair.split()[side]: pair.split()[1 - side] for pair in _CONFUSABLE.split(",") for side in (0, 1)}
_OMITTABLE = {"abs", "sqrt", "exp", "log", "round", "sorted", "reversed", "copy", "deepcopy", "lower", "strip"}


def slips(node: ast.AST) -> Iterator[tuple[Any, ast.AST]]:
    """Each node that could be changed, with what would take its place."""
    if isinstance(node, ast.If) and "__name__" in ast.unparse(node.test):
        return
    if isinstance(node, ast.Assert | ast.JoinedStr | ast.pattern):
        return
    if isinstance(node, ast.keyword) and node.arg == "strict":  # zip's own assertion
        return
    for new in _replacements(node):
        yield node, new
    if isinstance(node, ast.If | ast.IfExp | ast.While) and not isinstance(node.test, ast.UnaryOp | ast.Constant):
        yield node.test, ast.UnaryOp(ast.Not(), node.test)
    if isinstance(node, ast.Raise) or _number(node) is not None:  # an error's wording is not behaviour
        return
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in ("annotation", "returns"):
                yield from slips(child)


def _replacements(node: ast.AST) -> Iterator[ast.AST]:
    if (number := _number(node)) is not None:
        yield ast.Constant(not number if isinstance(number, bool) else number + 1)
    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp) and type(node.op) in OTHER_OPERATOR:
        yield _with(node, op=OTHER_OPERATOR[type(node.op)]())
    if isinstance(node, ast.Compare):
        for index, op in enumerate(node.ops):
            yield _with(node, ops=[*node.ops[:index], OTHER_OPERATOR[type(op)](), *node.ops[index + 1 :]])
    if isinstance(node, ast.UnaryOp) and not isinstance(node.op, ast.UAdd):
        yield node.operand
    if isinstance(node, ast.Attribute) and node.attr == "T" and isinstance(node.ctx, ast.Load):
        yield node.value
    if isinstance(node, ast.Call):
        yield from _other_calls(node)
    if isinstance(node, ast.Break | ast.Continue):
        yield ast.Continue() if isinstance(node, ast.Break) else ast.Break()
    if _is_effect(node):
        yield ast.Pass()


def _other_calls(call: ast.Call) -> Iterator[ast.AST]:
    field = "attr" if isinstance(call.func, ast.Attribute) else "id"
    name = getattr(call.func, field, "")
    if name in _OTHER_NAME:
        yield _with(call, func=_with(call.func, **{field: _OTHER_NAME[name]}))
    if name in _OMITTABLE and len(call.args) == 1 and not isinstance(call.args[0], ast.Starred):
        yield call.args[0]
    elif name in _OMITTABLE and not call.args and isinstance(call.func, ast.Attribute):
        yield call.func.value


def _is_effect(node: ast.AST) -> bool:
    """A statement that can go without leaving a name undefined."""
    if isinstance(node, ast.Assign):
        return all(isinstance(target, ast.Attribute | ast.Subscript) for target in node.targets)
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Call) and ast.unparse(node.value.func) != "print"
    return isinstance(node, ast.AugAssign | ast.Raise | ast.Delete)


def _number(node: ast.AST) -> float | None:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub) and isinstance(node.operand, ast.Constant):
        return None if (size := _number(node.operand)) is None else -size
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, int | float) else None


def _with(node: ast.AST, **fields: Any) -> ast.AST:
    changed = copy.copy(node)
    for field, value in fields.items():
        setattr(changed, field, value)
    return changed
