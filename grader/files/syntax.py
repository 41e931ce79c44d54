"""Python source that may not be valid, as a student's often is not."""

import ast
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
