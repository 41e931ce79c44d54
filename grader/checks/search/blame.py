"""A fault can show in one function and lie in another, as one in `__init__` does. A repair tells which."""

import ast

from msgspec.structs import replace

from grader.model.result import Diagnosis


def blaming_the_repaired(found: Diagnosis, source: str) -> Diagnosis:
    """A known mistake or a named fault keeps its hint, which says more than a place does."""
    if not found.repair or found.mistake or found.fault:
        return found
    body = ast.parse(source).body
    repaired, *others = {_function_at(change.line, body) for change in found.repair.changes}
    if others or repaired in ("", found.function):
        return found
    # The student's own helper has no solution to show, so `function` stays within what the course asks for.
    is_same_class = repaired.partition(".")[0] == found.function.partition(".")[0]
    hint = f"{repaired} has a fault, which shows in {found.function}."
    return replace(found, function=repaired if is_same_class else found.function, hint=hint)


def _function_at(line: int, body: list[ast.stmt]) -> str:
    """Such as "turn" or "Stack.pop". Empty for a line outside any function."""
    for node in body:
        if node.lineno <= line <= (node.end_lineno or 0):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                return node.name
            if isinstance(node, ast.ClassDef) and (method := _function_at(line, node.body)):
                return f"{node.name}.{method}"
    return ""
