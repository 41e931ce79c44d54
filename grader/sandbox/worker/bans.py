"""Makes code that breaks a ban report that, in place of running. `checks.forbid` finds it."""

import ast
import builtins
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, NamedTuple

# The number of a breach, and the line and column of the function, or other statement, that has it. With the name of a
# class, it is instead the end of an attribute, and a breach only if taken from such an object, as in `items.sort`.
Mark = tuple[int, int, int, str]


class Breach(NamedTuple):
    module: str
    mark: Mark
    problem: str  # completes a sentence that starts with a function's name


_HOOK = "@ban"  # no student's name can be this


class ForbiddenError(BaseException):
    pass


def install(report: Callable[[int], str]) -> None:
    """`report` gives the words for the breach."""

    def hook(number: int, value: Any = None, kind: str = "") -> Any:
        if kind and not _is_instance(value, kind):
            return value
        raise ForbiddenError(report(number))

    vars(builtins)[_HOOK] = hook


def _is_instance(value: Any, kind: str) -> bool:
    try:
        banned = getattr(builtins, kind, None) or resolve_name(kind)
    except (ImportError, AttributeError, ValueError):
        return False
    return isinstance(banned, type) and isinstance(value, banned)


def with_bans(tree: Any, marks: tuple[Mark, ...]) -> Any:
    return ast.fix_missing_locations(_Marker(marks).visit(tree))


class _Marker(ast.NodeTransformer):
    def __init__(self, marks: tuple[Mark, ...]) -> None:
        self.marks = marks

    def visit(self, node: Any) -> Any:
        self.generic_visit(node)
        for number, line, column, kind in self.marks:
            if kind:
                if isinstance(node, ast.Attribute) and (node.end_lineno, node.end_col_offset) == (line, column):
                    node.value = _hook(number, node.value, kind)
            elif isinstance(node, ast.stmt | ast.Lambda) and (node.lineno, node.col_offset) == (line, column):
                if isinstance(node, ast.Lambda):
                    node.body = ast.BoolOp(ast.Or(), [_hook(number), node.body])
                elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                    node.body.insert(ast.get_docstring(node) is not None, ast.Expr(_hook(number)))
                else:
                    return ast.copy_location(ast.Expr(_hook(number)), node)
        return node


def _hook(*args: Any) -> ast.Call:
    values = [arg if isinstance(arg, ast.expr) else ast.Constant(arg) for arg in args]
    return ast.Call(ast.Name(_HOOK, ast.Load()), values, [])
