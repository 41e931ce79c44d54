"""Python source that may not be valid, as a student's often is not."""

import ast
import re
import warnings
from copy import deepcopy

# Besides SyntaxError: for a null byte, and for an expression that is too long or too deeply nested.
INVALID_SOURCE = (SyntaxError, ValueError, RecursionError, MemoryError)


def parse(source: str) -> ast.Module:
    """Without the warnings that Python prints for such things as "\\d"."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(source)


def parsed(source: str) -> ast.Module | None:
    try:
        return parse(source)
    except INVALID_SOURCE:
        return None


def classes_in(source: str) -> frozenset[str]:
    return frozenset(re.findall(r"(?m)^class +(\w+)", source))


def is_main_guard(node: ast.AST) -> bool:
    """An `if` about `__name__`, however it is spelt."""
    return isinstance(node, ast.If) and any(getattr(one, "id", "") == "__name__" for one in ast.walk(node.test))


def essence(tree: ast.AST) -> str:
    """The same for code that differs only in layout, comments, docstrings and the annotations of functions."""
    try:
        for node in ast.walk(tree := deepcopy(tree)):
            if isinstance(node, ast.arg):
                node.annotation = None
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                node.returns = None
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) and ast.get_docstring(node):
                del node.body[0]
        return ast.dump(tree)
    except RecursionError:
        return f"too deep to compare: {id(tree)}"
