"""The formulas in a quiz file: Python's arithmetic and nothing more."""

import ast
import math
from collections.abc import Callable, Mapping
from functools import lru_cache
from types import CodeType

MAX_LENGTH = 300

_MATHS = ("sin", "cos", "tan", "sqrt", "exp", "log", "log2", "log10", "floor", "ceil", "pow")
_FUNCTIONS: dict[str, Callable[..., float]] = {name: getattr(math, name) for name in _MATHS} | {
    "abs": abs,
    "min": min,
    "max": max,
    "round": lambda number, places=0: round(float(number), int(places)),
}
_SYNTAX = (
    *(ast.Expression, ast.Name, ast.Load, ast.IfExp, ast.BoolOp, ast.boolop, ast.UnaryOp, ast.USub, ast.UAdd, ast.Not),
    *(ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow),
    *(ast.Compare, ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE),
)


def evaluate(formula: str, values: Mapping[str, float]) -> float:
    """Raises ValueError, with the cause in words."""
    formula = formula.strip()
    try:  # a name or a number is the usual case
        number = values[formula] if formula in values else float(formula)
    except ValueError:
        number = _calculate(formula, values)
    if not math.isfinite(number):
        raise ValueError(f"the formula '{formula}' gives {number}. Make it a finite number.")
    return number


def _calculate(formula: str, values: Mapping[str, float]) -> float:
    if len(formula) > MAX_LENGTH:
        raise ValueError(f"a formula is longer than {MAX_LENGTH} characters. Name its parts under 'vary'.")
    try:
        return float(eval(_compiled(formula), {"__builtins__": {}}, {"pi": math.pi, **_FUNCTIONS, **values}))
    except (NameError, ArithmeticError, TypeError, ValueError, RecursionError, MemoryError, SyntaxError) as error:
        drawn = ", ".join(f"{name} = {value:g}" for name, value in values.items())
        raise ValueError(
            f"the formula '{formula}' fails{drawn and f' for {drawn}'}: {_cause(error)}. Correct it."
        ) from error


def _cause(error: Exception) -> str:
    if isinstance(error, NameError):
        return f"'{error.name}' is undefined"
    return error.msg if isinstance(error, SyntaxError) else str(error)


class _PowersAsCalls(ast.NodeTransformer):
    """math.pow overflows at once, where ** on whole numbers could run on."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.Pow):
            return ast.Call(ast.Name("pow", ast.Load()), [node.left, node.right], [])
        return node


@lru_cache(maxsize=4096)
def _compiled(formula: str) -> CodeType:
    tree = ast.parse(formula, mode="eval")
    if not all(map(_is_allowed, ast.walk(tree))):
        raise ValueError(f"it may use only numbers, names, + - * / // % **, `if` and {', '.join(_FUNCTIONS)}")
    return compile(ast.fix_missing_locations(_PowersAsCalls().visit(tree)), "<formula>", "eval")


def _is_allowed(node: ast.AST) -> bool:
    """With no attribute, subscript, string or loop, a formula can reach only the names that it is given."""
    if isinstance(node, ast.Constant):
        return isinstance(node.value, int | float)
    return isinstance(node.func, ast.Name) if isinstance(node, ast.Call) else isinstance(node, _SYNTAX)
