"""The names that a part of a student's file makes or uses, to tell what a skipped line has broken."""

import ast

_ADDING = ("add", "append", "extend", "insert", "setdefault", "update")


def _statements(source: str) -> list[ast.stmt]:
    try:
        return ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def names_made_at(line: int, source: str) -> set[str]:
    names = set()
    for node in (node for statement in _statements(source) if statement.lineno == line for node in ast.walk(statement)):
        if isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(getattr(node, "ctx", None), ast.Store) or (
            isinstance(node, ast.Attribute) and node.attr in _ADDING
        ):
            names.update(part.id for part in ast.walk(node) if isinstance(part, ast.Name))
    return names


def names_used_by(unit: str, source: str) -> set[str]:
    nodes = [node for one in _statements(source) if getattr(one, "name", None) == unit for node in ast.walk(one)]
    local = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    local |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    return {node.id for node in nodes if isinstance(node, ast.Name)} - local
