"""What the text of a `while` loop says about its variables: which can steer it, and which it only adds to."""

import ast
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType
from typing import Any, NamedTuple

_MIRRORED: dict[type, type] = {ast.Lt: ast.Gt, ast.LtE: ast.GtE, ast.Gt: ast.Lt, ast.GtE: ast.LtE, ast.NotEq: ast.NotEq}
_ARITHMETIC = (ast.Name, ast.Constant, ast.BinOp, ast.UnaryOp, ast.Add, ast.Sub, ast.Mult, ast.USub, ast.Load)


class LoopCounter(NamedTuple):
    """A variable that steers the loop only through its test, as in `while n != 0: n -= 2`."""

    name: str
    relation: type  # of it to the bound
    bound: CodeType
    sinks: set[str]  # the variables that it is added to

    def runs_away(self, before: float, now: float, bound: float) -> bool:
        """Whether the test holds, and more such steps cannot change that."""
        if now > before:
            return now > bound and self.relation in (ast.Gt, ast.GtE, ast.NotEq)
        return now < before and now < bound and self.relation in (ast.Lt, ast.LtE, ast.NotEq)


class LoopVariables(NamedTuple):
    is_read: dict[str, bool]  # for each name in the loop: whether it does more than add to it
    attributes: set[str]  # that it takes
    counter: LoopCounter | None


@lru_cache(maxsize=20)
def loops_in(source: str) -> list[ast.While]:
    """Not those that hand control elsewhere, import, loop again on their first line, or use a private name."""
    try:
        loops = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.While)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    leaving = (ast.Yield, ast.YieldFrom, ast.Await, ast.Import, ast.ImportFrom)
    return [
        loop
        for loop in loops
        if loop.test.end_lineno == loop.lineno
        and not any(isinstance(node, leaving) for node in ast.walk(loop))
        and not any(name.startswith("__") for name in _names_in(loop))  # a method keeps it under another
        and not any(isinstance(node, ast.comprehension) and node.iter.lineno == loop.lineno for node in ast.walk(loop))
    ]


@lru_cache(maxsize=20)
def variables_of(loop: ast.While) -> LoopVariables:
    reads, additions = _names_in(loop), [*_additions(loop)]
    for name, mentions, _ in additions:
        reads[name] -= mentions
    is_read = {name: count > 0 for name, count in reads.items()}
    counters = (_counter(*test, reads, additions) for test in _comparisons(loop.test))
    attributes = {node.attr for node in ast.walk(loop) if isinstance(node, ast.Attribute)}
    return LoopVariables(is_read, attributes, next(filter(None, counters), None))


def _names_in(tree: ast.AST) -> Counter[str]:
    return Counter(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))


def _additions(loop: ast.While) -> Iterator[tuple[str, int, list[ast.expr]]]:
    """Each variable that is added to, how often that statement must name it, and what is added."""
    for node in ast.walk(loop):
        match node:
            case ast.AugAssign(ast.Name(name), ast.Add() | ast.Sub(), value):
                yield name, 1, [value]
            case ast.Assign([ast.Name(name)], ast.BinOp(ast.Name(left), ast.Add() | ast.Sub(), value)) if left == name:
                yield name, 2, [value]
            case ast.Call(ast.Attribute(ast.Name(name), "append") | ast.Name("print" as name), values):
                yield name, 1, values


def _comparisons(test: ast.expr) -> Iterator[tuple[str, type, ast.expr]]:
    """Of a variable with a bound, where the loop needs it to hold."""
    match test:
        case ast.BoolOp(ast.And(), values):
            for value in values:
                yield from _comparisons(value)
        case ast.Name(name):
            yield name, ast.NotEq, ast.copy_location(ast.Constant(0), test)
        case ast.Compare(left, [sign], [right]) if type(sign) in _MIRRORED:
            if isinstance(left, ast.Name):
                yield left.id, type(sign), right
            if isinstance(right, ast.Name):
                yield right.id, _MIRRORED[type(sign)], left


def _counter(name: str, relation: type, bound: ast.expr, reads: Counter[str], additions: Any) -> LoopCounter | None:
    sinks, harmless_reads = set(), 1
    for target, _, values in additions:
        for value in values:
            if target != name and not reads[target] and _is_arithmetic(value) and (count := _names_in(value)[name]):
                sinks.add(target)
                harmless_reads += count
    is_stepped_once = [target for target, _, _ in additions].count(name) == 1  # so rounding cannot turn it back
    plain_bound = bound.args[0] if isinstance(bound, ast.Call) and ast.unparse(bound).startswith("len(") else bound
    if not is_stepped_once or reads[name] != harmless_reads or not _is_arithmetic(plain_bound):
        return None
    return LoopCounter(name, relation, compile(ast.Expression(bound), "<bound>", "eval"), sinks)


def _is_arithmetic(value: ast.expr) -> bool:
    return all(isinstance(node, _ARITHMETIC) for node in ast.walk(value))
