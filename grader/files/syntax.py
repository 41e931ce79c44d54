"""Python source that may not be valid, as a student's often is not."""

import ast
import warnings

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
